"""Hill climbing, and ParamILS in its two forms (Hutter, Hoos, Leyton-Brown and Stützle, 2009).

They move on a grid, and keep the values of inactive parameters for when these come back.
"""

import math
from collections.abc import Iterator

import numpy as np

from satzilla.hydra.lanes import Lane
from satzilla.hydra.study import BOUND_FACTOR, Study

RANDOM_STARTS = 10
PERTURBATION = 3  # random steps
RESTART_CHANCE = 0.01


def hill_climb(study: Study) -> Lane[None]:
    """Descend, and then again from a random configuration."""

    def search(walker: _Walker) -> Lane[None]:
        point = yield from walker.opening(0)
        while True:
            yield from walker.descend(point)
            point = study.space.sample(1, study.rng)[0]

    return study.in_parallel(lambda: search(_Walker(study)), _walkers(study))


def basic_ils(study: Study) -> Lane[None]:
    return study.in_parallel(lambda: _iterate(_Walker(study)), _walkers(study))


def focused_ils(study: Study) -> Lane[None]:
    return study.in_parallel(lambda: _iterate(_FocusedWalker(study)))


def _walkers(study: Study) -> int:
    """One comparison keeps several workers busy."""
    return min(study.jobs, math.ceil(2 * study.jobs / study.sample_size))


def _iterate(walker: "_Walker") -> Lane[None]:
    study = walker.study
    optimum = yield from walker.descend((yield from walker.opening(RANDOM_STARTS)))
    while True:
        point = optimum
        for _ in range(PERTURBATION):
            point = next(walker.neighbours(point), point)
        point = yield from walker.descend(point)
        optimum = yield from walker.preferred(point, optimum)
        if study.rng.random() < RESTART_CHANCE:
            optimum = study.space.sample(1, study.rng)[0]


class _Walker:
    """Compares configurations on a fixed number of runs."""

    def __init__(self, study: Study) -> None:
        self.study, self.history = study, study.history

    def opening(self, random_starts: int) -> Lane[np.ndarray]:
        point, *others = (self.history.points[opener] for opener in self.study.openers)
        for other in (*others, *self.study.space.sample(random_starts, self.study.rng)):
            point = yield from self.preferred(other, point)
        return point

    def neighbours(self, point: np.ndarray) -> Iterator[np.ndarray]:
        changes = self.study.space.neighbours(point)
        for index in self.study.rng.permutation(len(changes)):
            neighbour = point.copy()
            neighbour[changes[index][0]] = changes[index][1]
            if self.study.space.legal(neighbour[None])[0]:
                yield neighbour

    def descend(self, point: np.ndarray) -> Lane[np.ndarray]:
        seen, untried = {self.history.configuration(point)}, self.neighbours(point)
        yield from self.better(*seen, *seen)
        while (neighbour := next(untried, None)) is not None:
            if (number := self.history.configuration(neighbour)) not in seen:
                seen.add(number)
                if (yield from self.preferred(neighbour, point)) is neighbour:
                    point, untried = neighbour, self.neighbours(neighbour)
        yield from self.reward(self.history.configuration(point))
        return point

    def preferred(self, new: np.ndarray, old: np.ndarray) -> Lane[np.ndarray]:
        if (yield from self.better(number := self.history.configuration(new), self.history.configuration(old))):
            yield from self.reward(number)
            return new
        return old

    def better(self, new: int, old: int) -> Lane[bool]:
        """Of two that are both cut off, the one that finished more runs wins."""
        study, runs = self.study, self.study.sample_size
        yield from study.evaluate(study.incumbent, range(runs))
        bound = BOUND_FACTOR * study.incumbent_cost(runs)
        theirs = yield from study.score(old, runs, bound)
        ours = yield from study.score(new, runs, min(bound, theirs.number))
        return ours <= theirs

    def reward(self, configuration: int) -> Lane[None]:
        yield []


class _FocusedWalker(_Walker):
    """Adds runs only until one configuration dominates the other."""

    bonus = 0  # runs made for comparisons since the last move

    def better(self, new: int, old: int) -> Lane[bool]:
        history = self.history
        while True:
            fewest = min(history.depth(new), history.depth(old))
            for side, other in ((old, new), (new, old)):
                if history.depth(side) == fewest < history.most_runs:
                    self.bonus += 1
                    rival = history.cost(other, range(fewest + 1)).number
                    yield from self._extend(side, fewest + 1, rival)
            ours, theirs = history.depth(new), history.depth(old)
            if (common := min(ours, theirs)) == fewest < history.most_runs:
                return ours >= theirs  # the one with fewer runs was cut off
            lead = history.cost(new, range(common)), history.cost(old, range(common))
            if ours >= theirs and lead[0] <= lead[1]:
                return True
            if theirs >= ours and lead[1] < lead[0]:
                return False

    def reward(self, configuration: int) -> Lane[None]:
        runs, self.bonus = min(self.history.depth(configuration) + self.bonus, self.history.most_runs), 0
        yield from self._extend(configuration, runs, math.inf)
        yield from self.study.rematch()

    def _extend(self, configuration: int, runs: int, bound: float) -> Lane[None]:
        """The incumbent goes first, so that nothing has more runs."""
        study = self.study
        yield from study.evaluate(study.incumbent, range(runs))
        bound = min(bound, BOUND_FACTOR * study.incumbent_cost(runs))
        if runs < self.history.depth(study.incumbent):
            yield from study.evaluate(configuration, range(runs), bound)
        else:
            yield from study.score(configuration, runs, bound)
