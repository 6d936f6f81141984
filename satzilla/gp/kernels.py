"""Compositional kernels: sums of products of base kernels, each on one column or on all of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

SE, RQ, LIN, PER = range(4)  # squared exponential, rational quadratic, linear, periodic; files hold these numbers
NAMES = ("SE", "RQ", "LIN", "PER")
ALL = -1  # in place of a column

# The mean and deviation of each hyperparameter's logarithm, for standardised inputs and targets.
VARIANCE_PRIOR = (-0.5, 1.5)
_LENGTH_PRIOR = (0.0, 1.5)
PRIORS = (
    (_LENGTH_PRIOR,),
    (_LENGTH_PRIOR, (0.0, 1.0)),  # and the shape
    ((0.0, 1.5),),  # the constant that is added to the product
    ((0.5, 0.7), (-1.0, 1.2)),  # the length and the period
)


class Base(NamedTuple):
    kind: int
    column: int = ALL


Term = tuple[Base, ...]
Kernel = tuple[Term, ...]  # its hyperparameters are, term by term, a variance and then those of each base


def kernel_of(terms: Iterable[Sequence[Base]]) -> Kernel:
    """The one spelling of a sum of products."""
    return tuple(sorted(tuple(sorted(term)) for term in terms if term))


def described(kernel: Kernel) -> str:
    """As in `SE + LIN*PER[0]`."""
    names = ((NAMES[kind] + ("" if column == ALL else f"[{column}]") for kind, column in term) for term in kernel)
    return " + ".join(map("*".join, names))


def priors(kernel: Kernel) -> list[tuple[float, float]]:
    return [prior for term in kernel for prior in (VARIANCE_PRIOR, *(p for base in term for p in PRIORS[base.kind]))]


class Pairs:
    """Each point with each of the `others`, or else with itself. `relevance` scales the columns where all are read."""

    def __init__(self, relevance: np.ndarray, points: np.ndarray, others: np.ndarray | None = None) -> None:
        self._relevance, self._points, self._others = relevance, points, others
        self._known: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def measures(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The inner products and the squared distances."""
        if column not in self._known:
            self._known[column] = self._measure(column)
        return self._known[column]

    def _measure(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        ours = self._view(self._points, column)
        norms = (ours**2).sum(axis=1)
        if self._others is None:
            return norms, np.zeros(len(norms))
        theirs = self._view(self._others, column)
        products = ours @ theirs.T
        return products, np.maximum(norms[:, None] + (theirs**2).sum(axis=1) - 2 * products, 0)

    def _view(self, points: np.ndarray, column: int) -> np.ndarray:
        return points * self._relevance if column == ALL else points[:, [column]]


def covariance(kernel: Kernel, logs: np.ndarray, pairs: Pairs, slopes: list[np.ndarray] | None = None) -> np.ndarray:
    """The kernel's value for each pair, given its log hyperparameters. Its derivatives by them are put in `slopes`."""
    values, terms = iter(np.exp(logs)), []
    for term in kernel:
        product, shares = next(values), list[np.ndarray]()
        for base in term:
            factor, log_slopes = _base(base.kind, values, *pairs.measures(base.column))
            product = product * factor
            if slopes is not None:
                shares += log_slopes
        terms.append(product)
        if slopes is not None:
            slopes += [product, *(product * share for share in shares)]
    return sum(terms[1:], terms[0])


def _base(
    kind: int, values: Iterator[float], products: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """A base kernel, and the derivatives of its logarithm by those of the hyperparameters that it takes."""
    if kind == LIN:
        constant = next(values)
        line = products + constant
        line[line == 0] = 1e-100  # it is divided out of the term again
        return line, [constant / line]
    length = next(values)
    if kind == SE:
        scaled = squares / length**2
        return np.exp(-0.5 * scaled), [scaled]
    if kind == RQ:
        shape = next(values)
        stretch = 1 + squares / (2 * shape * length**2)
        log, pull = -shape * np.log(stretch), shape - shape / stretch
        return np.exp(log), [2 * pull, pull + log]
    angle = np.sqrt(squares) * (2 * np.pi / next(values))
    log = (np.cos(angle) - 1) / length**2
    return np.exp(log), [-2 * log, angle * np.sin(angle) / length**2]
