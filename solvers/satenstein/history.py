"""When and how often each variable was flipped, and the preferences that rest on that."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below
from satzilla.solvers.satenstein.parameters import FEWEST_FLIPS, OLDEST
from satzilla.solvers.satenstein.problem import variable_of

# The columns of `Memory.history`: the step of the last flip or 0, the flips, and Captain Jack's times passed over.
FLIPPED_AT, FLIPS, PASSED = range(3)


class Memory(NamedTuple):
    """What heuristics keep besides scores."""

    history: np.ndarray  # int64, a row for each variable
    vw_weights: np.ndarray  # by variable
    sums: np.ndarray  # scratch, a float for each literal of the longest clause
    rng: np.ndarray

    @classmethod
    def blank(cls, variables: int, longest_clause: int, rng: np.ndarray) -> "Memory":
        return cls(np.zeros((variables + 1, 3), np.int64), np.zeros(variables + 1), np.zeros(longest_clause), rng)


@inlined
def record_flip(memory: Memory, variable: int, step: int, vw_smoothing: float) -> None:
    memory.history[variable, FLIPPED_AT] = step
    memory.history[variable, FLIPS] += 1
    memory.history[variable, PASSED] = 0
    memory.vw_weights[variable] = (1 - vw_smoothing) * (memory.vw_weights[variable] + 1) + vw_smoothing * step


@inlined
def rank(memory: Memory, variable: int, preference: int) -> int:
    """The variable of lowest rank is preferred."""
    if preference == OLDEST:
        return memory.history[variable, FLIPPED_AT]
    if preference == FEWEST_FLIPS:
        return memory.history[variable, FLIPS]
    return random_below(memory.rng, 2**31)


@inlined
def preferred(clause: np.ndarray, memory: Memory, preference: int) -> int:
    """The clause's oldest or least flipped variable, or a random one."""
    chosen, lowest = 0, 2**62
    for literal in clause:
        place = rank(memory, variable_of(literal), preference)
        if place < lowest:
            chosen, lowest = variable_of(literal), place
    return chosen


@inlined
def latest_flip(clause: np.ndarray, memory: Memory) -> int:
    """The step at which a variable of the clause was last flipped, or 1 (which no flip has) if none was."""
    latest = 1
    for literal in clause:
        latest = max(latest, memory.history[variable_of(literal), FLIPPED_AT])
    return latest
