"""The table that selectors learn from and the analysis reads: solvers' results and features, by instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np


class FeatureStep(NamedTuple):
    """Features that are computed, and paid for, together."""

    name: str
    provides: tuple[str, ...]
    requires: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scenario:
    """Arrays have a row for each instance, and a column for each solver, feature or step."""

    name: str
    instances: tuple[str, ...]
    solvers: tuple[str, ...]
    # Seconds for a solved run, inf for any other. Without a cutoff: a quality, negated if need be, as less is better.
    runtimes: np.ndarray
    cutoff: float | None
    # For an unsolved run, the seconds after which it was stopped (the cutoff, or a lower cap; 0 if it was never run).
    # None stands for the cutoff everywhere.
    stopped_at: np.ndarray | None = None
    # True where an unsolved run ended by itself at `stopped_at` (gave up, crashed), so more time would not have helped.
    gave_up: np.ndarray | None = None
    feature_names: tuple[str, ...] = ()
    features: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # NaN where missing
    steps: tuple[FeatureStep, ...] = ()
    default_steps: tuple[str, ...] = ()
    step_costs: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # seconds, 0 if not recorded
    step_status: np.ndarray = field(default_factory=lambda: np.empty((0, 0), str))  # ASlib's: ok, presolved, ...
    folds: np.ndarray | None = None  # from 1
    families: tuple[str, ...] | None = None
    answers: tuple[str, ...] | None = None  # "SAT", "UNSAT", or "" where unknown
    incomplete: frozenset[str] = frozenset()  # solvers on which no schedule may end
    resumes: bool = False  # a paused solver keeps its work, as ours do; ASlib's start again
    maximize: bool = False  # whether the quality was negated
    solver_definitions: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # see `solvers.catalog`

    def __post_init__(self) -> None:
        rows = len(self.instances)
        blanks = {
            "features": (self.feature_names, np.nan),
            "step_costs": (self.steps, 0.0),
            "step_status": (self.steps, "ok"),
        }
        for name, (columns, blank) in blanks.items():
            if not getattr(self, name).size:
                object.__setattr__(self, name, np.full((rows, len(columns)), blank))

    def costs(self, penalty: float = 10) -> np.ndarray:
        """PAR-k of every run, or its quality."""
        return self.runtimes if self.cutoff is None else par(self.runtimes, self.cutoff, penalty)

    def penalised(self, results: np.ndarray, penalty: float = 10) -> np.ndarray:
        """PAR-k of any results on these instances; without a cutoff, a failure counts as the worst quality recorded."""
        if self.cutoff is not None:
            return par(results, self.cutoff, penalty)
        known = self.runtimes[np.isfinite(self.runtimes)]
        return np.where(np.isfinite(results), results, known.max() if known.size else 0.0)

    @property
    def solvable(self) -> np.ndarray:
        """Which instances some solver solves."""
        return np.isfinite(self.runtimes).any(axis=1)

    @property
    def capped(self) -> np.ndarray:
        """Which runs were stopped below the cutoff, so that it is unknown whether they would have finished."""
        if self.stopped_at is None or self.cutoff is None:
            return np.zeros(self.runtimes.shape, bool)
        stopped = np.isinf(self.runtimes) & (self.stopped_at < self.cutoff)
        return stopped if self.gave_up is None else stopped & ~self.gave_up

    def with_requirements(self, steps: Sequence[str]) -> tuple[str, ...]:
        """These feature steps and all that they require, each after its requirements."""
        requires = {step.name: step.requires for step in self.steps}
        ordered: list[str] = []

        def visit(name: str) -> None:
            if name in requires:
                for need in requires.pop(name):
                    visit(need)
                ordered.append(name)

        for name in steps:
            visit(name)
        return tuple(ordered)

    def rows(self, which: np.ndarray) -> "Scenario":
        """The instances that a mask or an index array picks."""
        index = np.arange(len(self.instances))[which]
        arrays = ("runtimes", "stopped_at", "gave_up", "features", "step_costs", "step_status", "folds")
        changes = {name: array[index] for name in arrays if (array := getattr(self, name)) is not None}
        for name in ("instances", "families", "answers"):
            if (labels := getattr(self, name)) is not None:
                changes[name] = tuple(labels[i] for i in index)
        return replace(self, **changes)

    def with_solvers(self, names: Sequence[str]) -> "Scenario":
        index = [self.solvers.index(name) for name in names]
        arrays = ("runtimes", "stopped_at", "gave_up")
        changes = {name: array[:, index] for name in arrays if (array := getattr(self, name)) is not None}
        return replace(self, solvers=tuple(names), incomplete=self.incomplete & set(names), **changes)


def par(seconds: np.ndarray, cutoff: float, penalty: float = 10) -> np.ndarray:
    """The one cost function: the time of a run solved within the cutoff, else `penalty` times the cutoff."""
    return np.where(seconds <= cutoff, seconds, penalty * cutoff)
