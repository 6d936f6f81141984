"""Gaussian-process hardness models."""

import numpy as np

from satzilla.gp.kernels import ALL, NAMES, Base, Kernel, Pairs, covariance, priors
from satzilla.policy.linear import Scaling
from satzilla.policy.model import Model, require, require_indices, require_numbers

MOST_FACTORS = 64  # in a file's kernel
LARGEST_LOG = 30  # of a hyperparameter


class GaussianMeans(Model):
    """The posterior mean of each solver's log cost, under one kernel for all."""

    UNIT = "predicted log seconds"

    scaling: Scaling
    means: np.ndarray  # of the scaled features, which are standardised once more as their clipping has narrowed them
    deviations: np.ndarray
    relevance: np.ndarray  # of each feature, in the base kernels that read them all
    factors: np.ndarray  # for each base kernel: its term, its kind, and its feature or -1 for all
    logs: np.ndarray  # of the hyperparameters
    points: np.ndarray  # the examples
    coefficients: np.ndarray  # by example and solver
    offsets: np.ndarray  # by solver

    def predict(self, values: np.ndarray) -> np.ndarray:
        pairs = Pairs(self.relevance, (self.scaling.apply(values) - self.means) / self.deviations, self.points)
        return covariance(self._kernel(), self.logs, pairs) @ self.coefficients + self.offsets

    def check(self, features: int, solvers: int) -> None:
        self.scaling.check(features)
        Scaling(self.means, self.deviations).check(features)
        require_numbers(self.relevance, features)
        count, examples = len(self.factors), len(self.points)
        require(0 < count <= MOST_FACTORS and self.factors.shape == (count, 3), "kernel")
        require_indices(self.factors[:, 0], count, count)
        require_indices(self.factors[:, 1], len(NAMES), count)
        require_indices(self.factors[:, 2] - ALL, features - ALL, count)
        require_numbers(self.logs, len(priors(self._kernel())))
        require(np.abs(self.logs).max() <= LARGEST_LOG, "hyperparameter")
        require_numbers(self.points, examples, features)
        require_numbers(self.coefficients, examples, solvers)
        require_numbers(self.offsets, solvers)

    def _kernel(self) -> Kernel:
        terms: dict[int, list[Base]] = {}
        for term, kind, column in self.factors.tolist():
            terms.setdefault(term, []).append(Base(kind, column))
        return tuple(map(tuple, terms.values()))
