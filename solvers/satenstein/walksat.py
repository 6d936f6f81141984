"""WalkSAT/SKC (Selman, Kautz and Cohen, 1994), its tabu form, and VW1 and VW2 (Prestwich, 2005)."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below, random_unit
from satzilla.solvers.satenstein.history import FLIPPED_AT, Memory, rank
from satzilla.solvers.satenstein.parameters import FEWEST_FLIPS, RANDOM, VW1, VW2
from satzilla.solvers.satenstein.problem import variable_of
from satzilla.solvers.satenstein.rules import Rules


@inlined
def walksat_pick(clause: np.ndarray, breaks: np.ndarray, memory: Memory, rules: Rules, noise: float, step: int) -> int:
    """The literal to make true: one that breaks nothing, else by `noise` a random one, else the cheapest.

    If every variable is tabu it is a random one.
    """
    influence = rules.vw_influence if rules.heuristic == VW2 else 0.0
    ties = FEWEST_FLIPS if rules.heuristic == VW1 else RANDOM
    chosen, lowest, chosen_rank = 0, np.inf, 0
    for literal in clause:
        variable = variable_of(literal)
        if rules.tabu and memory.history[variable, FLIPPED_AT] >= max(step - rules.tabu, 1):
            continue
        cost = breaks[variable] + influence * memory.vw_weights[variable] if breaks[variable] else 0.0
        place = rank(memory, variable, ties)
        if (cost < lowest) | ((cost == lowest) & (place < chosen_rank)):
            chosen, lowest, chosen_rank = literal, cost, place
    if not chosen or (lowest and random_unit(memory.rng) < noise):
        return clause[random_below(memory.rng, len(clause))]
    return chosen
