"""SAPS at a local minimum (Hutter, Tompkins and Hoos, 2002), with the smoothing of its UBCSAT implementation."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.satenstein.problem import Problem
from satzilla.solvers.satenstein.rules import FINE_UNIT, Rules
from satzilla.solvers.satenstein.scores import FALSE_COUNT, WORK, Scores
from satzilla.solvers.satenstein.weights import add_weight

_CEILING = 1000  # once a false clause is heavier, all weights are divided by this


@inlined
def scale_weights(problem: Problem, state: Scores, rules: Rules, smooth: bool) -> None:
    """Multiply the weights of the false clauses, after adding a share of the mean weight to all if `smooth`."""
    clause_count, false_count = len(problem.clause_starts) - 1, state.counters[FALSE_COUNT]
    added = heaviest = 0
    if smooth:
        for clause in range(clause_count):
            added += state.weights[clause]
        added = int((1 - rules.saps_rho) * added / clause_count)
    for place in range(false_count):
        heaviest = max(heaviest, state.weights[state.false[place]] + added)
    factor = 1 / _CEILING if heaviest > _CEILING * FINE_UNIT else 1.0
    if smooth or factor < 1:
        state.counters[WORK] += clause_count
        for clause in range(clause_count):
            change = int((state.weights[clause] + added) * factor) - state.weights[clause]
            add_weight(problem, state, clause, change, rules.threshold, 0)
    for place in range(false_count):
        index = state.false[place]
        change = int(state.weights[index] * (rules.saps_alpha - 1)) + 1  # rounded up, so that even 0 grows
        add_weight(problem, state, index, change, rules.threshold, 0)
        state.counters[WORK] += np.int64(problem.clause_starts[index + 1] - problem.clause_starts[index])
