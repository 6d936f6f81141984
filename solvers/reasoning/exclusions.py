"""See through the helper variables of at-most-one encodings, by probing."""

import numpy as np

from satzilla.solvers.clauses import Rows, rows_of_sizes, span
from satzilla.solvers.native import kernel
from satzilla.solvers.propagation import ASSIGNED, STEPS, Propagator, assume, undo

SHORTEST = 4  # shorter clauses are mostly the encodings' own


def hidden_exclusions(state: Propagator, budget: int) -> Rows:
    """New binary clauses, each saying that one literal of a long clause propagates to the negation of another."""
    is_choice = np.zeros(len(state.values), bool)
    is_choice[state.clauses.select(state.clauses.sizes >= SHORTEST).items] = True
    pairs = np.empty(budget + len(state.values), np.int32)
    end = _probe(state, is_choice, np.zeros(len(state.values), np.int64), pairs, budget)
    return rows_of_sizes(pairs[:end], np.full(end // 2, 2))


@kernel
def _probe(state: Propagator, is_choice: np.ndarray, neighbour_of: np.ndarray, pairs: np.ndarray, budget: int) -> int:
    end, limit = 0, state.counters[STEPS] + budget
    for choice in range(len(is_choice)):
        if state.counters[STEPS] > limit or end > budget:
            break
        if is_choice[choice] and assume(state, choice):
            for clause in state.occurrences.items[span(state.occurrences, choice ^ 1)]:
                literals = state.clauses.items[span(state.clauses, clause)]
                if len(literals) == 2:
                    neighbour_of[literals[0]] = neighbour_of[literals[1]] = choice
            for implied in state.trail[1 : state.counters[ASSIGNED]]:
                if is_choice[implied ^ 1] and neighbour_of[implied] != choice:
                    pairs[end], pairs[end + 1] = choice ^ 1, implied
                    end += 2
        undo(state, np.int64(0))
    return end
