"""How differently two kernels explain the data: the expected squared Hellinger distance between their priors."""

import math

import numpy as np

from satzilla.gp.evidence import Triangle, latin_draws
from satzilla.gp.kernels import PRIORS, Base, Kernel, Term, covariance
from satzilla.solvers.native import kernel as compiled

ROWS = 16  # of the data, at which the priors are compared
DRAWS = 8  # of the hyperparameters. A base keeps its draws in every kernel, so that their luck cancels.
NOISE = 0.1  # with less, nearly all distances are close to 1
_AT_ONCE = 8  # pairs of kernels, which with their draws fill the first-level cache


class Hellinger:
    """Kernels go by the numbers that `add` gives them."""

    def __init__(self, relevance: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> None:
        self._pairs, self._rng = Triangle(relevance, rng.permutation(points)[:ROWS]), rng
        self._noise = np.zeros((self._pairs.diagonal[-1] + 1, DRAWS), np.float32)
        self._noise[self._pairs.diagonal] = NOISE
        self._bases: dict[tuple[Base, int], np.ndarray] = {}
        self._terms: dict[tuple[Term, int], np.ndarray] = {}
        self._covariances = np.empty((0, *self._noise.shape), np.float32)
        self._log_determinants = np.empty((0, DRAWS))
        self._count = 0

    def add(self, kernels: list[Kernel]) -> np.ndarray:
        numbers = self._count + np.arange(len(kernels))
        self._count += len(kernels)
        if self._count > len(self._covariances):
            self._covariances = np.resize(self._covariances, (2 * self._count, *self._noise.shape))
            self._log_determinants = np.resize(self._log_determinants, (2 * self._count, DRAWS))
        for number, kernel in zip(numbers, kernels, strict=True):
            terms = (self._term(term, kernel[:i].count(term)) for i, term in enumerate(kernel))
            self._covariances[number] = sum(terms, self._noise)
        self._log_determinants[numbers] = self._of_means(numbers, numbers)
        return numbers

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A row for each of the first kernels, and a column for each of the second."""
        ours, theirs = np.repeat(first, len(second)), np.tile(second, len(first))
        own = self._log_determinants[ours] + self._log_determinants[theirs]
        overlap = np.exp(own / 4 - self._of_means(ours, theirs) / 2)
        return 1 - overlap.mean(axis=1).reshape(len(first), len(second))

    def _of_means(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        determinants = np.ones(len(ours) * DRAWS)
        work = np.empty((len(self._noise), _AT_ONCE * DRAWS), np.float32)
        _determinants(self._covariances, ours, theirs, len(self._pairs.mask), work, determinants)
        return np.log(determinants.clip(NOISE**ROWS)).reshape(-1, DRAWS)  # rounding must not break the noise's floor

    def _term(self, term: Term, repeat: int) -> np.ndarray:
        if (term, repeat) not in self._terms:
            factors = [self._base(base, repeat + term[:i].count(base)) for i, base in enumerate(term)]
            self._terms[term, repeat] = math.prod(factors[1:], start=factors[0])
        return self._terms[term, repeat]

    def _base(self, base: Base, repeat: int) -> np.ndarray:
        if (base, repeat) not in self._bases:
            prior = np.array([(0, 0), *PRIORS[base.kind]])  # a variance of 1
            draws = [covariance(((base,),), logs, self._pairs) for logs in latin_draws(prior, DRAWS, self._rng)]
            self._bases[base, repeat] = np.column_stack(draws).astype(np.float32)
        return self._bases[base, repeat]


@compiled
def _determinants(
    covariances: np.ndarray, ours: np.ndarray, theirs: np.ndarray, rows: int, work: np.ndarray, out: np.ndarray
) -> None:
    """Multiply `out` by the determinant of each pair's mean covariance in each draw."""
    for start in range(0, len(ours), _AT_ONCE):
        count = min(_AT_ONCE, len(ours) - start)
        for pair in range(count):
            first, second = covariances[ours[start + pair]], covariances[theirs[start + pair]]
            for entry in range(len(work)):
                for draw in range(DRAWS):
                    work[entry, np.uint64(pair * DRAWS + draw)] = (first[entry, draw] + second[entry, draw]) / 2
        _eliminate(work, rows, out[start * DRAWS : (start + count) * DRAWS])


@compiled
def _eliminate(work: np.ndarray, rows: int, out: np.ndarray) -> None:
    """Gaussian elimination from the last row up. Each column of `work` is a `Triangle`, so the inner loop is SIMD."""
    for k in range(rows - 1, -1, -1):
        last = k * (k + 1) // 2
        pivots = work[last + k]
        for n in range(len(out)):
            out[n] *= pivots[n]
            pivots[n] = 1 / pivots[n]
        for i in range(k):
            leads = work[last + i]
            for j in range(i + 1):
                entries, others = work[i * (i + 1) // 2 + j], work[last + j]
                for n in range(len(out)):
                    entries[n] -= leads[n] * pivots[n] * others[n]


def prepare() -> None:
    """Compile the kernel."""
    Hellinger(np.ones(1), np.zeros((1, 1)), np.random.default_rng(0)).add([])
