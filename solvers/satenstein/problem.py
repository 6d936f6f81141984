"""The clauses that a search works on, and its first assignment."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, normalised, occurrences
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_unit
from satzilla.solvers.propagation import TRUE, propagate_units, propagator, remaining_clauses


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


class Simplified(NamedTuple):
    """What unit propagation leaves of a formula, with the variables that still occur numbered from 1."""

    clauses: Rows
    names: np.ndarray  # the formula's number for each of those variables, after a 0
    model: np.ndarray  # of the formula: the forced values, and false elsewhere


def simplified(formula: Formula) -> Simplified | None:
    """None if unit propagation refutes the formula."""
    clauses, model = normalised(formula), np.zeros(formula.variables + 1, bool)
    if (clauses.sizes <= 1).any():
        state = propagator(clauses, formula.variables)
        if not propagate_units(state):
            return None
        clauses, model = remaining_clauses(state), state.values[::2] == TRUE
    occurs = np.zeros(formula.variables + 1, bool)
    occurs[0] = occurs[clauses.items >> 1] = True
    if not occurs.all():
        codes = (2 * np.cumsum(occurs)[:, None] - (2, 1)).astype(np.int32).ravel()
        clauses = Rows(codes[clauses.items], clauses.starts)
    return Simplified(clauses, np.flatnonzero(occurs), model)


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
