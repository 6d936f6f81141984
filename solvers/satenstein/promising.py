"""The greedy step: a variable that improves the cost, or in G2WSAT (Li and Huang, 2005) one that has just come to."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below
from satzilla.solvers.satenstein.history import Memory, rank
from satzilla.solvers.satenstein.parameters import BEST
from satzilla.solvers.satenstein.scores import CANDIDATE_COUNT, WORK, Scores

# Of a longer list only so many candidates are compared, or the first descent would take quadratic time.
WINDOW = 256


@inlined
def greedy_pick(state: Scores, memory: Memory, preference: int, ties: int, threshold: int) -> int:
    """The preferred candidate, or 0 if there is none. Drops those whose score has fallen."""
    count = state.counters[CANDIDATE_COUNT]
    chosen, best, chosen_rank = 0, 0, 0
    while count and not chosen:
        first = random_below(memory.rng, count - WINDOW + 1) if count > WINDOW else 0
        state.counters[WORK] += min(count, WINDOW)
        for place in range(min(first + WINDOW, count) - 1, first - 1, -1):
            variable = state.candidates[np.uint64(place)]
            if state.scores[variable] <= threshold:
                count -= 1
                state.candidates[np.uint64(place)] = state.candidates[np.uint64(count)]
                state.is_candidate[variable] = False
                continue
            merit = state.scores[variable] if preference == BEST else 1
            if merit >= best:
                variable_rank = rank(memory, variable, ties if preference == BEST else preference)
                if (merit > best) | (variable_rank < chosen_rank):
                    chosen, best, chosen_rank = variable, merit, variable_rank
    state.counters[CANDIDATE_COUNT] = count
    return chosen
