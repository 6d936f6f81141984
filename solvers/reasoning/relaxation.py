"""Refute cardinality constraints by a weighted sum of them that no assignment can reach.

Such weights exist exactly if there is no solution in fractions (Farkas' lemma), which covers every failed matching.
The violations at the point of least squared violation are such weights. Floating point only searches for that point,
by accelerated projected gradient descent; the sum itself is checked in integers.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import span
from satzilla.solvers.native import kernel
from satzilla.solvers.reasoning.cardinality import Constraints

SCALE = 2.0**34  # of a weight, which is at most 2 before scaling: sums over 2^27 literals fit in 64 bits
PATIENCE = 16  # used only for as long as the violation hardly falls, which shows that it will not reach 0
MIN_TREND = 64  # iterations, within which the violation may fall slowly in any case


class _Descent(NamedTuple):
    point: np.ndarray  # by variable, from 0 to 1
    ahead: np.ndarray  # by literal: its value at the point, moved on by the momentum
    weights: np.ndarray  # int64, by literal: its coefficient in the weighted sum
    steps: np.ndarray  # by variable: the step size


def is_infeasible(constraints: Constraints, variables: int, budget: int) -> bool:
    """Whether a refutation turns up in about `budget` visits of literals, or up to PATIENCE times as many."""
    items = constraints.literals.items
    steps = 1 / (SCALE * np.bincount(items >> 1, minlength=variables + 1).clip(min=1))
    codes = 2 * variables + 2
    descent = _Descent(np.full(variables + 1, 0.5), np.full(codes, 0.5), np.zeros(codes, np.int64), steps)
    iterations = budget // (len(items) + codes)
    return _descend(
        constraints, descent, iterations if iterations < MIN_TREND else PATIENCE * iterations, iterations // 2
    )


@kernel
def _descend(constraints: Constraints, descent: _Descent, iterations: int, review: int) -> bool:
    """From iteration `review` on, give up if doubling the iterations brings the violation down to a third."""
    age, earlier_loss = 0, 0.0
    for iteration in range(iterations):
        demand, loss = _add_violated(constraints, descent)
        if loss * len(constraints.literals.items) < 1e-2:  # one pigeon too many leaves about 1
            return False
        if iteration == review:
            if 3 * loss < earlier_loss:
                return False
            review, earlier_loss = 2 * review, loss
        age += 1
        supply, progress = _move(descent, (age - 1) / (age + 2))
        if demand > supply:
            return True
        if progress < 0:  # the momentum has turned uphill (O'Donoghue and Candès' restart)
            age = 0
    return False


@kernel
def _add_violated(constraints: Constraints, descent: _Descent) -> tuple[int, float]:
    """Add up the constraints, weighted by violation per literal. Returns the sum's bound and the squared violation."""
    demand, loss = 0, 0.0
    for index in range(len(constraints.bounds)):
        literals = constraints.literals.items[span(constraints.literals, index)]
        violation = float(constraints.bounds[index])
        for literal in literals:
            violation -= descent.ahead[np.uint32(literal)]
        if violation > 0:
            weight = int(SCALE * violation / len(literals))
            loss += violation * violation / len(literals)
            demand += weight * constraints.bounds[index]
            for literal in literals:
                descent.weights[np.uint32(literal)] += weight
    return demand, loss


@kernel
def _move(descent: _Descent, momentum: float) -> tuple[int, float]:
    """Take a step and clear the sum. Returns the most that the sum can reach, and the move along the gradient."""
    supply, progress = 0, 0.0
    for variable in range(len(descent.point)):
        positive, negative = descent.weights[2 * variable], descent.weights[2 * variable + 1]
        descent.weights[2 * variable] = descent.weights[2 * variable + 1] = 0
        supply += max(positive, negative)
        start = descent.ahead[2 * variable]
        value = min(max(start + (positive - negative) * descent.steps[variable], 0.0), 1.0)
        change = value - descent.point[variable]
        progress += (value - start) * change
        descent.point[variable] = value
        descent.ahead[2 * variable] = value + momentum * change
        descent.ahead[2 * variable + 1] = 1 - descent.ahead[2 * variable]
    return supply, progress
