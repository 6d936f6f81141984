"""Summaries of many short runs of a local search, for the groups `saps` and `gsat`."""

from typing import Literal

import numpy as np

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.satenstein.probes import probe

STEPS, STEPS_PER_LITERAL = 8_000_000, 6


def measure_runs(formula: Reduced, algorithm: Literal["saps", "gsat"], stall: int, seed: int) -> Measured:
    """A run ends once it has gone `stall` flips without a new best cost."""
    budget = affordable(formula, STEPS, STEPS_PER_LITERAL)
    runs = probe(formula.clauses, formula.variables, algorithm, stall=stall, work=budget, seed=seed)
    gain = runs.start_cost - runs.best_cost
    # On a very large formula the budget may end a run before its first local minimum.
    minimum_cost, steps = np.where(runs.minimum_step.all(), [runs.minimum_cost, np.sort(runs.minimum_step)], np.nan)
    values = [
        *_mean_and_variation(runs.best_cost),
        *_mean_and_variation(steps),
        (steps[(len(steps) - 1) // 2] + steps[len(steps) // 2]) / 2,
        *(steps[int(share * (len(steps) - 1))] for share in (0.1, 0.9)),
        *_mean_and_variation(gain / np.maximum(runs.best_step - 1, 1)),
        *_mean_and_variation((runs.start_cost - minimum_cost) / np.maximum(gain, 1)),
    ]
    return Measured(values, None if runs.model is None else Answer(Outcome.SAT, runs.model))


def _mean_and_variation(values: np.ndarray) -> tuple[float, float]:
    """Unlike the other groups' coefficient of variation, this one has the sample standard deviation."""
    mean = values.mean()
    return mean, values.std(ddof=int(len(values) > 1)) / mean if mean else 0.0
