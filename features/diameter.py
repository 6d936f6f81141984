"""How many levels a breadth-first search of the variable graph reaches, from each variable."""

import numpy as np

from satzilla.features.reduction import Measured, Reduced, both_signs
from satzilla.features.sampling import affordable, spread
from satzilla.features.summaries import integer_stats
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import kernel

STEPS = 8_000_000  # a search takes a step for each literal; if not all fit, a sample of them is made
LEAST_SEARCHES = 2


def measure(formula: Reduced, seed: int) -> Measured:
    count = formula.variables
    starts = 1 + spread(count, max(affordable(formula, STEPS) // len(formula.clauses.items), LEAST_SEARCHES), seed)
    levels, queue = np.empty(len(starts), np.int64), np.empty(count + 1, np.int32)
    reached, crossed = np.zeros(count + 1, np.int32), np.zeros(len(formula.lengths), np.int32)
    _search(formula.clauses, formula.occurrences, starts, reached, crossed, queue, levels)
    return Measured(integer_stats(levels))


@kernel
def _search(
    clauses: Rows,
    occurrences: Rows,
    starts: np.ndarray,
    reached: np.ndarray,
    crossed: np.ndarray,
    queue: np.ndarray,
    levels: np.ndarray,
) -> None:
    """`reached` (by variable) and `crossed` (by clause) hold the start of the last search that came by."""
    for index, start in enumerate(starts):
        queue[0] = reached[start] = start
        head, tail, depth = 0, 1, 0
        while head < tail:
            level = queue[head:tail]
            head, depth = tail, depth + 1
            for variable in level:
                if tail == len(queue) - 1:  # every variable is found
                    break
                for clause in occurrences.items[both_signs(occurrences, variable)]:
                    if crossed[clause] != start:
                        crossed[clause] = start
                        for literal in clauses.items[span(clauses, clause)]:
                            queue[tail] = literal >> 1
                            tail += reached[literal >> 1] != start
                            reached[literal >> 1] = start
        levels[index] = depth
