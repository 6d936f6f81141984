"""Tables over variables, as flat arrays."""

from typing import NamedTuple

import numpy as np


class Factors(NamedTuple):
    """Factor f is over `variables[starts[f]:starts[f + 1]]`, and its table is `values[offsets[f]:offsets[f + 1]]`.

    The last variable changes fastest. An assignment's score is the sum of its entries, which are logarithms.
    """

    sizes: np.ndarray  # of each variable's domain
    starts: np.ndarray
    variables: np.ndarray
    strides: np.ndarray  # beside `variables`
    offsets: np.ndarray
    values: np.ndarray

    @classmethod
    def laid_out(cls, sizes: np.ndarray, starts: np.ndarray, variables: np.ndarray) -> "Factors":
        """With every entry 0."""
        strides, lengths = np.empty_like(variables), np.ones(len(starts) - 1, np.int64)
        rows, places = np.arange(len(lengths)), starts[1:] - 1
        while (inside := places >= starts[rows]).any():
            rows, places = rows[inside], places[inside]
            strides[places] = lengths[rows]
            lengths[rows] *= sizes[variables[places]]
            places -= 1
        offsets = starts_of(lengths)
        return cls(sizes, starts, variables, strides, offsets, np.zeros(offsets[-1]))

    def entries(self, assignment: np.ndarray) -> np.ndarray:
        """Each factor's place in `values`."""
        return self.offsets[:-1] + np.diff(starts_of(assignment[self.variables] * self.strides)[self.starts])

    def score(self, assignment: np.ndarray) -> float:
        return float(self.values[self.entries(assignment)].sum())

    def maxima(self) -> np.ndarray:
        return np.maximum.reduceat(self.values, self.offsets[:-1])


class Incidence(NamedTuple):
    """Variable v is in `factors[starts[v]:starts[v + 1]]`, with these strides."""

    starts: np.ndarray
    factors: np.ndarray
    strides: np.ndarray

    @classmethod
    def of(cls, factors: Factors) -> "Incidence":
        places = np.argsort(factors.variables, kind="stable")
        counts = np.bincount(factors.variables, minlength=len(factors.sizes))
        return cls(starts_of(counts), owners(factors.starts)[places], factors.strides[places])


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where rows of these lengths start, and the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners(starts: np.ndarray) -> np.ndarray:
    """The row of each item."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def integers(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.int64)
