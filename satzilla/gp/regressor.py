"""The estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from satzilla.gp.evidence import JITTER, SMOOTH, Evidence
from satzilla.gp.kernels import Kernel, Pairs, covariance, described
from satzilla.gp.search import boms
from satzilla.solvers.errors import InputError

MOST_EVALUATIONS = 1000
_BATCH = 1000  # rows predicted at once, which bounds the memory


class GaussianProcess(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Regression under the kernel with the best evidence, of so many `evaluations`. Several targets share the kernel.

    The search starts from `kernel`, by default SE. The time is cubic in the rows that are used, so the kernel is
    chosen on a random `search_rows` of them, and predictions rest on a random `max_rows`.
    """

    def __init__(
        self,
        evaluations: int = 50,
        kernel: Kernel | None = None,
        search_rows: int = 200,
        max_rows: int = 2000,
        seed: int = 0,
    ) -> None:
        self.evaluations = evaluations
        self.kernel = kernel
        self.search_rows = search_rows
        self.max_rows = max_rows
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the kernel and its hyperparameters. A row of weight w counts as the mean of w measurements."""
        if not 1 <= self.evaluations <= MOST_EVALUATIONS or min(self.search_rows, self.max_rows) < 1:
            raise InputError(f"expected 1 to {MOST_EVALUATIONS} evaluations, and at least one row in each sample")
        points, targets, weights = _checked(X, y, sample_weight)
        rng = np.random.default_rng(self.seed)
        self.n_features_in_ = points.shape[1]
        self.means_, self.deviations_ = points.mean(axis=0), _deviations(points)
        self._scale = _deviations(targets)
        rows, standard = self._sample(len(points), self.search_rows), (targets - targets.mean(axis=0)) / self._scale
        evidence = Evidence(self._standard(points[rows]), standard[rows], weights[rows], rng)
        start = evidence.fit(self.kernel or SMOOTH, evidence.learn_relevance())
        self.fits_ = boms(evidence, start, self.evaluations, rng)
        self.kernel_, logs, self.evidence_ = max(self.fits_, key=lambda fit: fit.evidence)
        self.relevance_, self.logs_, self._noise = evidence.relevance, logs[:-1], np.exp(logs[-1])
        return self.condition(X, y, sample_weight)

    def condition(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Predict from these rows from now on, under the same kernel. That is far cheaper than `fit`."""
        points, targets, weights = _checked(X, y, sample_weight)
        standard = self._standard(points)
        if targets.shape[1] != len(self._scale):
            raise InputError(f"expected {len(self._scale)} target columns, as in training, not {targets.shape[1]}")
        self._all, self._rows = standard, self._sample(len(points), self.max_rows)
        self.points_ = self._all[self._rows]
        matrix = np.vstack([self._covariance(batch, self.points_) for batch in _batches(self.points_)])
        jitter, failed = JITTER, True
        while failed:  # rounding can outweigh a tiny noise
            factor, failed = lapack.dpotrf(matrix + np.diag(self._noise / weights[self._rows] + jitter), lower=True)
            jitter *= 100
        self._whitener = lapack.dtrtri(factor, lower=True)[0]
        return self.retarget(targets.reshape(np.shape(y)))

    def retarget(self, y: np.ndarray) -> Self:
        """As `condition`, with the same rows and weights."""
        self.intercept_ = y.mean(axis=0)
        self._targets = y
        self.coefficients_ = self._whitener.T @ (self._whitener @ (y[self._rows] - self.intercept_))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """The posterior mean, and if asked its standard deviation, which leaves out the noise of a measurement."""
        means, variances = [], []
        for batch in _batches(self._standard(_table(X))):
            similar = self._covariance(batch, self.points_)
            means.append(similar @ self.coefficients_ + self.intercept_)
            if return_std:
                variances.append(self._covariance(batch) - ((similar @ self._whitener.T) ** 2).sum(axis=1))
        mean = np.concatenate(means)
        if not return_std:
            return mean
        return mean, np.outer(np.sqrt(np.concatenate(variances).clip(JITTER**2)), self._scale).reshape(mean.shape)

    def left_out(self) -> np.ndarray:
        """Each training row's prediction from the other rows, under the same kernel and mean."""
        predictions, unused = np.empty(self._targets.shape), np.delete(np.arange(len(self._all)), self._rows)
        errors = (self.coefficients_.T / (self._whitener**2).sum(axis=0)).T
        predictions[self._rows] = self._targets[self._rows] - errors
        if len(unused):
            predictions[unused] = self.predict(self._all[unused] * self.deviations_ + self.means_)
        return predictions

    @property
    def structure_(self) -> str:
        """The chosen kernel in words, as in `SE + LIN*PER`."""
        return described(self.kernel_)

    def _sample(self, rows: int, most: int) -> np.ndarray:
        return np.sort(np.random.default_rng([self.seed, 1]).permutation(rows)[:most])

    def _standard(self, points: np.ndarray) -> np.ndarray:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError("call `fit` first")
        if points.shape[1] != self.n_features_in_:
            raise InputError(f"expected {self.n_features_in_} columns, as in training, not {points.shape[1]}")
        return (points - self.means_) / self.deviations_

    def _covariance(self, points: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
        return covariance(self.kernel_, self.logs_, Pairs(self.relevance_, points, others))


def _table(values: ArrayLike) -> np.ndarray:
    table = np.asarray(values, float)
    if table.ndim != 2 or not table.size:
        raise InputError(f"expected a table with at least one row and one column, not the shape {table.shape}")
    if not np.abs(table).max() < 1e150:
        raise InputError("expected numbers below 1e150 in size, and none missing")
    return table


def _checked(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, targets = _table(X), _table(np.asarray(y)[:, None] if np.ndim(y) == 1 else y)
    weights = np.ones(len(points)) if sample_weight is None else np.asarray(sample_weight, float)
    if len(targets) != len(points) or weights.shape != (len(points),) or not (weights > 0).all():
        raise InputError(f"expected a target and a positive weight for each of the {len(points)} rows")
    return points, targets, weights


def _deviations(table: np.ndarray) -> np.ndarray:
    """1 for a column that is constant but for rounding."""
    deviations = table.std(axis=0)
    return np.where(deviations > 1e-12 * np.abs(table).max(axis=0), deviations, 1)


def _batches(points: np.ndarray) -> list[np.ndarray]:
    return [points[start : start + _BATCH] for start in range(0, len(points), _BATCH)]
