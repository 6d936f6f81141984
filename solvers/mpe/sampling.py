"""Greedy moves mixed with stochastic simulation: G+StS (Kask and Dechter, 1999)."""

import math

from satzilla.solvers.mpe.moves import WORK, Walk, best_value, best_variable, going, move, restart_if_stale, start_walk
from satzilla.solvers.mpe.quest import Quest, Search
from satzilla.solvers.mpe.walking import first_assignment, walking
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, random_unit
from satzilla.solvers.parameters import Settings


def sampling_search(quest: Quest, settings: Settings) -> Search:
    start = yield from first_assignment(quest, settings)
    yield 0
    walk = start_walk(quest.core, start, quest.bits)
    yield from walking(quest, walk, lambda: _advance(walk, float(settings["noise"]), float(settings["patience"])))


@kernel
def _advance(walk: Walk, noise: float, patience: float) -> None:
    while going(walk):
        variable = -1 if random_unit(walk.rng) < noise else best_variable(walk)
        if variable >= 0:
            value = best_value(walk, variable)
        else:
            variable = random_below(walk.rng, len(walk.assignment))
            value = _sample(walk, variable)
        if value != walk.assignment[variable]:
            move(walk, variable, value)
        walk.counts[WORK] += 50
        restart_if_stale(walk, patience)


@inlined
def _sample(walk: Walk, variable: int) -> int:
    """From the variable's distribution, given its neighbours."""
    sums = walk.sums[walk.slots[variable] : walk.slots[variable + 1]]
    most, total, chosen = sums[walk.assignment[variable]] + walk.gains[variable], 0.0, 0
    for value in range(len(sums)):
        odds = math.exp(sums[value] - most)
        total += odds
        if random_unit(walk.rng) * total < odds:
            chosen = value
    return chosen
