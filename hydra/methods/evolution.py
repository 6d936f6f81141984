"""CMA-ES and differential evolution, for spaces that are mostly numeric.

With delayed updates a free worker samples from the state as it is, and results are told in the order in which they
come. So no worker waits for the slowest run of a generation.
"""

import statistics
from collections.abc import Callable

import numpy as np

from satzilla.hydra.history import WORST, Cost
from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.random_search import score_openers
from satzilla.hydra.spaces.space import folded
from satzilla.hydra.study import BOUND_FACTOR, Study

FIRST_SIGMA = 0.25
CAP_FACTOR = 2  # CMA-ES: times the last generation's median cost, since only the better half needs an order
DE_POPULATION = 16
DE_WEIGHTS = (0.4, 0.9)
DE_CROSSOVER = 0.9


def cmaes(study: Study) -> Lane[None]:
    yield from score_openers(study)
    strategy = _Cma(study)
    yield from _evolve(study, strategy.step, strategy.size)


def de(study: Study) -> Lane[None]:
    yield from score_openers(study)
    population = _Population(study)
    yield from _evolve(study, population.step, population.size)


def _evolve(study: Study, step: Callable[[], Lane[None]], size: int) -> Lane[None]:
    def steps() -> Lane[None]:
        while True:
            yield from step()

    if study.options.delayed:
        yield from study.in_parallel(steps)
    while True:
        yield from study.in_parallel(step, size)


def _score(study: Study, point: np.ndarray, bound: float) -> Lane[Cost]:
    if not study.space.legal(point[None])[0]:
        yield []
        return WORST
    bound = min(bound, BOUND_FACTOR * study.incumbent_cost(study.sample_size))
    return (yield from study.score(study.history.configuration(point), study.sample_size, bound))


def _at_once(study: Study) -> int:
    """The configurations that it takes to fill the workers."""
    return -(-study.jobs // study.sample_size)


class _Cma:
    """It samples all of space, which is folded into the cube, and starts again from anywhere when it has converged.

    Many workers make a generation larger, and only its best and worst few are told. A larger population would take
    hardly fewer generations, while this makes each step longer.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self._population = 4 + int(3 * np.log(max(2, len(study.space))))
        self.size = max(self._population, _at_once(study) // (2 if study.options.delayed else 1))  # of a generation
        self._start(study.history.points[study.incumbent])

    def _start(self, mean: np.ndarray) -> None:
        from cmaes import CMA

        padded = np.resize(mean, max(2, len(mean)))  # the update needs two dimensions
        seed = int(self.study.rng.integers(2**32))
        self._cma = CMA(padded, FIRST_SIGMA, seed=seed, population_size=self._population)
        self._told: list[tuple[Cost, np.ndarray]] = []
        self._bound = np.inf

    def step(self) -> Lane[None]:
        cma = self._cma
        sample = cma.ask()
        cost = yield from _score(self.study, folded(sample[: len(self.study.space)]), self._bound)
        if cma is not self._cma:
            return
        self._told.append((cost, sample))
        if len(self._told) == self.size:
            ranked, better = sorted(self._told, key=lambda told: told[0]), self._population // 2
            costs, ends = [cost for cost, _ in ranked], ranked[:better] + ranked[better - self._population :]
            cma.tell([(sample, float(costs.index(cost))) for cost, sample in ends])
            self._told, self._bound = [], CAP_FACTOR * statistics.median_high(costs).number
            if cma.should_stop():
                self._start(self.study.space.sample(1, self.study.rng)[0])


class _Population:
    """DE/current-to-best/1/bin. A trial is capped at the cost of the member that it would replace."""

    def __init__(self, study: Study) -> None:
        self.study, self.size = study, max(DE_POPULATION, _at_once(study))
        self._start()

    def _start(self) -> None:
        self._points = self.study.space.sample(self.size, self.study.rng)
        self._points[0] = self.study.history.points[self.study.incumbent]
        self._costs, self._turn = [WORST] * self.size, 0

    def step(self) -> Lane[None]:
        points, costs, member = self._points, self._costs, self._turn % self.size
        trial = points[member].copy() if self._turn < self.size else self._trial(member)
        self._turn += 1
        cost = yield from _score(self.study, trial, costs[member].number)
        if cost <= costs[member]:
            points[member], costs[member] = trial, cost
        if member == self.size - 1 and np.ptp(self.study.space.canonical(self._points), axis=0).max() < 1e-6:
            self._start()

    def _trial(self, member: int) -> np.ndarray:
        rng, points = self.study.rng, self._points
        leader = rng.choice(sorted(range(self.size), key=self._costs.__getitem__)[: self.size // 4])
        first, second = rng.choice(self.size, 2, replace=False)
        stride = points[leader] - points[member] + points[first] - points[second]
        crossed = rng.random(len(stride)) < DE_CROSSOVER
        crossed[rng.integers(len(stride))] = True
        return folded(points[member] + crossed * rng.uniform(*DE_WEIGHTS) * stride)
