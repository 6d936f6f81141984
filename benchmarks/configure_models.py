"""The model selection example by elapsed time: `satzilla.configure` with its defaults, beside Optuna's TPE.

    python -m benchmarks.configure_models --peer PYTHON --results DIR --data clusters

PYTHON has optuna, and the same scikit-learn and XGBoost. Each search has a new process, whose clock starts before the
tool is imported. `tpe` fits every fold of each trial; `tpe-pruned` reports each fold to Optuna's default pruner.
`ours-inline` fits in the calling process, as Optuna does. Finished searches are kept in DIR.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from benchmarks.configure_peer import kept, peer_arguments
from examples.model_selection import DATA, SPACE, error_rate, split
from satzilla.solvers.parameters import active_settings

TOOLS = ("ours", "ours-inline", "tpe", "tpe-pruned")
DEFAULT = active_settings(SPACE, {})
Left = Callable[[], float]  # seconds


def tree_seconds() -> float:
    import psutil

    return sum(sum(process.cpu_times()[:4]) for process in (psutil.Process(), *psutil.Process().children(True)))


def ours(folds: list, left: Left, seed: int, cpu: bool, isolated: bool) -> tuple[dict, int]:
    """The incumbent when the time ran out, and the fits by then."""
    import satzilla

    configure, in_time = satzilla.configure, []
    budget = {"cpu_seconds" if cpu else "wall_seconds": left()}
    found = configure(
        error_rate,
        space=SPACE,
        instances=folds,
        deterministic=True,
        seed=seed,
        isolated=isolated,
        progress=lambda *_: in_time.append(left() > 0),
        **budget,
    )
    return [step.incumbent.settings for step in found.trajectory if step.spent.runs <= sum(in_time)][-1], sum(in_time)


def tpe(folds: list, left: Left, seed: int, pruned: bool) -> tuple[dict, int]:
    """It starts from the default too."""
    import optuna

    fits = 0

    def objective(trial: optuna.Trial) -> float:
        nonlocal fits
        settings, errors = {}, []
        for p in SPACE:
            if p.name in active_settings(SPACE, settings):
                suggest = trial.suggest_int if isinstance(p.default, int) else trial.suggest_float
                settings[p.name] = (
                    trial.suggest_categorical(p.name, p.choices)
                    if p.choices
                    else suggest(p.name, p.low, p.high, log=p.log)
                )
        for step, fold in enumerate(folds):
            errors.append(error_rate(settings, fold))
            if left() <= 0:
                trial.study.stop()
                raise optuna.TrialPruned
            fits += 1
            if pruned and step < len(folds) - 1:
                trial.report(statistics.mean(errors), step)
                if trial.should_prune():
                    raise optuna.TrialPruned
        return statistics.mean(errors)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(DEFAULT)
    study.optimize(objective)
    return study.best_params, fits


def search(tool: str, seed: int, given: argparse.Namespace) -> dict:
    folds, held_out = split(given.data, seed)
    cpu = given.clock == "cpu"
    clock = time.monotonic if not cpu else tree_seconds if tool == "ours" else time.process_time
    end = clock() + given.seconds

    def left() -> float:
        return end - clock()

    if tool.startswith("ours"):
        best, fits = ours(folds, left, seed, cpu, isolated=tool == "ours")
    else:
        best, fits = tpe(folds, left, seed, pruned=tool == "tpe-pruned")
    validation = statistics.mean(error_rate(best, fold) for fold in folds)
    return {"incumbent": best, "fits": fits, "validation": validation, "held-out": error_rate(best, held_out)}


def compare(given: argparse.Namespace) -> None:
    def measured(tool: str, seed: int) -> dict:
        python = sys.executable if tool.startswith("ours") else given.peer
        call = [python, "-m", __spec__.name, *sys.argv[1:], "--search", tool, str(seed)]
        file = given.results / f"{given.data}-{given.clock}-{given.seconds:g}-{tool}-{seed}.json"
        return kept(file, lambda: json.loads(subprocess.check_output(call)))

    rounds = [{tool: measured(tool, seed) for tool in given.tools} for seed in given.seeds]
    print("tool         fits  validation  held-out  held-out error of each seed")
    for tool in given.tools:
        fits, validation, errors = (
            [found[tool][key] for found in rounds] for key in ("fits", "validation", "held-out")
        )
        means = f"{statistics.mean(fits):5.0f} {statistics.mean(validation):11.4f} {statistics.mean(errors):9.4f} "
        print(f"{tool:11}", means, *(f"{error:.4f}" for error in errors))


if __name__ == "__main__":
    parser = peer_arguments(__doc__, "optuna")
    parser.add_argument("--data", choices=DATA, default="friedman")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument(
        "--clock", choices=["wall", "cpu"], default="wall", help="cpu: of all processes, on a busy core"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--search", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.search:
        print(json.dumps(search(arguments.search[0], int(arguments.search[1]), arguments)))
    else:
        compare(arguments)
