"""Learning from runs that were stopped before they finished."""

from collections.abc import Callable

import numpy as np
from scipy.special import erfcx

from satzilla.selectors.training import Training


def log_costs(training: Training) -> tuple[np.ndarray, np.ndarray, float]:
    """What hardness models predict, where that is only a lower bound, and the most that it can be.

    A run that can never finish is no bound: it stands at the penalty. Qualities are taken as they are.
    """
    cutoff = training.scenario.cutoff
    if cutoff is None:
        return training.costs, np.zeros(training.costs.shape, bool), np.inf
    censored = ~training.solved & (training.hazards > 0)
    return np.log(np.where(training.solved | censored, training.known, 10 * cutoff)), censored, np.log(10 * cutoff)


def imputed(
    refit: Callable[[np.ndarray], np.ndarray], bounds: np.ndarray, censored: np.ndarray, most: float, rounds: int
) -> np.ndarray:
    """Schmee and Hahn (1979): replace censored targets by their mean given the model and the bound, and repeat.

    `refit` fits a model to targets and returns its predictions of them.
    """
    targets = bounds
    for _ in range(rounds if censored.any() else 0):
        mean = refit(targets)
        deviation = max(float(np.sqrt(np.mean((targets - mean) ** 2))), 0.1)
        # The normal hazard φ(a) / (1 - Φ(a)), in a form that does not overflow.
        hazard = np.sqrt(2 / np.pi) / erfcx((bounds - mean) / deviation / np.sqrt(2))
        previous, targets = targets, np.where(censored, np.minimum(mean + deviation * hazard, most), bounds)
        if np.abs(targets - previous).max() < 0.01:
            break
    return targets
