"""What every method works with: the history, the incumbent, and capped evaluation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from satzilla.hydra.history import DEFAULT, Cost, History
from satzilla.hydra.lanes import Lane, Request
from satzilla.hydra.problem import Budget, Problem, Spent
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Settings

SHORTEST_LIMIT = 0.005  # seconds; process clocks are no finer
REMATCH_RUNS = 8
BOUND_FACTOR = 2  # aggressive capping stops a configuration at so many times the leader's cost
SAMPLE_SIZES = (5, 20)  # the default's range, for methods that give each configuration the same runs


@dataclass(frozen=True)
class Options:
    capping: bool = True  # stop a run once it cannot change a decision
    sample_size: int | None = None  # runs of each configuration in random, hill-climb, basic-ils, cmaes and de
    delayed: bool = True  # cmaes and de update as results come, and do not wait for a whole generation
    random_start: bool = False  # in place of the default configuration

    def __post_init__(self) -> None:
        if self.sample_size is not None and self.sample_size < 1:
            raise InputError(f"the sample size must be at least 1, not {self.sample_size}")


class Milestone(NamedTuple):
    spent: Spent
    configuration: int
    cost: float  # on the runs that it had then
    runs: int


class Study:
    def __init__(
        self, problem: Problem, budget: Budget, options: Options, jobs: int, seed: int, start: Sequence[Settings] = ()
    ) -> None:
        self.problem, self.space, self.budget, self.options, self.jobs = problem, problem.space, budget, options, jobs
        self.history, self.rng = History(problem, seed), np.random.default_rng([seed, 1])
        self.capping = options.capping and problem.objective.runtime and not problem.objective.median
        first = self.random_configuration() if options.random_start else DEFAULT
        self.openers = list(dict.fromkeys([first, *map(self.history.configuration_of, start)]))  # to be tried first
        self.spent = Spent()  # as of the last result, so that a replay sees the same
        self.trajectory: list[Milestone] = []
        self._rematched = False
        self.crown(first)

    @property
    def incumbent(self) -> int:
        """The last one that has not been caught in a wrong answer, or else the first."""
        held = (step.configuration for step in reversed(self.trajectory))
        return next((c for c in held if c not in self.history.barred), self.openers[0])

    @property
    def sample_size(self) -> int:
        least, most = SAMPLE_SIZES
        usual = min(max(len(self.problem.instances), least), most, max(1, math.sqrt(self.budget.runs) / 2))
        return min(self.options.sample_size or int(usual), self.history.most_runs)

    def runs_left(self) -> int:
        """At the pace so far. There must have been a run."""
        return int(self.spent.runs / max(self.spent.share_of(self.budget), 1e-6)) - self.spent.runs

    def random_configuration(self) -> int:
        return self.history.configuration(self.space.sample(1, self.rng)[0])

    def crown(self, configuration: int) -> None:
        if not self.trajectory or configuration != self.incumbent:
            runs = self.history.depth(configuration)
            cost = self.history.cost(configuration, range(runs)).number
            self.trajectory.append(Milestone(self.spent, configuration, cost, runs))

    def in_parallel(self, lane: Callable[[], Lane[Any]], count: int | None = None) -> Lane[None]:
        """So many copies of the lane, by default one for each worker."""
        yield [lane() for _ in range(count or self.jobs)]

    def evaluate(self, configuration: int, pairs: Sequence[int], bound: float = math.inf) -> Lane[Cost]:
        """The cost on these pairs. With capping, the runs stop once their mean is sure to exceed `bound`."""
        history = self.history
        known = history.costs[configuration]
        missing = [pair for pair in pairs if pair not in known]
        capped = self.capping and bound < math.inf
        left = bound * len(pairs) - sum(known.get(pair, 0) for pair in pairs) if capped else math.inf
        queue = iter(missing)

        def work() -> Lane[None]:
            nonlocal left
            for pair in queue:
                if left <= 0 or configuration in history.barred:
                    return
                yield Request(configuration, pair, min(history.limit(pair), max(left, SHORTEST_LIMIT)))
                if capped:
                    left -= known.get(pair, math.inf)

        yield [work() for _ in range(min(self.jobs, len(missing)))]
        return history.cost(configuration, pairs)

    def score(self, configuration: int, runs: int, bound: float = math.inf) -> Lane[Cost]:
        """The cost on the first pairs. One that beats the incumbent there, and on its other runs, takes its place."""
        history, cost = self.history, (yield from self.evaluate(configuration, range(runs), bound))
        while (rival := self.incumbent) != configuration:
            theirs = yield from self.evaluate(rival, range(runs))
            if rival != self.incumbent:
                continue
            if history.cost(configuration, range(runs)) >= theirs:
                break
            if runs >= history.depth(rival):
                self.crown(configuration)
            else:
                runs = history.depth(rival)
                yield from self.evaluate(configuration, range(runs), self.incumbent_cost(runs))
        return cost

    def rematch(self) -> Lane[None]:
        """Once, the first configuration gets all the incumbent's runs: it may have lost on a single unlucky one."""
        if not self._rematched and (runs := self.history.depth(self.incumbent)) >= REMATCH_RUNS:
            self._rematched = True
            yield from self.score(self.openers[0], runs, self.incumbent_cost(runs))

    def incumbent_cost(self, runs: int) -> float:
        return self.history.cost(self.incumbent, range(runs)).number
