"""The size of the DPLL search tree, estimated from random descents (Lobjois and Lemaître, 1998)."""

import math

import numpy as np

from satzilla.features.descent import REMOVED, STEPS, Descent, answer_of, back_to, decide, descent, is_active
from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable
from satzilla.solvers.native import kernel
from satzilla.solvers.native.rng import random_below, seeded

MOST_PROBES = 30_000
BUDGET = 4_000_000  # steps after which no further probe starts


def measure(formula: Reduced, seed: int) -> Measured:
    state, count = descent(formula), formula.variables
    depths = np.empty(MOST_PROBES, np.int64)
    depths = depths[
        : _probe(state, np.arange(1, count + 1, dtype=np.int32), affordable(formula, BUDGET), seeded(seed), depths)
    ]
    deepest = depths.max()
    log_nodes = deepest + math.log2(np.ldexp(1.0, depths - deepest).mean())
    return Measured([depths.mean() / count, log_nodes / count], answer_of(state))


@kernel
def _probe(state: Descent, order: np.ndarray, budget: int, rng: np.ndarray, depths: np.ndarray) -> int:
    """Returns the number of probes. If the last one satisfied the formula, its assignment stays."""
    for probe in range(len(depths)):
        back_to(state, np.int64(0), np.int64(0))
        drawn, consistent = 0, True
        while consistent and state.counters[REMOVED] < len(order):
            pick = drawn + random_below(rng, len(order) - drawn)  # a shuffle, made only as far as it is needed
            variable = order[pick]
            order[pick], order[drawn] = order[drawn], variable
            drawn += 1
            if is_active(state, variable):
                consistent = decide(state, 2 * variable + random_below(rng, 2))
        depths[probe] = state.counters[REMOVED]
        if consistent or state.counters[STEPS] > budget:
            return probe + 1
    return len(depths)
