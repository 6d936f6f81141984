"""Survey propagation in its expectation-maximisation form, EMSP-G (Hsu, Muise, Beck and McIlraith, 2008)."""

import numpy as np

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable
from satzilla.features.summaries import quantiles, stats
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

STEPS = 20_000_000  # a sweep takes a step for each literal
LEAST_SWEEPS, MOST_SWEEPS = 3, 101
CONVERGED = 0.001
NO_WEIGHT = 1e-7


def measure(formula: Reduced, seed: int) -> Measured:
    literals = len(formula.clauses.items)
    weights, products, later = np.zeros(2 * formula.variables + 2), np.empty(len(formula.lengths)), np.empty(literals)
    for _ in range(min(max(affordable(formula, STEPS) // literals, LEAST_SWEEPS), MOST_SWEEPS)):
        if _sweep(formula.occurrences, weights, products, later) <= CONVERGED:
            break
    true, false = weights[2::2], weights[3::2]
    low, high = np.minimum(true, false), np.maximum(true, false)
    bias = np.where(low < NO_WEIGHT, 1.0, 1 - low / np.maximum(high, NO_WEIGHT))
    free = 1 - true - false
    return Measured([*stats(bias), *quantiles(bias), *stats(free), *quantiles(free)])


@kernel
def _sweep(occurrences: Rows, weights: np.ndarray, products: np.ndarray, later: np.ndarray) -> float:
    """Update the weights (by literal) in place, and return the largest change of a variable.

    How much a clause needs a variable is a product over its other variables. That is split into the later ones, whose
    weights are still old, and the earlier ones, so that a sweep is linear however long the clauses are.
    """
    for clause in range(len(products)):
        products[clause] = 1.0
    for literal in range(len(weights) - 1, 1, -1):
        for at in range(occurrences.starts[literal], occurrences.starts[literal + 1]):
            later[at] = products[occurrences.items[at]]
            products[occurrences.items[at]] = later[at] * weights[literal ^ 1]
    for clause in range(len(products)):
        products[clause] = 1.0
    change = 0.0
    for positive in range(2, len(weights), 2):
        negative = positive + 1
        p, b = _unneeded(occurrences, positive, products, later)
        q, a = _unneeded(occurrences, negative, products, later)
        true = q * a + p * (1 - b) if p else 0.0
        false = p * b + q * (1 - a) if q else 0.0
        total = true + false + (p + q) * a * b
        true, false = true / total, false / total
        change = max(change, abs(true - weights[positive]) + abs(false - weights[negative]))
        weights[positive], weights[negative] = true, false
        for literal in (positive, negative):
            for clause in occurrences.items[span(occurrences, literal)]:
                products[clause] *= weights[literal ^ 1]
    return change


@inlined
def _unneeded(occurrences: Rows, literal: int, earlier: np.ndarray, later: np.ndarray) -> tuple[int, float]:
    """How many clauses hold the literal, and the probability that none of them needs it."""
    first, end = occurrences.starts[literal], occurrences.starts[literal + 1]
    probability = 1.0
    for at in range(first, end):
        probability *= 1 - earlier[occurrences.items[at]] * later[at]
    return end - first, probability
