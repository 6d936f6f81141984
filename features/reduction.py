"""The formula that every group sees: normalised, with its unit clauses propagated and its variables renumbered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satzilla.solvers.base import Answer
from satzilla.solvers.clauses import Rows, occurrences, span
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.propagation import Simplified, simplified


class Reduced(NamedTuple):
    """Every clause has two or more literals, and each of the variables 1 .. `variables` occurs. Literals are codes."""

    original: Formula
    clauses: Rows
    occurrences: Rows  # by literal
    variables: int
    lengths: np.ndarray  # by clause
    positives: np.ndarray  # by clause: how many of its literals are positive
    simplified: Simplified | None  # None if the unit clauses refute the formula; no clause is left then


class Measured(NamedTuple):
    """What a group's `measure(formula: Reduced, seed)` returns."""

    values: Sequence[float]  # NaN for those that the step budget did not reach
    answer: Answer | None = None  # a model is of the reduced formula


def reduce(formula: Formula) -> Reduced:
    if simple := simplified(formula):
        clauses, variables = simple.clauses, len(simple.names) - 1
    else:
        clauses, variables = Rows(np.zeros(0, np.int32), np.zeros(1, np.int32)), 0
    positives = np.empty(len(clauses.starts) - 1, np.int32)
    _count_positives(clauses, positives)
    return Reduced(formula, clauses, occurrences(clauses, variables), variables, clauses.sizes, positives, simple)


def example() -> Formula:
    """To load kernels on. The unit clause reaches the propagator, and every probe satisfies the rest at once."""
    return Formula.from_clauses([[1], [-1, 2, 3]])


def original_model(formula: Reduced, model: np.ndarray | None) -> np.ndarray:
    """A model of the reduced formula (None if that is empty), extended to the original variables."""
    assert formula.simplified
    extended = formula.simplified.model.copy()
    if model is not None:
        extended[formula.simplified.names[1:]] = model[1:]
    return extended


@inlined
def both_signs(occurrences: Rows, variable: int) -> slice:
    """Where the clauses that hold the variable, in either sign, stand in `occurrences.items`."""
    return slice(occurrences.starts[2 * variable], occurrences.starts[2 * variable + 2])


@kernel
def _count_positives(clauses: Rows, positives: np.ndarray) -> None:
    for clause in range(len(positives)):
        count = 0
        for literal in clauses.items[span(clauses, clause)]:
            count += ~literal & 1
        positives[clause] = count
