"""The summaries that turn a value for each clause or variable into a few features."""

import numpy as np

from satzilla.solvers.native import kernel

NEGLIGIBLE = 1e-10
BIN_WIDTH, BINS = 0.01, 101


def stats(values: np.ndarray, divisor: float = 1, counts: np.ndarray | None = None) -> list[float]:
    """Mean, coefficient of variation, minimum and maximum of `values / divisor`, each value taken `counts` times."""
    mean, deviation, low, high = (moment / divisor for moment in moments(values, counts))
    return [mean, 0.0 if abs(mean) < NEGLIGIBLE and deviation < NEGLIGIBLE else deviation / mean, low, high]


def moments(values: np.ndarray, counts: np.ndarray | None = None) -> list[float]:
    """Mean, population standard deviation, minimum and maximum."""
    result = np.empty(4)
    weights = np.ones(len(values), np.int64) if counts is None else counts
    _moments(np.ascontiguousarray(values, np.float64), weights, result)
    return result.tolist()


def integer_stats(values: np.ndarray, divisor: float = 1) -> list[float]:
    """`stats`, then the entropy of the integers themselves."""
    counts = np.bincount(values)
    distinct = np.flatnonzero(counts)
    return [*stats(distinct, divisor, counts[distinct]), _entropy(counts)]


def binned_entropy(fractions: np.ndarray, counts: np.ndarray | None = None) -> float:
    """Divides by the width, as SATzilla does: multiplying by 100 would round values on a bin's edge differently."""
    return _entropy(np.bincount(np.minimum((fractions / BIN_WIDTH).astype(np.intp), BINS - 1), counts))


def imbalance(positive: np.ndarray, total: np.ndarray) -> np.ndarray:
    """0 for an even split of signs, 1 for a single sign."""
    return 2.0 * np.abs(0.5 - positive / total)


def quantiles(values: np.ndarray) -> list[float]:
    ordered = np.sort(values)
    return [float(ordered[int(len(ordered) * share)]) for share in (0.9, 0.1, 0.75, 0.25, 0.5)]


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return abs(float((shares * np.log(shares)).sum()))


@kernel
def _moments(values: np.ndarray, counts: np.ndarray, result: np.ndarray) -> None:
    # Sums are of the distance from the first value, so that equal values have a deviation of exactly 0.
    first = low = high = values[0]
    total, count = 0.0, 0
    for index in range(len(values)):
        total += counts[index] * (values[index] - first)
        count += counts[index]
        low, high = min(low, values[index]), max(high, values[index])
    mean, squares = first + total / count, 0.0
    for index in range(len(values)):
        squares += counts[index] * (values[index] - mean) ** 2
    result[0], result[1], result[2], result[3] = mean, np.sqrt(squares / count), low, high
