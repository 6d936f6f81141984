"""Novelty and R-Novelty (McAllester, Selman and Kautz, 1997): avoid flipping the clause's latest variable again."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below, random_unit
from satzilla.solvers.satenstein.history import FLIPPED_AT, Memory, latest_flip, rank
from satzilla.solvers.satenstein.parameters import RNOVELTY
from satzilla.solvers.satenstein.problem import variable_of
from satzilla.solvers.satenstein.rules import Rules

_RANDOM_PERIOD = 100  # R-Novelty is deterministic enough to cycle without a random step this often


@inlined
def novelty_pick(clause: np.ndarray, scores: np.ndarray, memory: Memory, rules: Rules, noise: float, step: int) -> int:
    if rules.heuristic == RNOVELTY and step % _RANDOM_PERIOD == 0:
        return variable_of(clause[random_below(memory.rng, len(clause))])
    best = second = (-(2**62), 0, 0)
    for literal in clause:
        variable = variable_of(literal)
        entry = (scores[variable], -rank(memory, variable, rules.ties), variable)
        if _beats(entry, best):
            best, second = entry, best
        elif _beats(entry, second):
            second = entry
    if not second[2] or memory.history[best[2], FLIPPED_AT] != latest_flip(clause, memory):
        return best[2]
    if rules.heuristic == RNOVELTY:
        noise = 2 * noise - (best[0] - second[0] > 1)
    return second[2] if random_unit(memory.rng) < noise else best[2]


@inlined
def _beats(entry: tuple[int, int, int], other: tuple[int, int, int]) -> bool:
    return (entry[0] > other[0]) | ((entry[0] == other[0]) & (entry[1] > other[1]))
