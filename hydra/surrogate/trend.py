"""Each parameter's effect by itself, as a Bayesian ridge regression.

A tree learns of a parameter only in the branches that split on it, while this learns of all from every run. So the
forest is fitted to what the trend leaves over: interactions, thresholds and the instances' part.
"""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

RIDGE = 3.0  # the prior of no effect counts like so many runs
MOST_TERMS = 400  # the rest are screened out, since the fit is cubic in them


class Trend:
    """A parabola for each numeric parameter, and a constant for each category."""

    def __init__(
        self, inputs: np.ndarray, categories: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None:
        """`targets` has a row for each tree, and each tree gets its own draw from the posterior."""
        self._numeric = np.flatnonzero(categories == 0)
        self._columns = np.repeat(np.arange(len(categories)), categories)
        self._values = np.concatenate([np.arange(count, dtype=np.float32) for count in categories])
        terms, centred = self._terms(inputs), (targets - targets.mean()).T
        self._means = terms.mean(axis=0)
        terms -= self._means
        kept = np.argsort(-np.abs(centred.mean(axis=1).astype(np.float32) @ terms), kind="stable")[:MOST_TERMS]
        used = terms[:, kept].astype(float)
        factor = cholesky(used.T @ used + RIDGE * np.eye(len(kept)))
        weights = cho_solve((factor, False), used.T @ centred)
        noise = (centred - used @ weights).std()
        self._weights = np.zeros((terms.shape[1], len(targets)), np.float32)
        self._weights[kept] = weights + noise * solve_triangular(factor, rng.standard_normal(weights.shape))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """For each tree and row."""
        return ((self._terms(inputs) - self._means) @ self._weights).T

    def _terms(self, inputs: np.ndarray) -> np.ndarray:
        inputs = np.asarray(inputs, np.float32)
        numbers = 2 * inputs[:, self._numeric] - 1
        return np.hstack([numbers, numbers**2, np.floor(inputs[:, self._columns]) == self._values])
