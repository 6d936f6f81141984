"""SPO (Bartz-Beielstein, Lasarczyk and Preuss, 2005), with the log model and the races of SPO+."""

import numpy as np
from scipy.special import ndtr

from satzilla.gp.kernels import LIN, SE, Base, kernel_of
from satzilla.gp.regressor import GaussianProcess
from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.guided import guided
from satzilla.hydra.study import Study


def spo(study: Study) -> Lane[None]:
    smooth_and_quadratic = kernel_of([[Base(SE)], [Base(LIN), Base(LIN)]])
    return guided(study, GaussianProcess(1, smooth_and_quadratic), squared_improvement)


def squared_improvement(mean: np.ndarray, deviation: np.ndarray, best: float) -> np.ndarray:
    """Its expectation."""
    u = (best - mean) / deviation
    return deviation**2 * ((u**2 + 1) * ndtr(u) + u * np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi))
