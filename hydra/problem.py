"""What is to be configured: a target, its space, the instances, and what counts as cost."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from satzilla.hydra.spaces.space import Space
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Settings


class Job(NamedTuple):
    settings: Settings  # of the active parameters
    instance: str
    seed: int
    limit: float  # CPU seconds


class Result(NamedTuple):
    outcome: Outcome
    seconds: float  # what a runtime objective counts; for a timeout, the limit
    quality: float = math.nan
    spent: float = 0.0  # CPU seconds outside this process, which the budget is charged
    detail: str = ""  # the target's last output, if it failed


class Observation(NamedTuple):
    settings: Settings
    instance: str
    seed: int
    result: Result


class Target:
    """Something to run. Both methods are called in the driver's thread."""

    checks_models = False  # a SAT outcome is proven
    shares_runs = False  # with other commands, so each pass over the instances uses one plain seed

    def identity(self) -> str:
        """Changes when old runs no longer stand for new ones."""
        raise NotImplementedError

    def submit(self, job: Job, executor: Executor) -> Future[Any]:
        raise NotImplementedError

    def result(self, job: Job, returned: Any) -> Result:
        """What the future's value means."""
        return returned


def at_once(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """A future that is done, for a job that needs no worker."""
    future: Future[Any] = Future()
    future.set_result(function(*arguments))
    return future


@dataclass(frozen=True)
class Objective:
    """The mean over the instances of the penalised runtime, or else of a quality. Lower is better."""

    cutoff: float  # CPU seconds for each run
    runtime: bool = True
    penalty: float = 10  # an unsolved run costs so many cutoffs
    crash_cost: float = math.inf  # the quality of an unsolved run
    median: bool = False  # in place of the mean

    def __post_init__(self) -> None:
        if not 0 < self.cutoff < math.inf:
            raise InputError(f"the cutoff must be a positive number of seconds, not {self.cutoff}")
        if not 1 <= self.penalty < math.inf:
            raise InputError(f"the penalty factor must be at least 1, not {self.penalty}")

    def cost(self, result: Result) -> float:
        if not self.runtime:
            return result.quality if result.outcome.solved else self.crash_cost
        return result.seconds if result.outcome.solved and result.seconds < self.cutoff else self.penalty * self.cutoff


@dataclass(frozen=True)
class Budget:
    """The search ends when any one is used up."""

    runs: float = math.inf
    cpu_seconds: float = math.inf  # of the target and the configurator together
    wall_seconds: float = math.inf

    def __post_init__(self) -> None:
        limits = (self.runs, self.cpu_seconds, self.wall_seconds)
        if not all(limit > 0 for limit in limits):
            raise InputError("a budget must be positive")

    @property
    def unlimited(self) -> bool:
        return min(self.runs, self.cpu_seconds, self.wall_seconds) == math.inf


class Spent(NamedTuple):
    runs: int = 0
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0

    def share_of(self, budget: Budget) -> float:
        return max(
            self.runs / budget.runs, self.cpu_seconds / budget.cpu_seconds, self.wall_seconds / budget.wall_seconds
        )


@dataclass(frozen=True, eq=False)
class Problem:
    space: Space
    target: Target
    instances: Sequence[str]
    objective: Objective
    features: np.ndarray | None = None  # a row for each instance; NaN where missing
    bounds: np.ndarray | None = None  # on each instance's cost: a run stops there, and scores min(cost, bound)
    deterministic: bool = False  # the seed changes nothing
    answers: Mapping[str, Outcome] = field(default_factory=dict)  # SAT or UNSAT by instance, where known
    pairs: Sequence[tuple[str, int]] = ()  # the only (instance, seed) pairs to use, in order, if they are prescribed

    def __post_init__(self) -> None:
        if not self.instances or len(set(self.instances)) < len(self.instances):
            raise InputError("expected at least one instance, and each only once")
        for name, rows in (("features", self.features), ("bounds", self.bounds)):
            if rows is not None and len(rows) != len(self.instances):
                raise InputError(f"there are {len(self.instances)} instances, but {name} for {len(rows)}")
        if self.bounds is not None and not np.all(self.bounds > (0 if self.objective.runtime else -math.inf)):
            raise InputError("a bound must be a number, and positive if it is a time")

    def identity(self) -> str:
        arrays = [None if a is None else np.asarray(a, float).tolist() for a in (self.features, self.bounds)]
        parts = (self.space.identity, self.target.identity(), list(self.instances), self.objective, arrays)
        return digest(*parts, self.deterministic, dict(self.answers), list(self.pairs))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
