"""One greedy DPLL descent without backtracking: how much of the formula its decisions remove."""

import math

import numpy as np

from satzilla.features.descent import (
    ASSIGNED,
    REMOVED,
    STEPS,
    Descent,
    answer_of,
    back_to,
    decide,
    descent,
    is_active,
)
from satzilla.features.reduction import Measured, Reduced, both_signs
from satzilla.features.sampling import affordable
from satzilla.solvers.clauses import span
from satzilla.solvers.native import inlined, kernel

DEPTHS = (1, 4, 16, 64, 256)
CANDIDATES = 10
BUDGET, BUDGET_PER_LITERAL = 20_000_000, 4  # in steps; depths that it does not reach are missing


def measure(formula: Reduced, seed: int) -> Measured:
    state = descent(formula)
    implied = np.full(DEPTHS[-1], math.nan)
    is_binary, binaries = np.zeros(len(formula.lengths), bool), np.zeros(formula.variables + 1, np.int32)
    budget = affordable(formula, BUDGET, BUDGET_PER_LITERAL)
    _descend(state, budget, is_binary, binaries, np.empty(CANDIDATES + 1, np.int64), implied)
    return Measured([implied[depth - 1] / formula.variables for depth in DEPTHS], answer_of(state))


@kernel
def _descend(
    state: Descent, budget: int, is_binary: np.ndarray, binaries: np.ndarray, ranked: np.ndarray, implied: np.ndarray
) -> None:
    """`implied[d - 1]` becomes the number of variables removed after d decisions, less the decisions."""
    for clause in range(len(is_binary)):
        _recount(state, clause, is_binary, binaries)
    decisions, consistent = 0, True
    for depth in range(len(implied)):
        assigned, removed = state.counters[ASSIGNED], state.counters[REMOVED]
        if consistent and removed < len(state.trail):
            if state.counters[STEPS] > budget:
                return
            best, most = 0, 0
            for variable in ranked[: _rank(state, binaries, ranked)]:
                for literal in range(2 * variable, 2 * variable + 2):
                    decide(state, literal)
                    if state.counters[REMOVED] > most:
                        best, most = literal, state.counters[REMOVED]
                    back_to(state, assigned, removed)
            consistent = decide(state, np.int64(best))
            decisions += 1
            for literal in state.trail[assigned : state.counters[ASSIGNED]]:
                for clause in state.occurrences.items[both_signs(state.occurrences, literal >> 1)]:
                    _recount(state, np.int64(clause), is_binary, binaries)
        implied[depth] = state.counters[REMOVED] - decisions


@inlined
def _recount(state: Descent, clause: int, is_binary: np.ndarray, binaries: np.ndarray) -> None:
    """Bring up to date what this clause adds to each variable's number of binary clauses."""
    if is_binary[clause] != (state.lengths[clause] == 2 and not state.satisfier[clause]):
        is_binary[clause] = not is_binary[clause]
        for literal in state.clauses.items[span(state.clauses, clause)]:
            binaries[literal >> 1] += 1 if is_binary[clause] else -1


@inlined
def _rank(state: Descent, binaries: np.ndarray, ranked: np.ndarray) -> int:
    """Put the active variables in most binary clauses into `ranked`, higher ones first on a tie. Returns how many."""
    count, bar = 0, -1
    for variable in range(len(binaries) - 1, 0, -1):
        if binaries[variable] > bar and is_active(state, variable):
            place = count
            while place and binaries[ranked[place - 1]] < binaries[variable]:
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = variable
            count = min(count + 1, CANDIDATES)
            if count == CANDIDATES:
                bar = binaries[ranked[count - 1]]
    return count
