"""Unit propagation that counts *removed* variables: those assigned, and those left in no unsatisfied clause.

The solvers' propagator never looks at satisfied clauses, and SATzilla's counts also fix the order of propagation.
"""

from typing import NamedTuple

import numpy as np

from satzilla.features.reduction import Reduced
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

ASSIGNED, REMOVED, STEPS = range(3)  # the entries of `Descent.counters`; a step reads a literal or an occurrence


class Descent(NamedTuple):
    clauses: Rows
    occurrences: Rows
    is_true: np.ndarray  # by literal
    lengths: np.ndarray  # by clause: its literals that are not false, as long as it is open
    satisfier: np.ndarray  # by clause: the literal that satisfied it first, or 0 while it is open
    open_clauses: np.ndarray  # by variable
    trail: np.ndarray  # the true literals, in order of assignment
    units: np.ndarray  # a stack of clauses
    counters: np.ndarray


def descent(formula: Reduced) -> Descent:
    count, clauses = formula.variables, len(formula.lengths)
    return Descent(
        formula.clauses,
        formula.occurrences,
        np.zeros(2 * count + 2, bool),
        formula.lengths.copy(),
        np.zeros(clauses, np.int32),
        np.diff(formula.occurrences.starts[::2]),
        np.empty(count, np.int32),
        np.empty(clauses, np.int32),
        np.zeros(3, np.int64),
    )


def answer_of(state: Descent) -> Answer | None:
    return Answer(Outcome.SAT, state.is_true[::2]) if state.satisfier.all() else None


@inlined
def is_active(state: Descent, variable: int) -> bool:
    return state.open_clauses[variable] > 0 and _is_free(state, variable)


@kernel
def decide(state: Descent, literal: int) -> bool:
    """Make a literal of an active variable true, and propagate. False on a conflict."""
    pending = 0
    while literal:
        state.is_true[literal] = True
        state.trail[state.counters[ASSIGNED]] = literal
        state.counters[ASSIGNED] += 1
        state.counters[REMOVED] += 1
        state.counters[STEPS] += state.occurrences.starts[(literal | 1) + 1] - state.occurrences.starts[literal & ~1]
        consistent = True
        for clause in state.occurrences.items[span(state.occurrences, literal ^ 1)]:
            if not state.satisfier[clause]:
                state.lengths[clause] -= 1
                consistent &= state.lengths[clause] > 0
                if state.lengths[clause] == 1:
                    state.units[pending] = clause
                    pending += 1
        if not consistent:
            return False
        _retire_clauses(state, literal)
        literal = 0
        while pending and state.satisfier[state.units[pending - 1]]:
            pending -= 1
        if pending:
            for other in state.clauses.items[span(state.clauses, state.units[pending - 1])]:
                if not state.is_true[other ^ 1]:
                    literal = other
    return True


@kernel
def back_to(state: Descent, assigned: int, removed: int) -> None:
    """Undo assignments until the counters have these earlier values."""
    for place in range(state.counters[ASSIGNED] - 1, assigned - 1, -1):
        literal = state.trail[place]
        state.is_true[literal] = False
        for clause in state.occurrences.items[span(state.occurrences, literal)]:
            if state.satisfier[clause] == literal:
                state.satisfier[clause] = 0
                for other in state.clauses.items[span(state.clauses, clause)]:
                    state.open_clauses[other >> 1] += 1
        for clause in state.occurrences.items[span(state.occurrences, literal ^ 1)]:
            state.lengths[clause] += not state.satisfier[clause]
    state.counters[ASSIGNED], state.counters[REMOVED] = assigned, removed


@inlined
def _is_free(state: Descent, variable: int) -> bool:
    return not (state.is_true[2 * variable] | state.is_true[2 * variable + 1])


@inlined
def _retire_clauses(state: Descent, literal: int) -> None:
    for clause in state.occurrences.items[span(state.occurrences, literal)]:
        if not state.satisfier[clause]:
            state.satisfier[clause] = literal
            literals = state.clauses.items[span(state.clauses, clause)]
            state.counters[STEPS] += len(literals)
            for other in literals:
                state.open_clauses[other >> 1] -= 1
                if not state.open_clauses[other >> 1]:
                    state.counters[REMOVED] += _is_free(state, other >> 1)
