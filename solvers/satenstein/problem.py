"""The clauses that a search works on, and its first assignment."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, occurrences
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_unit


class Problem(NamedTuple):
    """The arrays of two `Rows`, unsigned so that kernels need not allow for negative indices."""

    literals: np.ndarray
    clause_starts: np.ndarray
    occurrences: np.ndarray
    occurrence_starts: np.ndarray

    @classmethod
    def of(cls, clauses: Rows, variables: int) -> "Problem":
        """From normalised clauses: at least one, and none empty."""
        return cls(*(array.view(np.uint32) for array in (*clauses, *occurrences(clauses, variables))))

    @property
    def variables(self) -> int:
        return len(self.occurrence_starts) // 2 - 1

    @property
    def clause_count(self) -> int:
        return len(self.clause_starts) - 1

    @property
    def mean_length(self) -> float:
        return len(self.literals) / self.clause_count

    @property
    def longest_clause(self) -> int:
        return int(np.diff(self.clause_starts).max())


def start_odds(problem: Problem, start: str) -> np.ndarray:
    """Each variable's chance of being true at first."""
    if start == "random":
        return np.full(problem.variables + 1, 0.5)
    counts = (np.diff(problem.occurrence_starts) + 0.5) ** 2
    return counts[::2] / (counts[::2] + counts[1::2])


@inlined
def variable_of(literal: int) -> np.int64:
    """Signed, as numba makes a float of a value that may be either signed or unsigned."""
    return np.int64(literal >> 1)


@inlined
def occurrence_range(problem: Problem, literal: np.uint64) -> tuple[np.uint64, np.uint64]:
    starts = problem.occurrence_starts
    return np.uint64(starts[literal]), np.uint64(starts[literal + np.uint64(1)])


@kernel
def assign_at_random(values: np.ndarray, odds: np.ndarray, rng: np.ndarray) -> None:
    for variable in range(1, len(values)):
        values[variable] = random_unit(rng) < odds[variable]
