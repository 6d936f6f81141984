"""The formula that every group sees: normalised, with its unit clauses propagated and its variables renumbered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satzilla.solvers.base import Answer
from satzilla.solvers.clauses import Rows, normalised, occurrences, span
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.propagation import TRUE, propagate_units, propagator, remaining_clauses


class Reduced(NamedTuple):
    """Every clause has two or more literals, and each of the variables 1 .. `variables` occurs. Literals are codes."""

    original: Formula
    clauses: Rows
    occurrences: Rows  # by literal
    variables: int
    lengths: np.ndarray  # by clause
    positives: np.ndarray  # by clause: how many of its literals are positive
    active: np.ndarray  # by original variable: whether it is still there
    fixed_true: np.ndarray  # by original variable: whether the unit clauses make it true
    refuted: bool  # by the unit clauses; no clause is left then


class Measured(NamedTuple):
    """What a group's `measure(formula: Reduced, seed)` returns."""

    values: Sequence[float]  # NaN for those that the step budget did not reach
    answer: Answer | None = None  # a model is of the reduced formula


def reduce(formula: Formula) -> Reduced:
    clauses = normalised(formula)
    fixed_true, refuted = np.zeros(formula.variables + 1, bool), False
    if clauses.sizes.min(initial=2) < 2:
        state = propagator(clauses, formula.variables)
        refuted = not propagate_units(state)
        clauses = Rows(clauses.items[:0], clauses.starts[:1]) if refuted else remaining_clauses(state)
        fixed_true = state.values[::2] == TRUE
        del state
    holders = occurrences(clauses, formula.variables)
    active = holders.starts[2::2] > holders.starts[:-2:2]
    variables = int(np.count_nonzero(active))
    if variables < formula.variables:
        is_kept = np.repeat(active, 2)
        clauses = Rows((np.cumsum(is_kept, dtype=np.int32) + 1).take(clauses.items), clauses.starts)
        is_kept[:2] = True  # the unused variable 0
        holders = Rows(holders.items, holders.starts[np.append(is_kept, True)])
    positives = np.empty(len(clauses.starts) - 1, np.int32)
    _count_positives(clauses, positives)
    return Reduced(formula, clauses, holders, variables, clauses.sizes, positives, active, fixed_true, refuted)


def original_model(formula: Reduced, model: np.ndarray | None) -> np.ndarray:
    """A model of the reduced formula (None if that is empty), extended to the original variables."""
    extended = formula.fixed_true.copy()
    if model is not None:
        extended[formula.active] = model[1:]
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
