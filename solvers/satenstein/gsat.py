"""GSAT at a local minimum (Selman, Levesque and Mitchell, 1992): the best of all variables, even uphill."""

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below
from satzilla.solvers.satenstein.history import Memory, rank
from satzilla.solvers.satenstein.parameters import RANDOM
from satzilla.solvers.satenstein.scores import WORK, Scores


@inlined
def plateau_pick(state: Scores, memory: Memory, ties: int) -> int:
    """A variable of the highest score, given that no score is positive."""
    variables = len(state.values) - 1
    if ties == RANDOM:  # scores of 0 are common, and the first that is drawn is a uniform choice among them
        for _ in range(variables // 4):
            variable = 1 + random_below(memory.rng, variables)
            state.counters[WORK] += 1
            if state.scores[variable] == 0:
                return variable
    state.counters[WORK] += variables
    chosen, best, chosen_rank = 0, -(2**62), 0
    for variable in range(1, variables + 1):
        if state.scores[variable] >= best:
            place = rank(memory, variable, ties)
            if state.scores[variable] > best or place < chosen_rank:
                chosen, best, chosen_rank = variable, state.scores[variable], place
    return chosen
