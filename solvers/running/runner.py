"""One measured, limited and checked run of a solver."""

import functools
import math
import resource
import time
from collections.abc import Callable
from typing import NamedTuple

from satzilla.solvers.base import Answer, Outcome, Solver, Subject
from satzilla.solvers.native import loads_without_compiling
from satzilla.solvers.running.child import Child, run_to_end
from satzilla.solvers.running.faults import run_undisturbed


class Limits(NamedTuple):
    seconds: float  # CPU time of the process tree
    memory_mb: float = math.inf


class Target(NamedTuple):
    """The value that a run has to reach on an instance of a domain that optimises."""

    value: float
    seconds: float  # that were allowed for finding it; infinite if it is proved optimal


class Run(NamedTuple):
    outcome: Outcome
    seconds: float  # CPU time; for a timeout, the limit
    wall_seconds: float
    peak_mb: float
    limits: Limits
    detail: str = ""

    def under(self, limits: Limits) -> "Run | None":
        """What this run would have been under other limits, if that follows from it."""
        if self.seconds > limits.seconds or (self.outcome == Outcome.TIMEOUT and self.seconds == limits.seconds):
            return self._replace(outcome=Outcome.TIMEOUT, seconds=limits.seconds, limits=limits, detail="")
        if self.outcome == Outcome.MEMOUT:
            return self if limits.memory_mb <= self.limits.memory_mb else None
        if self.outcome == Outcome.TIMEOUT:
            return None
        return self._replace(outcome=Outcome.MEMOUT, limits=limits) if self.peak_mb > limits.memory_mb else self


def run_solver(solver: Solver, formula: Subject, limits: Limits, seed: int = 0) -> Run:
    """Loading the solver and the formula into it counts towards the time. A first compilation does not."""
    compile_kernels(solver.engine.prepare)

    def search() -> Answer:
        _set_backstops(limits, solver.engine.external)
        return solver.search(formula, seed)

    start = functools.partial(Child, search, limits.memory_mb, solver.engine.external)
    child = run_undisturbed(start, limits.seconds, lambda answer: answer.detail)
    wall_seconds = time.monotonic() - child.started
    outcome, _, detail = checked_answer(child, formula)
    if outcome == Outcome.TIMEOUT or child.seconds > limits.seconds:
        return Run(Outcome.TIMEOUT, limits.seconds, wall_seconds, child.peak_mb, limits)
    return Run(outcome, child.seconds, wall_seconds, child.peak_mb, limits, detail)


def checked_answer(child: Child, formula: Subject) -> Answer:
    """The answer of a solver's process that has ended. SAT comes out only with a model that satisfies the formula."""
    assert child.outcome
    if child.outcome != Outcome.SUCCESS:
        return Answer(child.outcome, None, child.detail)
    return checked(child.result, formula)


def checked(answer: Answer, formula: Subject) -> Answer:
    if answer.outcome == Outcome.SAT and (answer.model is None or not formula.is_satisfied_by(answer.model)):
        return Answer(Outcome.WRONG, None, "wrong model: it does not satisfy the formula")
    if answer.outcome == Outcome.UNSAT and formula.known_satisfiable:
        return Answer(Outcome.WRONG, None, "it answered UNSAT, but a model is known")
    return answer


@functools.cache
def compile_kernels(prepare: Callable[[], object]) -> None:
    """See that a child can load what `prepare` loads, and keep this process free of the compiler if possible."""

    def ready() -> bool:
        return bool(run_to_end(Child(lambda: loads_without_compiling(prepare))).result)

    if not ready():
        run_to_end(Child(prepare))
        if not ready():  # there is nowhere to save them, so children have to inherit them
            prepare()


def _set_backstops(limits: Limits, external: bool) -> None:
    """The kernel's own limits, well above the supervisor's, for the case that it is stopped or too slow."""
    import psutil

    backstops = {resource.RLIMIT_CORE: 0.0, resource.RLIMIT_CPU: 2 * limits.seconds + 5}
    if not external:  # Java and sanitizers reserve far more address space than they use
        backstops[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + (2 * limits.memory_mb + 1024) * 2**20
    for kind, value in backstops.items():
        hard = resource.getrlimit(kind)[1]
        if value < (2**62 if hard == resource.RLIM_INFINITY else hard):
            resource.setrlimit(kind, (math.ceil(value), hard))
