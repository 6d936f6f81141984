"""Unit propagation with a trail and undo, for use from Python and from other kernels. Literals are codes."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, normalised, occurrences, rows_of_sizes, span
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import inlined, kernel

TRUE, FREE, FALSE = 1, 0, -1
# The entries of `Propagator.counters`: literals on the trail, those of them propagated, and clauses visited so far.
ASSIGNED, PROPAGATED, STEPS = range(3)


class Propagator(NamedTuple):
    """A partial assignment. The trail's length, `counters[ASSIGNED]`, is a mark to which `undo` can return."""

    clauses: Rows
    occurrences: Rows
    values: np.ndarray  # int8, by literal
    unfalsified: np.ndarray  # int32, by clause: its size less the propagated literals that it has false
    trail: np.ndarray  # int32: the true literals, in order of assignment
    counters: np.ndarray  # int64


def propagator(clauses: Rows, variables: int) -> Propagator:
    """Nothing assigned yet, for normalised clauses. Call `propagate_units` first."""
    values, trail = np.zeros(2 * variables + 2, np.int8), np.zeros(variables, np.int32)
    return Propagator(clauses, occurrences(clauses, variables), values, clauses.sizes, trail, np.zeros(3, np.int64))


def propagated(formula: Formula) -> Propagator | None:
    """The formula with its unit clauses propagated, or None if that refutes it."""
    state = propagator(normalised(formula), formula.variables)
    return state if propagate_units(state) else None


def remaining_clauses(state: Propagator) -> Rows:
    """The clauses that are not yet satisfied, without their false literals."""
    if not state.counters[ASSIGNED]:
        return state.clauses
    values = state.values[state.clauses.items]
    is_open = np.maximum.reduceat(values, state.clauses.starts[:-1]) != TRUE
    kept = np.repeat(is_open, state.clauses.sizes) & (values == FREE)
    return rows_of_sizes(state.clauses.items[kept], state.unfalsified[is_open])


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


@kernel
def propagate_units(state: Propagator) -> bool:
    """Assign the unit clauses and what follows from them. False if that refutes the formula."""
    for clause in range(len(state.unfalsified)):
        literals = state.clauses.items[span(state.clauses, clause)]
        if len(literals) == 0 or (len(literals) == 1 and not assume(state, np.int64(literals[0]))):
            return False
    return True


@kernel
def assume(state: Propagator, literal: int) -> bool:
    """Make `literal` true and propagate. False on a conflict, after which the caller must `undo`."""
    if state.values[literal] != FREE:
        return state.values[literal] == TRUE
    _assign(state, literal)
    consistent = True
    while consistent and state.counters[PROPAGATED] < state.counters[ASSIGNED]:
        shortened = state.occurrences.items[span(state.occurrences, state.trail[state.counters[PROPAGATED]] ^ 1)]
        state.counters[PROPAGATED] += 1
        state.counters[STEPS] += len(shortened)
        for clause in shortened:  # to the end even after a conflict, so that `undo` can count back
            state.unfalsified[clause] -= 1
            if consistent and state.unfalsified[clause] == 1:
                consistent = _satisfy(state, clause)
    return consistent


@kernel
def undo(state: Propagator, mark: int) -> None:
    """Free all but the first `mark` literals of the trail."""
    for literal in state.trail[mark : state.counters[PROPAGATED]]:
        for clause in state.occurrences.items[span(state.occurrences, literal ^ 1)]:
            state.unfalsified[clause] += 1
    for literal in state.trail[mark : state.counters[ASSIGNED]]:
        state.values[literal] = state.values[literal ^ 1] = FREE
    state.counters[ASSIGNED] = state.counters[PROPAGATED] = mark


@inlined
def _assign(state: Propagator, literal: int) -> None:
    state.values[literal], state.values[literal ^ 1] = TRUE, FALSE
    state.trail[state.counters[ASSIGNED]] = literal
    state.counters[ASSIGNED] += 1


@inlined
def _satisfy(state: Propagator, clause: int) -> bool:
    """Make true the one literal of the clause that is not false, if there is one."""
    for literal in state.clauses.items[span(state.clauses, clause)]:
        if state.values[literal] == FREE:
            _assign(state, literal)
        if state.values[literal] == TRUE:
            return True
    return False
