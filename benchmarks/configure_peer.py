"""SMAC3 with its default settings for algorithm configuration, in the Python that has it installed.

`tune_with_smac3` starts this file there. The peer asks for each run over a pipe, so both tools tune the same code.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any


def tune_with_smac3(
    python: str,
    parameters: Sequence[Any],
    features: Mapping[str, Sequence[float]],
    run: Callable[[dict, str, int], tuple[float, float]],
    seed: int,
    runs: int = 10**6,
    cpu_seconds: float = float("inf"),
) -> dict[str, Any]:
    """`run` gives a run's cost and CPU seconds. The peer's imports are not charged."""
    task = {"parameters": [p._asdict() for p in parameters], "features": features, "seed": seed}
    report: dict[str, Any] = {"runs": 0, "target_seconds": 0.0}
    with subprocess.Popen([python, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin and peer.stdout
        print(json.dumps(task), file=peer.stdin, flush=True)
        while True:
            asked = json.loads(peer.stdout.readline())
            report |= {key: asked[key] for key in ("incumbent", "own_seconds", "configurations")}
            if report["runs"] == runs or report["own_seconds"] + report["target_seconds"] >= cpu_seconds:
                peer.stdin.close()
                return report
            cost, seconds = run(asked["settings"], asked["instance"], asked["seed"])
            report["runs"] += 1
            report["target_seconds"] += seconds
            print(cost, file=peer.stdin, flush=True)


def resumable(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", required=True, type=Path, help="a folder that keeps finished measurements")
    return parser


def peer_arguments(description: str | None, package: str = "smac 2.4.1") -> argparse.ArgumentParser:
    parser = resumable(description)
    parser.add_argument("--peer", required=True, help=f"a Python that has {package}")
    return parser


def kept(file: Path, measure: Callable[[], Any]) -> Any:
    """The measurement in the file, made first if it is not there. This lets a benchmark resume."""
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measure()))
    return json.loads(file.read_text())


def _space(parameters: list[dict]) -> Any:
    import ConfigSpace as cs

    def joined(kind: Any, parts: list) -> Any:
        return kind(*parts) if len(parts) > 1 else parts[0]

    space = cs.ConfigurationSpace()
    for p in parameters:
        if p["choices"]:
            space.add(cs.Categorical(p["name"], p["choices"], default=p["default"]))
        elif isinstance(p["default"], int) and p["high"] - p["low"] == 1:
            space.add(cs.Categorical(p["name"], [p["low"], p["high"]], default=p["default"]))
        else:
            kind = cs.Integer if isinstance(p["default"], int) else cs.Float
            space.add(kind(p["name"], (p["low"], p["high"]), default=p["default"], log=p["log"]))
    for p in parameters:
        tests = [[cs.InCondition(space[p["name"]], space[n], v) for n, v in needs] for needs in p["active_if"]]
        if tests:
            space.add(joined(cs.OrConjunction, [joined(cs.AndConjunction, needs) for needs in tests]))
    return space


def _serve(folder: str) -> None:
    import numpy as np
    from smac import AlgorithmConfigurationFacade, Scenario
    from smac.runhistory import TrialValue

    def plain(configuration: Any) -> dict:
        return {name: np.asarray(value).item() for name, value in dict(configuration).items()}

    task = json.loads(input())
    space, features, start = _space(task["parameters"]), task["features"], time.process_time()
    scenario = Scenario(
        space,
        instances=list(features),
        instance_features=features,
        n_trials=10**6,
        seed=task["seed"],
        output_directory=Path(folder),
    )
    smac = AlgorithmConfigurationFacade(scenario, lambda config, instance, seed: 0, logging_level=50)
    while True:
        trial = smac.ask()
        state = {
            "settings": plain(trial.config),
            "instance": trial.instance,
            "seed": int(trial.seed),
            "incumbent": plain(smac.intensifier.get_incumbent() or space.get_default_configuration()),
            "configurations": len(smac.runhistory.get_configs()),
            "own_seconds": time.process_time() - start,
        }
        print(json.dumps(state), flush=True)
        if not (cost := sys.stdin.readline()):
            return
        smac.tell(trial, TrialValue(float(cost)), save=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        _serve(scratch)
