"""The best assignment of a solver that works in another process, and may be killed at any moment."""

import math
import mmap
from dataclasses import replace
from functools import partial

import numpy as np

from satzilla.solvers.base import MPE, Outcome, Solver, Task
from satzilla.solvers.catalog import DOMAINS, built_in
from satzilla.solvers.mpe.network import Network
from satzilla.solvers.running.child import Child
from satzilla.solvers.running.faults import run_undisturbed
from satzilla.solvers.running.runner import Limits, Target, checked_answer, compile_kernels

TARGET_SEED = 2**31  # which no measured run has, so none repeats the search that set its target


class Incumbent:
    """Memory that forks share. It has two copies, so the one that counts is never half written."""

    def __init__(self, network: Network) -> None:
        self._network = network
        words = np.frombuffer(mmap.mmap(-1, 8 * (1 + 2 * len(network.factors.sizes))), np.int64)
        self._writes, self._copies = words[:1], words[1:].reshape(2, -1)

    def watching(self, solver: Solver) -> Solver:
        """The same solver, which now reports here."""
        engine = solver.engine

        def reporting(task: Task[Network]) -> Task[Network]:
            report = partial(self._write, self.best()[0])
            return task._replace(formula=replace(task.formula, report=report))

        return replace(solver, engine=replace(engine, search=lambda task: engine.search(reporting(task))))

    def best(self) -> tuple[float, np.ndarray]:
        """The log probability comes from the network's own tables. It is -inf if nothing was found."""
        assignment = self._copies[self._writes[0] % 2].copy()
        return self._network.log_probability(assignment) if self._writes[0] else -math.inf, assignment

    def _write(self, earlier: float, assignment: np.ndarray) -> None:
        """A portfolio may start a solver again, which then has to beat the best of its `earlier` searches."""
        if earlier > -math.inf and self._network.log_probability(assignment) <= earlier:
            return
        self._copies[(self._writes[0] + 1) % 2] = assignment
        self._writes[0] += 1


def find_target(network: Network, limits: Limits) -> Target:
    """The best log probability that the default solver reaches within the limits."""
    solver, incumbent = built_in(DOMAINS[MPE].last_resort[0]), Incumbent(network)
    compile_kernels(solver.engine.prepare)
    search = partial(incumbent.watching(solver).search, network, TARGET_SEED)
    child = run_undisturbed(partial(Child, search, limits.memory_mb), limits.seconds)
    outcome, _, detail = checked_answer(child, network)
    if outcome in (Outcome.CRASH, Outcome.WRONG):
        raise ChildProcessError(f"{solver.name} failed while it looked for the value to reach: {detail}")
    return Target(incumbent.best()[0], math.inf if outcome.solved else limits.seconds)
