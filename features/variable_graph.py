"""Degrees in the graph that joins two variables if some clause holds both."""

import numpy as np

from satzilla.features.reduction import Measured, Reduced, both_signs
from satzilla.features.sampling import spread
from satzilla.features.summaries import stats
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import kernel

# A step reads one literal. All variables take the sum of the squared clause lengths; past the budget, a sample does.
STEPS, STEPS_PER_LITERAL, MOST_STEPS = 4_000_000, 12, 30_000_000
LEAST_SAMPLE = 4


def measure(formula: Reduced, seed: int) -> Measured:
    count = formula.variables
    budget = min(STEPS + STEPS_PER_LITERAL * len(formula.clauses.items), MOST_STEPS)
    wanted = max(count * budget // int(np.square(formula.lengths, dtype=np.int64).sum()), LEAST_SAMPLE)
    chosen = 1 + (np.arange(count) if wanted >= count else np.sort(spread(count, wanted, seed)))
    degrees = np.empty(len(chosen))
    _count_neighbours(formula.clauses, formula.occurrences, chosen, np.zeros(count + 1, np.int32), degrees)
    return Measured(stats(degrees, len(formula.lengths)))


@kernel
def _count_neighbours(
    clauses: Rows, occurrences: Rows, chosen: np.ndarray, seen_from: np.ndarray, degrees: np.ndarray
) -> None:
    for index, variable in enumerate(chosen):
        degree = -1  # the variable meets itself
        for clause in occurrences.items[both_signs(occurrences, variable)]:
            for literal in clauses.items[span(clauses, clause)]:
                degree += seen_from[literal >> 1] != variable
                seen_from[literal >> 1] = variable
        degrees[index] = degree
