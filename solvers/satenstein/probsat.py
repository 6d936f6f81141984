"""probSAT (Balint and Schöning, 2012): draw a variable of the clause, with a chance that falls with its break."""

import numpy as np

from satzilla.solvers.native import inlined


@inlined
def probsat_pick(clause: np.ndarray, breaks: np.ndarray, chances: np.ndarray, sums: np.ndarray, unit: float) -> int:
    """The literal to make true, given a random `unit` from [0, 1)."""
    last = np.uint64(len(chances) - 1)
    if len(clause) == 3:  # in registers and without a loop, as a flip on 3-SAT is only some 150 cycles
        first = chances[min(np.uint64(breaks[clause[0] >> 1]), last)]
        second = first + chances[min(np.uint64(breaks[clause[1] >> 1]), last)]
        drawn = unit * (second + chances[min(np.uint64(breaks[clause[2] >> 1]), last)])
        return clause[(first < drawn) + (second < drawn)]
    total = 0.0
    for index in range(len(clause)):
        total += chances[min(np.uint64(breaks[clause[index] >> 1]), last)]
        sums[index] = total
    return clause[roulette(sums, len(clause), unit)]


@inlined
def roulette(sums: np.ndarray, count: int, unit: float) -> np.uint64:
    """An index below `count`, drawn in proportion to the terms whose running sums are given."""
    drawn = unit * sums[count - 1]
    index = 0
    for other in range(count - 1):
        index += sums[other] < drawn
    return np.uint64(index)
