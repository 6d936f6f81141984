"""A built-in or declared solver on instance files. Its runs go to the run store, and come from it where they can."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np

from satzilla.hydra.problem import Job, Objective, Problem, Result, Target, at_once
from satzilla.hydra.spaces.sources import solver_space
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.instances import Instance, run_on_file
from satzilla.solvers.running.runner import Limits, Run
from satzilla.solvers.store import RunStore


class SolverTarget(Target):
    checks_models = shares_runs = True

    def __init__(self, solver: Solver, instances: Mapping[str, Instance], store: RunStore, memory_mb: float) -> None:
        self.solver, self.instances, self.store, self.memory_mb = solver, instances, store, memory_mb
        self._satisfiable = store.satisfiable()

    def identity(self) -> str:
        return repr((self.solver.key(), [instance.digest for instance in self.instances.values()]))

    def submit(self, job: Job, executor: Executor) -> Future[Any]:
        solver, instance = self.solver.configured(job.settings), self.instances[job.instance]
        limits = Limits(job.limit, self.memory_mb)
        stored = self.store.run(solver.key(), instance.digest, job.seed)
        # A crash is tried again: it is quick, and its cause may have been mended.
        if stored and stored.outcome != Outcome.CRASH and (run := stored.under(limits)):
            return at_once(lambda: (run, None))

        def keep(done: Future[tuple[Run, float]]) -> None:
            """Even if the driver is interrupted before it gets to `result`."""
            if not done.cancelled() and done.exception() is None:
                self.store.queue_run(solver.key(), instance.digest, job.seed, done.result()[0])

        future = executor.submit(_run, solver, instance, limits, job.seed)
        future.add_done_callback(keep)
        return future

    def result(self, job: Job, returned: tuple[Run, float | None]) -> Result:
        """A stored run is charged like a new one, so that the store changes only how long a search takes."""
        run, overhead = returned
        if overhead is not None:
            key = self.solver.configured(job.settings).key()
            self.store.add_run(key, self.instances[job.instance].digest, job.seed, run)
        if run.outcome == Outcome.UNSAT and self.instances[job.instance].digest in self._satisfiable:
            run = run._replace(outcome=Outcome.WRONG, detail="it answered UNSAT, but the formula has a model")
        return Result(run.outcome, run.seconds, spent=run.seconds + (overhead or 0), detail=run.detail)


def solver_problem(
    solver: Solver,
    instances: Sequence[Instance],
    store: RunStore,
    limits: Limits,
    *,
    features: np.ndarray | None = None,
    bounds: np.ndarray | None = None,
    penalty: float = 10,
) -> Problem:
    """All the engine's parameters, starting from the solver's settings. An instance's name is its path."""
    paths = [instance.path for instance in instances]
    target = SolverTarget(solver, dict(zip(paths, instances, strict=True)), store, limits.memory_mb)
    return Problem(solver_space(solver), target, paths, Objective(limits.seconds, penalty=penalty), features, bounds)


def _run(solver: Solver, instance: Instance, limits: Limits, seed: int) -> tuple[Run, float]:
    """The run, and the worker's own CPU time for reading the file and checking the answer."""
    started = time.process_time()
    return run_on_file(solver, instance, limits, seed), time.process_time() - started
