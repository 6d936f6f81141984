"""How well a kernel explains a data set: its best hyperparameters, and the Laplace approximation around them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import Bounds, minimize
from scipy.special import ndtri

from satzilla.gp.kernels import ALL, PER, PRIORS, SE, VARIANCE_PRIOR, Base, Kernel, Pairs, Term, covariance, priors

NOISE_PRIOR = (-3.0, 2.5)  # of the log variance
JITTER = 1e-8  # variance that every row gets, so that a matrix stays positive definite
REACH = 6.0  # prior deviations within which a hyperparameter stays
DRAWS = 8  # starting values that are compared before the best is optimised
ITERATIONS = 40
TOLERANCE = 1e-4  # the optimiser stops at a relative gain below this
RELEVANCE_DEVIATION = 1.5  # of the prior on each column's log weight
SMOOTH: Kernel = ((Base(SE, ALL),),)
_IMPOSSIBLE = 1e12  # the loss where rounding leaves a matrix indefinite

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


class Fit(NamedTuple):
    kernel: Kernel
    logs: np.ndarray  # of the kernel's hyperparameters, and last of the noise variance
    evidence: float  # log p(targets | points, kernel)


class Triangle(Pairs):
    """Each unordered pair of the points once, row by row: half the work of the symmetric matrix."""

    def __init__(self, relevance: np.ndarray, points: np.ndarray) -> None:
        super().__init__(relevance, points, points)
        self.mask = np.tri(len(points), dtype=bool)
        self.diagonal = np.cumsum(np.arange(1, len(points) + 1)) - 1

    def _measure(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        products, squares = super()._measure(column)
        return products[self.mask], squares[self.mask]

    def matrix(self, entries: np.ndarray) -> np.ndarray:
        """Zero above the diagonal."""
        lower = np.zeros(self.mask.shape)
        lower[self.mask] = entries
        return lower

    def symmetric(self, entries: np.ndarray) -> np.ndarray:
        lower = self.matrix(entries)
        return np.where(self.mask, lower, lower.T)


def inverted(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The lower triangle of a covariance's inverse, and its log determinant. Only the lower triangle is read."""
    factor, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    return lapack.dpotri(factor, overwrite_c=True)[0].T, log_determinant


class Evidence:
    """The columns of `targets` are independent draws from one process. A row's noise is divided by its weight."""

    def __init__(self, points: np.ndarray, targets: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> None:
        self.points, self._targets, self._weights, self._rng = points, targets, weights, rng
        self._weigh_columns(np.full(points.shape[1], points.shape[1] ** -0.5))

    def learn_relevance(self) -> Fit:
        """Weigh the columns as an SE kernel with a length for each would, and give that kernel."""
        width = self.points.shape[1]
        prior = [*[(-0.5 * np.log(width) - 0.3, RELEVANCE_DEVIATION)] * width, VARIANCE_PRIOR, NOISE_PRIOR]

        def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
            self._weigh_columns(np.exp(logs[:width]))
            slopes: list[np.ndarray] = []
            value, pulls, _ = self._loss(SMOOTH, np.array([logs[-2], 0, logs[-1]]), slopes)
            by_pair, scaled = self._pairs.symmetric(pulls * slopes[0]), self.points * self.relevance
            by_column = (scaled * (by_pair @ scaled)).sum(axis=0) - by_pair.sum(axis=0) @ scaled**2
            return value, np.append(by_column, [pulls @ slopes[0], pulls @ slopes[-1]])

        logs, _ = _most_probable(loss, np.array(prior), np.array(prior)[:, 0], np.ones(len(prior)))
        norm = np.linalg.norm(np.exp(logs[:width]))
        self._weigh_columns(np.exp(logs[:width]) / norm)
        return Fit(SMOOTH, np.array([logs[-2], -np.log(norm), logs[-1]]), -np.inf)

    def fit(self, kernel: Kernel, like: Fit) -> Fit:
        """The search for hyperparameters starts from those that the kernel shares with `like`."""
        prior = np.array([*priors(kernel), NOISE_PRIOR])

        def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
            slopes: list[np.ndarray] = []
            value, pulls, _ = self._loss(kernel, logs, slopes)
            return value, np.array([pulls @ slope for slope in slopes])

        start = min(self._starts(kernel, like, prior), key=lambda logs: self._loss(kernel, logs)[0])
        # A period is a thousand times stiffer than a variance, which would stop the optimiser early.
        units = prior[:, 1] / np.sqrt(1 + self._information(kernel, start, prior).diagonal().clip(0))
        logs, value = _most_probable(loss, prior, start, units)
        gains = np.linalg.eigvalsh(self._information(kernel, logs, prior)).clip(0)
        return Fit(kernel, logs, -value - float(np.log1p(gains).sum()) / 2)

    def _weigh_columns(self, relevance: np.ndarray) -> None:
        self.relevance, self._pairs = relevance, Triangle(relevance, self.points)

    def _loss(
        self, kernel: Kernel, logs: np.ndarray, slopes: list[np.ndarray] | None = None
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Minus the log likelihood, its derivative by each pair's covariance, and the inverse covariance."""
        pairs, (rows, outputs) = self._pairs, self._targets.shape
        entries, noise = covariance(kernel, logs[:-1], pairs, slopes), np.zeros(pairs.diagonal[-1] + 1)
        noise[pairs.diagonal] = np.exp(logs[-1]) / self._weights
        if slopes is not None:
            slopes.append(noise)
        entries = entries + noise
        entries[pairs.diagonal] += JITTER
        try:
            lower, log_determinant = inverted(pairs.matrix(entries))
        except np.linalg.LinAlgError:
            return _IMPOSSIBLE, 0 * noise, 0 * noise
        solved = lower @ self._targets + lower.T @ self._targets - lower.diagonal()[:, None] * self._targets
        inverse = lower[pairs.mask]
        pulls = outputs * inverse - np.dot(solved, solved.T)[pairs.mask]
        pulls[pairs.diagonal] /= 2
        value = (self._targets * solved).sum() + outputs * (log_determinant + rows * np.log(2 * np.pi))
        return value / 2, pulls, inverse

    def _information(self, kernel: Kernel, logs: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Fisher's, in prior deviations. It stands in for the likelihood's Hessian, and is never indefinite."""
        slopes: list[np.ndarray] = []
        inverse = self._pairs.symmetric(self._loss(kernel, logs, slopes)[2])
        moves = np.array([inverse @ self._pairs.symmetric(slope) for slope in np.array(slopes) * prior[:, 1:]])
        return self._targets.shape[1] / 2 * np.tensordot(moves, moves, ((1, 2), (2, 1)))

    def _starts(self, kernel: Kernel, like: Fit, prior: np.ndarray) -> np.ndarray:
        """Draws from the prior, overwritten where the most similar term of `like` has the same base."""
        draws = latin_draws(prior, DRAWS, self._rng)
        theirs, free = _places(like.kernel), list(range(len(like.kernel)))
        for term, (variance, *places) in sorted(
            zip(kernel, _places(kernel), strict=True), key=lambda pair: pair[0] not in like.kernel
        ):
            shared: Term = ()
            if free:
                twin = min(free, key=lambda other: len(set(term) ^ set(like.kernel[other])))
                free.remove(twin)
                shared = like.kernel[twin]
                draws[:, variance] = like.logs[theirs[twin][0]]
            else:
                # A new term explains anything from what has passed for noise to all of the variance.
                draws[:, variance] = like.logs[-1] * (1 - self._rng.random(DRAWS) ** 2)
            for position, (base, place) in enumerate(zip(term, places, strict=True)):
                if base in shared and base not in term[:position]:
                    source, count = theirs[twin][1 + shared.index(base)], len(PRIORS[base.kind])
                    draws[:, place : place + count] = like.logs[source : source + count]
                elif base.kind == PER:
                    draws[:, place + 1] = self._log_periods(self.points[:, base.column])
        draws[:, -1] = like.logs[-1]
        return np.unique(draws, axis=0)

    def _log_periods(self, positions: np.ndarray) -> np.ndarray:
        """Drawn from the periodogram, less a cubic trend: the likelihood has too many peaks to climb to the best."""
        trend = np.vander(positions, 4)
        residuals = self._targets - trend @ np.linalg.lstsq(trend, self._targets)[0]
        frequencies = np.arange(8, 8 + 3 * len(positions)) / (6 * (np.ptp(positions) or 1))
        power = (np.abs(np.exp(2j * np.pi * np.outer(frequencies, positions)) @ residuals) ** 2).sum(axis=1)
        odds = power**2 + 1e-12
        return -np.log(self._rng.choice(frequencies, DRAWS, p=odds / odds.sum()))


def latin_draws(prior: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows of a Latin hypercube, under normal distributions that are given as (mean, deviation)."""
    levels = rng.permuted(np.tile((np.arange(count)[:, None] + 0.5) / count, len(prior)), axis=0)
    return prior[:, 0] + prior[:, 1] * ndtri(levels)


def _places(kernel: Kernel) -> list[list[int]]:
    """For each term, where its variance and each of its bases' hyperparameters begin."""
    sizes = [size for term in kernel for size in (1, *(len(PRIORS[base.kind]) for base in term))]
    starts = iter(np.cumsum([0, *sizes]).tolist())
    return [[next(starts) for _ in range(1 + len(term))] for term in kernel]


def _most_probable(loss: Loss, prior: np.ndarray, start: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, float]:
    """The minimum of the loss plus the priors' squared terms, and its value. The optimiser counts in `units`."""
    means, deviations = prior.T

    def penalised(counts: np.ndarray) -> tuple[float, np.ndarray]:
        (value, slope), z = loss(counts * units), (counts * units - means) / deviations
        return value + z @ z / 2, (slope + z / deviations) * units

    bounds = Bounds((means - REACH * deviations) / units, (means + REACH * deviations) / units)
    options = {"maxiter": ITERATIONS, "maxfun": 2 * ITERATIONS, "ftol": TOLERANCE}
    found = minimize(penalised, start / units, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x * units, float(found.fun)
