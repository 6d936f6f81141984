"""How much it constrains the formula to make a literal true (Mijnders, de Wilde and Heule's recursive weights).

A literal weighs the sum, over the clauses that it shortens, of how likely the rest of each is to be false. The chance
that a literal is false is taken to be proportional to its own weight, of the round before.
"""

from typing import Any, NamedTuple

import numpy as np

from satzilla.solvers.lookahead.frames import Frames, clause_at
from satzilla.solvers.native import inlined, kernel


class Weights(NamedTuple):
    """The arrays are float32 and indexed by literal."""

    falseness: np.ndarray  # for each level: the chance of being false, scaled to a mean of 1
    total: np.ndarray  # the weight of making the literal false
    beyond_binary: np.ndarray  # the part of that which comes from longer clauses
    rounds: int
    binary: float  # how much a binary clause counts, against a ternary one
    decay: float  # how much a longer clause counts, against one with a literal less
    cap: float  # on falseness
    floor: float  # added to falseness


@kernel
def weigh(frames: Frames, level: int, weights: Weights) -> None:
    """Weigh the literals of this level's clauses, starting from the estimates of the level below."""
    total, estimate = weights.total, weights.falseness[level]
    for round_ in range(weights.rounds):
        falseness = weights.falseness[level if round_ else level - 1]
        for literal in range(len(total)):
            total[literal] = 0
        _add(frames, level, 7, falseness, weights.decay**4, total)
        _add(frames, level, 6, falseness, weights.decay**3, total)
        _add(frames, level, 5, falseness, weights.decay**2, total)
        _add(frames, level, 4, falseness, weights.decay, total)
        _add(frames, level, 3, falseness, 1.0, total)
        for literal in range(len(total)):
            weights.beyond_binary[literal] = total[literal] / falseness[literal]
        _add(frames, level, 2, falseness, weights.binary, total)
        weight_sum: Any
        weight_sum = occurring = 0
        for literal in range(len(total)):
            total[literal] /= falseness[literal]  # `_add` counts the literal itself among the rest
            weight_sum += np.int32(256 * min(total[literal], np.float32(1e6)))  # integers add up in parallel
            occurring += total[literal] > 0
        scale = np.float32(256 * occurring / (weight_sum + 1))
        for variable in range(len(total) // 2):
            for sign in range(2):
                scaled = total[2 * variable + 1 - sign] * scale
                estimate[2 * variable + sign] = min(scaled + np.float32(weights.floor), np.float32(weights.cap))


@inlined
def _add(frames: Frames, level: int, size: int, falseness: np.ndarray, factor: float, total: np.ndarray) -> None:
    start, stop = frames.ends[level - 1, size], frames.ends[level, size]
    following = clause_at(frames.literals, start)
    while start < stop:
        start += size
        clause, following = following, clause_at(frames.literals, start)
        product = np.float32(factor)
        for place in range(size):
            product *= falseness[clause[place]]
        for place in range(size):
            total[clause[place]] += product
