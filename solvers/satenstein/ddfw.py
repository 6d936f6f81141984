"""DDFW at a local minimum (Ishtaiwi, Thornton, Sattar and Pham, 2005): false clauses take weight from true ones."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below, random_unit
from satzilla.solvers.satenstein.problem import Problem, occurrence_range
from satzilla.solvers.satenstein.rules import FINE_UNIT, Rules
from satzilla.solvers.satenstein.scores import FALSE_COUNT, Scores
from satzilla.solvers.satenstein.weights import add_weight

_DRAWS = 100  # for a random donor, of which there may be none


@inlined
def transfer_weights(problem: Problem, state: Scores, rules: Rules, rng: np.ndarray) -> None:
    for place in range(state.counters[FALSE_COUNT]):
        clause = state.false[place]
        donor, weight = 0, 0
        if random_unit(rng) >= rules.ddfw_random:
            donor, weight = _heaviest_neighbour(problem, state, clause)
        for _ in range(_DRAWS):
            if weight >= FINE_UNIT:
                break
            donor = random_below(rng, len(problem.clause_starts) - 1)
            weight = state.weights[donor] * (state.words[donor] != 0)
        if weight == FINE_UNIT:
            amount = int(rules.ddfw_first * FINE_UNIT)
        else:
            amount = min(int(rules.ddfw_base * FINE_UNIT + rules.ddfw_share * weight), weight)
        for index, change in ((np.int64(donor), -amount), (np.int64(clause), amount)):
            add_weight(problem, state, index, change, 0, 0)


@inlined
def _heaviest_neighbour(problem: Problem, state: Scores, clause: int) -> tuple[int, int]:
    """The heaviest true clause that shares a literal with this one, and its weight, which is 0 if there is none."""
    donor, heaviest = 0, 0
    for position in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
        for index in range(*occurrence_range(problem, np.uint64(problem.literals[position]))):
            other = problem.occurrences[index]
            weight = state.weights[other] * (state.words[other] != 0)
            donor = other if weight > heaviest else donor
            heaviest = max(weight, heaviest)
    return donor, heaviest
