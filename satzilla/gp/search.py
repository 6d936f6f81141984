"""BOMS: Bayesian optimisation of the evidence over kernels (Malkomes, Schaff and Garnett, 2016)."""

from itertools import chain, islice

import numpy as np
from scipy.special import ndtr

from satzilla.gp.evidence import Evidence, Fit, inverted
from satzilla.gp.grammar import base_kernels, is_lean, neighbours
from satzilla.gp.hellinger import Hellinger
from satzilla.gp.kernels import Base, Kernel, kernel_of, priors

ACTIVE = 70  # candidates that are kept from one step to the next
SURVIVORS = 3  # are kept when there is a new best kernel, whose neighbours are then worth more than the old ones
NEIGHBOURS = 15  # of the best kernel join them at each step, beside one random kernel
PARSIMONY = 0.3  # log evidence that the search charges for a hyperparameter: an idle term costs next to none itself
MARGIN = 1.5  # deviations by which a kernel should beat the best, or near-copies of that take all the evaluations
LENGTHS = (0.35, 0.7, 1.4)  # of the kernel between kernels; the likeliest is used
NOISE = 0.05  # in the evidences, as a share of their variance


def boms(evidence: Evidence, start: Fit, evaluations: int, rng: np.random.Generator) -> list[Fit]:
    """Every kernel that was evaluated, in order. The first is `start`."""
    bases, fits = base_kernels(evidence.relevance), [start]
    if evaluations == 1:
        return fits
    pool, nearby = _Pool(Hellinger(evidence.relevance, evidence.points, rng), start.kernel), []
    while len(fits) < evaluations:
        nearby.append(neighbours(fits[-1].kernel, bases, rng))
        evidences = np.array([fit.evidence - PARSIMONY * len(fit.logs) for fit in fits])
        ranking = np.argsort(-evidences, kind="stable")
        if ranking[0] == len(fits) - 1:
            pool.keep(SURVIVORS)
        parents = ranking if len(pool.candidates) < SURVIVORS else ranking[:1]
        near_the_best = islice(chain.from_iterable(nearby[parent] for parent in parents), NEIGHBOURS)
        pool.add([*near_the_best, *filter(is_lean, [_random_kernel(bases, rng)])])
        if not pool.candidates:
            break
        fits.append(evidence.fit(pool.take(evidences), fits[ranking[0]]))
    return fits


class _Pool:
    """The active set of candidates, with their distances to the kernels that have been evaluated."""

    def __init__(self, hellinger: Hellinger, first: Kernel) -> None:
        self.candidates: list[Kernel] = []
        self._hellinger, self._known = hellinger, {first}
        self._evaluated, self._among = hellinger.add([first]), np.zeros((1, 1))
        self._numbers, self._sizes, self._distances = np.empty(0, int), np.empty(0), np.empty((0, 1))

    def add(self, kernels: list[Kernel]) -> None:
        new = [kernel for kernel in dict.fromkeys(kernels) if kernel not in self._known]
        numbers = self._hellinger.add(new)
        self._known.update(new)
        self.candidates += new
        self._numbers = np.append(self._numbers, numbers)
        self._sizes = np.append(self._sizes, [1 + len(priors(kernel)) for kernel in new])
        self._distances = np.vstack([self._distances, self._hellinger.between(numbers, self._evaluated)])

    def take(self, evidences: np.ndarray) -> Kernel:
        """The best by expected improvement per second. Hyperparameters stand for seconds, so that a search repeats."""
        order = np.argsort(-_improvement(evidences, self._among, self._distances) / self._sizes, kind="stable")
        kernel, number, row = self.candidates[order[0]], self._numbers[order[:1]], self._distances[order[0]]
        self._retain(order[1:])
        self.keep(ACTIVE)
        self._evaluated = np.append(self._evaluated, number)
        self._among = np.vstack([np.column_stack([self._among, row]), np.append(row, 0)])
        self._distances = np.hstack([self._distances, self._hellinger.between(self._numbers, number)])
        return kernel

    def keep(self, count: int) -> None:
        """Only those that were most promising at the last `take`. The others may be added again."""
        self._known.difference_update(self.candidates[count:])
        self._retain(np.arange(len(self.candidates))[:count])

    def _retain(self, places: np.ndarray) -> None:
        self.candidates = [self.candidates[place] for place in places]
        self._numbers, self._sizes, self._distances = (
            self._numbers[places],
            self._sizes[places],
            self._distances[places],
        )


def _improvement(evidences: np.ndarray, among: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Expected, under a Gaussian process over kernels. Ranks are modelled, or one hopeless kernel sets the scale."""
    ranks = (evidences[:, None] > evidences).mean(axis=1)
    targets = (ranks - ranks.mean()) / (ranks.std() or 1)

    def fitted(length: float) -> tuple[float, float, np.ndarray]:
        lower, log_determinant = inverted(np.exp(-among / (2 * length**2)) + NOISE * np.eye(len(among)))
        inverse = lower + lower.T - np.diag(lower.diagonal())
        return len(among) * np.log(targets @ inverse @ targets + 1e-9) + log_determinant, length, inverse

    _, length, inverse = min(map(fitted, LENGTHS), key=lambda found: found[0])
    similar = np.exp(-distances / (2 * length**2))
    shares, scale = similar @ inverse, max(targets @ inverse @ targets / len(among), 1e-9)
    deviation = np.sqrt(scale * np.maximum(1 - (shares * similar).sum(axis=1), 1e-9))
    z = (shares @ targets - targets.max() - MARGIN) / deviation
    return deviation * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def _random_kernel(bases: list[Base], rng: np.random.Generator) -> Kernel:
    """A short walk from the empty kernel: each step adds a term or multiplies the last one."""
    terms: list[list[Base]] = [[]]
    for index in rng.integers(len(bases), size=min(rng.geometric(1 / 3), 6)):
        if rng.random() < 0.5:
            terms.append([])
        terms[-1].append(bases[index])
    return kernel_of(terms)
