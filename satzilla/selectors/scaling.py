"""Fitting the scaling that linear and distance-based models share."""

import numpy as np

from satzilla.policy.linear import Scaling


def fit_scaling(values: np.ndarray) -> Scaling:
    tamed = np.ma.masked_invalid(np.arcsinh(values))
    deviations = tamed.std(axis=0).filled(0)
    return Scaling(tamed.mean(axis=0).filled(0), np.where(deviations > 1e-12, deviations, 1))
