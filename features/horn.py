"""Proximity to a Horn formula: one in which no clause has two positive literals."""

import numpy as np

from satzilla.features.reduction import Measured, Reduced, both_signs
from satzilla.features.summaries import integer_stats
from satzilla.solvers.clauses import Rows
from satzilla.solvers.native import kernel


def measure(formula: Reduced, seed: int) -> Measured:
    is_horn = formula.positives <= 1
    counts = np.empty(formula.variables + 1, np.int64)
    _count_horn_clauses(formula.occurrences, is_horn, counts)
    return Measured([*integer_stats(counts[1:], len(is_horn)), np.count_nonzero(is_horn) / len(is_horn)])


@kernel
def _count_horn_clauses(occurrences: Rows, is_horn: np.ndarray, counts: np.ndarray) -> None:
    for variable in range(len(counts)):
        count = 0
        for clause in occurrences.items[both_signs(occurrences, variable)]:
            count += is_horn[clause]
        counts[variable] = count
