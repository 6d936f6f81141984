"""probSAT (Balint and Schöning, 2012): draw a variable of the clause, with a chance that falls with its break."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.satenstein.rules import Rules

_UNIT_BITS = 24


@inlined
def probsat_pick(
    literals: np.ndarray, start: int, size: int, breaks: np.ndarray, rules: Rules, sums: np.ndarray, bits: np.uint64
) -> int:
    """The literal to make true, of the `size` from `start` on. Uses the lowest of the random `bits`."""
    fraction = np.int64(bits) & (2**_UNIT_BITS - 1)
    if size == 3:  # without a loop or floats, as a whole flip on 3-SAT takes only some 150 cycles
        first = _chance(rules.whole_chances, breaks, literals[np.uint64(start)])
        second = first + _chance(rules.whole_chances, breaks, literals[np.uint64(start + 1)])
        third = second + _chance(rules.whole_chances, breaks, literals[np.uint64(start + 2)])
        drawn = third * fraction >> _UNIT_BITS
        return literals[np.uint64(start + (first <= drawn) + (second <= drawn))]
    total = 0.0
    for index in range(size):
        total += _chance(rules.chances, breaks, literals[np.uint64(start + index)])
        sums[index] = total
    return literals[np.uint64(start) + roulette(sums, size, (fraction + 0.5) * 2.0**-_UNIT_BITS)]


@inlined
def _chance(chances: np.ndarray, breaks: np.ndarray, literal: int) -> float:
    return chances[min(np.uint64(breaks[literal >> 1]), np.uint64(len(chances) - 1))]


@inlined
def roulette(sums: np.ndarray, count: int, unit: float) -> np.uint64:
    """An index below `count`, drawn in proportion to the terms whose running sums are given."""
    drawn = unit * sums[count - 1]
    index = 0
    for other in range(count - 1):
        index += sums[other] < drawn
    return np.uint64(index)
