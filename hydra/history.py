"""The table of one search's runs. Configurations and (instance, seed) pairs go by number."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from satzilla.hydra.problem import Job, Observation, Problem, Result
from satzilla.solvers.base import Outcome
from satzilla.solvers.parameters import Settings, Value

MOST_RUNS = 2000  # of one configuration, unless there are more instances
MAX_SEED = 2**31 - 1
DEFAULT = 0  # the default configuration's number


class Cost(NamedTuple):
    """Compares as it stands: by the runs that have no finite cost (failed, capped or not made), then by the rest."""

    failures: float
    value: float

    @property
    def number(self) -> float:
        return math.inf if self.failures else self.value


WORST = Cost(math.inf, math.inf)


class History:
    """All configurations share one list of pairs, made of shuffled passes over the instances."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self._instances = {name: number for number, name in enumerate(problem.instances)}
        self.pairs = list(dict.fromkeys((self._instances[name], s) for name, s in problem.pairs)) or _passes(
            problem, seed
        )
        self.most_runs = len(self.pairs)  # pairs after these come from earlier searches
        self._pair_numbers = {pair: number for number, pair in enumerate(self.pairs)}
        self._bounds = (
            [math.inf] * len(problem.instances) if problem.bounds is None else list(map(float, problem.bounds))
        )
        self.settings: list[dict[str, Value]] = []
        self.points: list[np.ndarray] = []
        self.costs: list[dict[int, float]] = []  # of each configuration, by pair; capped runs are not among them
        self.results: dict[tuple[int, int], Result] = {}  # by configuration and pair
        self.barred: set[int] = set()  # configurations that gave a wrong answer
        self._numbers: dict[tuple[tuple[str, Value], ...], int] = {}
        self._depths: dict[int, int] = defaultdict(int)
        self._claims: dict[int, dict[Outcome, set[int]]] = defaultdict(
            lambda: {Outcome.SAT: set(), Outcome.UNSAT: set()}
        )
        self._wrong: dict[int | None, set[int]] = defaultdict(set)  # by disputed instance; None: the target said so
        self.configuration(problem.space.default)

    def configuration(self, point: np.ndarray) -> int:
        """Points that differ only in inactive parameters get one number."""
        settings = self.problem.space.settings(point)
        number = self._numbers.setdefault(tuple(settings.items()), len(self.settings))
        if number == len(self.settings):
            self.settings.append(settings)
            self.points.append(self.problem.space.canonical(point[None])[0])
            self.costs.append({})
        return number

    def configuration_of(self, settings: Settings) -> int:
        known = self._numbers.get(tuple(settings.items()))
        return self.configuration(self.problem.space.point(settings)) if known is None else known

    def job(self, configuration: int, pair: int, limit: float) -> Job:
        instance, seed = self.pairs[pair]
        return Job(self.settings[configuration], self.problem.instances[instance], seed, limit)

    def limit(self, pair: int) -> float:
        """The time after which a run's cost is settled."""
        objective = self.problem.objective
        return min(objective.cutoff, self._bounds[self.pairs[pair][0]]) if objective.runtime else objective.cutoff

    def knows(self, configuration: int, pair: int, limit: float) -> bool:
        """Whether a run under this limit would tell nothing new."""
        result = self.results.get((configuration, pair))
        return result is not None and (pair in self.costs[configuration] or result.seconds >= limit)

    def add(self, configuration: int, pair: int, result: Result) -> None:
        if self.knows(configuration, pair, result.seconds if result.outcome == Outcome.TIMEOUT else math.inf):
            return
        self.results[configuration, pair] = result
        instance = self.pairs[pair][0]
        if result.outcome != Outcome.TIMEOUT or result.seconds >= self.limit(pair):
            self.costs[configuration][pair] = min(self.problem.objective.cost(result), self._bounds[instance])
        self._cross_check(configuration, instance, result.outcome)

    def add_observation(self, observation: Observation) -> None:
        """A run on an instance that this problem lacks is passed over."""
        settings, name, seed, result = observation
        if name in self._instances:
            pair = self._pair_numbers.setdefault((self._instances[name], seed), len(self.pairs))
            if pair == len(self.pairs):
                self.pairs.append((self._instances[name], seed))
            self.add(self.configuration_of(settings), pair, result)

    def observations(self) -> list[Observation]:
        return [Observation(*self.job(*run, 0)[:3], result) for run, result in self.results.items()]

    def depth(self, configuration: int) -> int:
        """How many pairs from the start of the list have a cost."""
        while self._depths[configuration] < self.most_runs and self._depths[configuration] in self.costs[configuration]:
            self._depths[configuration] += 1
        return self._depths[configuration]

    def cost(self, configuration: int, pairs: Iterable[int]) -> Cost:
        return WORST if configuration in self.barred else self.recorded_cost(configuration, pairs)

    def recorded_cost(self, configuration: int, pairs: Iterable[int]) -> Cost:
        """Whether or not the configuration is barred."""
        known = self.costs[configuration]
        costs = [known.get(pair, math.inf) for pair in pairs]
        if self.problem.objective.median and costs:
            return Cost(0, statistics.median(costs))
        finite = [cost for cost in costs if cost != math.inf]
        return Cost(len(costs) - len(finite), math.fsum(finite) / len(finite) if finite else math.inf)

    def _cross_check(self, configuration: int, instance: int, outcome: Outcome) -> None:
        """An answer is wrong against a known one or a checked model. Failing these the default's counts, then SAT."""
        if outcome == Outcome.WRONG:
            self._wrong[None].add(configuration)
        elif outcome in (Outcome.SAT, Outcome.UNSAT):
            claims, truth = self._claims[instance], self.problem.answers.get(self.problem.instances[instance])
            claims[outcome].add(configuration)
            if self.problem.target.checks_models and claims[Outcome.SAT]:
                truth = Outcome.SAT
            elif truth is None:
                truth = Outcome.SAT if claims[Outcome.SAT] and DEFAULT not in claims[Outcome.UNSAT] else Outcome.UNSAT
            if not (contradicted := claims[Outcome.UNSAT if truth == Outcome.SAT else Outcome.SAT]):
                return
            self._wrong[instance] = contradicted
        else:
            return
        self.barred = set().union(*self._wrong.values())


def _passes(problem: Problem, seed: int) -> list[tuple[int, int]]:
    rng, count = np.random.default_rng([seed, 0]), len(problem.instances)
    passes = 1 if problem.deterministic else max(1, MOST_RUNS // count)
    order = rng.permuted(np.tile(np.arange(count), (passes, 1)), axis=1).ravel()
    if problem.deterministic or problem.target.shares_runs:
        seeds = np.repeat(seed + np.arange(passes), count)
    else:
        seeds = 1 + rng.choice(MAX_SEED - 1, len(order), replace=False)
    return list(zip(order.tolist(), seeds.tolist(), strict=True))
