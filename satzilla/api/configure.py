"""Algorithm configuration: find good parameter values for a solver, a wrapper program or a function."""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from satzilla.collection.machines import note_machine
from satzilla.collection.workshop import Workshop
from satzilla.hydra.history import DEFAULT
from satzilla.hydra.methods import find_method
from satzilla.hydra.problem import Problem, digest
from satzilla.hydra.results import files
from satzilla.hydra.results.ablation import Change, ablation
from satzilla.hydra.scenarios.problems import opaque_problems, solver_problems
from satzilla.hydra.scenarios.scenario import BUILT_IN_PREFIX, TuningScenario
from satzilla.hydra.scenarios.scenario_file import read_scenario
from satzilla.hydra.study import Options
from satzilla.hydra.targets.solver import SolverTarget
from satzilla.hydra.tuning import Step, Tuned, Tuner
from satzilla.solvers.base import Solver
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.executor import RunExecutor, open_executor
from satzilla.solvers.files import StrPath
from satzilla.solvers.parameters import Settings
from satzilla.solvers.progress import Progress, silent
from satzilla.solvers.running.runner import Limits
from satzilla.solvers.store import RunStore, default_folder, writable_folder
from satzilla.solvers.vetting import passes_vetting


@dataclass(frozen=True)
class Configured:
    incumbent: Settings  # the active parameters
    default: Settings
    runs: int  # of the search, with those that were resumed
    resumed_runs: int
    train_cost: float  # on the incumbent's own training runs, and so a little too good
    train_runs: int
    test_cost: float | None  # None without a test set
    default_test_cost: float | None
    trajectory: list[Step]
    ablation: list[Change]
    solver: Solver | None  # if the target is a solver: the incumbent, ready to use
    files: list[Path] = field(default_factory=list)


def configure(
    target: StrPath | Solver | Sequence[str] | Callable[..., float | None] | TuningScenario,
    *,
    method: str = "smac",
    jobs: int | None = None,
    scheduler: str | None = None,
    cluster: str | None = None,
    seed: int = 0,
    work: StrPath | None = None,
    restarts: int = 1,
    start: Sequence[Settings] = (),
    capping: bool = True,
    sample_size: int | None = None,
    delayed: bool = True,
    measure_ablation: bool = False,
    fresh: bool = False,
    ignore_header: bool = False,
    progress: Progress = silent,
    **fields: Any,
) -> Configured:
    """Search within the budget, then measure the default and the incumbent on the test set.

    `target` is a scenario file, "builtin:NAME", a `Solver`, a wrapper's command as a list of words, or a function.
    `fields` are those of `TuningScenario`, such as `space`, `instances`, `cutoff` and `runs`; they override a file's.
    `jobs` is by default the usable cores for a solver, and 1 for any other target, which may not bear running twice
    at once. The same call resumes from `work`; for a function, nothing is kept unless `work` is given.
    `scheduler` is the address of a Dask cluster to run on, and `cluster` a batch system on which to start one.
    """
    scenario = _scenario(target, fields)
    find_method(method)
    if scenario.budget.unlimited:
        raise InputError(
            "there is no budget: set wallclock_limit, cputime_limit or runcount_limit, or --budget or --runs"
        )
    if work is None and not callable(scenario.target):
        work = default_folder()
    options = Options(capping, sample_size, delayed, scenario.random_start)
    if work is not None:
        writable_folder(work)
    if not (jobs or scenario.tunes_solver or scheduler or cluster):
        jobs = 1
    with contextlib.ExitStack() as stack:
        executor = stack.enter_context(open_executor(jobs, scheduler, cluster))
        limits = Limits(scenario.scoring.cutoff, scenario.memory or executor.memory_mb)
        if scenario.tunes_solver:
            shop = Workshop(executor, stack.enter_context(RunStore(work, executor.machine)), limits, progress=progress)
            train, test = solver_problems(scenario, shop, ignore_header, method.lower() == "smac")
        else:
            train, test = opaque_problems(scenario, limits.memory_mb)
        folder = _output_folder(scenario, work, train, f"{method.lower()}-{seed}")
        if work is not None and scenario.runtime:
            note_machine(work, digest(train.identity(), method.lower(), seed), executor.machine, fresh)
        tuner = Tuner(executor, work, progress, fresh)
        searches = tuner.restart(train, scenario.budget, restarts, seed, method=method, start=start, options=options)
        tuned = searches[0]
        default_test_cost, test_cost = _validate(tuned, test, tuner, executor, seed)
        changes = ablation(tuned.study)
        if measure_ablation and changes:
            found = tuner.measure(train, [c.settings for c in changes], seed, stage="measuring the ablation")
            changes = [c._replace(measured_cost=m.cost) for c, m in zip(changes, found, strict=True)]
    incumbent = tuned.incumbent
    result = Configured(
        incumbent.settings,
        tuned.study.history.settings[DEFAULT],
        sum(search.spent.runs for search in searches),
        sum(search.replayed for search in searches),
        incumbent.cost,
        incumbent.runs,
        test_cost,
        default_test_cost,
        tuned.trajectory,
        changes,
        _solver(tuned),
    )
    return replace(result, files=_write(result, tuned, scenario, folder)) if folder else result


def _scenario(target: Any, fields: dict[str, Any]) -> TuningScenario:
    if isinstance(target, TuningScenario):
        return replace(target, **fields)
    if isinstance(target, str | os.PathLike) and not str(target).lower().startswith(BUILT_IN_PREFIX):
        return read_scenario(target, **fields)
    return TuningScenario(target, **fields)


def _output_folder(scenario: TuningScenario, work: StrPath | None, train: Problem, name: str) -> Path | None:
    """Made before the search, so that a bad path costs nothing. Searches that differ do not overwrite each other."""
    if scenario.output is None and work is None:
        return None
    folder = Path(scenario.output or Path(work or "", "configured"), f"{name}-{digest(train.identity())[:6]}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _solver(tuned: Tuned) -> Solver | None:
    target = tuned.study.problem.target
    if not isinstance(target, SolverTarget):
        return None
    return target.solver.configured(tuned.incumbent.settings, f"{target.solver.name}-tuned")


def _validate(
    tuned: Tuned, test: Problem | None, tuner: Tuner, executor: RunExecutor, seed: int
) -> tuple[float | None, float | None]:
    """The test costs of the default and the incumbent. One that answers wrongly gives way to the one before it."""
    target, default = tuned.study.problem.target, tuned.study.history.settings[DEFAULT]
    while tuned.trusted:
        settings = tuned.incumbent.settings
        if not isinstance(target, SolverTarget) or passes_vetting(
            target.solver.configured(settings), executor, target.store
        ):
            if test is None:
                return None, None
            before, after = tuner.measure(test, [default, settings], seed + 1, stage="testing")
            if not after.wrong:
                return before.cost, after.cost
        warn(f"dropped an incumbent that gave a wrong answer: {files.as_text(settings)}")
        tuned.bar_incumbent()
    raise InputError("the target gives wrong answers in its default configuration, and no better one was found")


def _write(result: Configured, tuned: Tuned, scenario: TuningScenario, folder: Path) -> list[Path]:
    written = [folder / name for name in ("trajectory.csv", "trajectory.svg", "ablation.csv")]
    files.write_trajectory(written[0], result.trajectory, tuned.study.problem)
    files.plot_trajectory(written[1], result.trajectory, tuned.spent, tuned.study.problem)
    files.write_ablation(written[2], result.ablation)
    if result.solver:
        written.append(folder / "solver.toml")
        files.write_solver_file(written[-1], result.solver, scenario.solver_file)
    return written
