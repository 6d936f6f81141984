"""The linear relaxation: maximise the true literals over 0 <= x <= 1, with each clause's literals summing to 1 or more.

A simplex solver takes seconds on large formulas and has no usable point before it ends. This is the proximal point
method, each step of which is one sweep of Hildreth's dual coordinate ascent: it can stop after any number of steps.
"""

from typing import NamedTuple

import numpy as np

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable
from satzilla.features.summaries import stats
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

STEPS = 30_000_000  # a sweep takes a step for each literal
LEAST_SWEEPS, MOST_SWEEPS = 8, 10_000
# Long proximal steps find the optimal face, and short ones settle the prices: they shrink about e^DECAY-fold.
FIRST_REACH, DECAY = 2.0, 5.3
CONVERGED = 1e-12
INTEGRAL = 1e-6


class _Iterate(NamedTuple):
    """Values are x - 1/2, so that a literal's value is its variable's, or the negative of that."""

    point: np.ndarray  # by variable: where the last sweep ended
    target: np.ndarray  # by variable: where the objective and the prices pull it, before it is clipped to its bounds
    mobility: np.ndarray  # by variable: 1 / its degree
    prices: np.ndarray  # by clause


def measure(formula: Reduced, seed: int) -> Measured:
    counts = formula.occurrences.sizes
    gains, mobility = counts[::2] - counts[1::2], 1 / np.maximum(counts[::2] + counts[1::2], 1)
    iterate = _Iterate(np.zeros(len(gains)), FIRST_REACH * gains * mobility, mobility, np.zeros(len(formula.lengths)))
    sweeps = min(max(affordable(formula, STEPS) // len(formula.clauses.items), LEAST_SWEEPS), MOST_SWEEPS)
    # The Lagrangian: its error is the product of the errors in the point and in the prices.
    optimum = _solve(formula.clauses, iterate, sweeps) + (gains * (iterate.point + 0.5)).sum()
    slack = 0.5 - np.abs(iterate.point[1:])
    slack[slack < INTEGRAL] = 0
    return Measured([optimum / len(formula.lengths), *stats(slack), np.count_nonzero(slack == 0) / len(slack)])


@kernel
def _solve(clauses: Rows, iterate: _Iterate, sweeps: int) -> float:
    """Returns the sum over the clauses of price times surplus, which is 0 at an optimum."""
    point, target, mobility, prices = iterate
    reach, shrink = FIRST_REACH, sweeps / (sweeps + DECAY)
    for _ in range(sweeps):
        change = 0.0
        for clause in range(len(prices)):
            literals = clauses.items[span(clauses, clause)]
            surplus = _surplus(literals, target)
            if surplus < 0 or prices[clause] > 0:
                response = 0.0
                for literal in literals:
                    response += reach * mobility[literal >> 1]
                rise = max(-prices[clause], -surplus / response)
                prices[clause] += rise
                change = max(change, abs(rise * response))
                for literal in literals:
                    target[literal >> 1] += _sign(literal) * rise * reach * mobility[literal >> 1]
        for variable in range(len(point)):
            value = _clipped(target[variable])
            change = max(change, abs(value - point[variable]))
            target[variable] = value + (target[variable] - point[variable]) * shrink
            point[variable] = value
        reach *= shrink
        if change < CONVERGED:
            break
    total = 0.0
    for clause in range(len(prices)):
        total += prices[clause] * _surplus(clauses.items[span(clauses, clause)], point)
    return total


@inlined
def _surplus(literals: np.ndarray, values: np.ndarray) -> float:
    total = len(literals) / 2 - 1
    for literal in literals:
        total += _sign(literal) * _clipped(values[literal >> 1])
    return total


@inlined
def _sign(literal: int) -> int:
    return 1 - 2 * (literal & 1)


@inlined
def _clipped(value: float) -> float:
    return min(max(value, -0.5), 0.5)
