"""Configuring one solver on what the portfolio does badly."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from satzilla.hydra.growth.ledger import Ledger
from satzilla.hydra.growth.memory import chances, savings, stored_runs
from satzilla.hydra.growth.pool import MARGIN, Pool
from satzilla.hydra.problem import Budget, Objective, Observation
from satzilla.hydra.targets.solver import solver_problem
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import DOMAINS, ENGINES, Catalog
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.parameters import Settings

TRIVIAL_SECONDS = 0.005  # a run's start takes about as long, so there is nothing to save
TRIVIAL_SHARE = 0.05  # of the mean stake, below which an instance is left out of a search
OPENERS = 3  # stored configurations that a search tries first
FAIR_TRIAL = 3  # runs of a preset, after which it is left to the model
SEEDS = 3  # for each instance
_MUTE_WORDS = ("on", "off", "yes", "no", "true", "false", "auto", "given")


class Search:
    """One space, through all rounds. Its memory is the run store, and it sees no held-out instance."""

    def __init__(self, space: Solver, pool: Pool, catalog: Catalog, ledger: Ledger) -> None:
        self.space, self._pool, self._ledger, self._reserved = space, pool, ledger, set(catalog)
        self._objective = Objective(pool.cutoff)
        self._named = named_configurations(space, catalog)
        seen = {instance.digest: row for row, instance in enumerate(pool.table.instances) if not pool.held_out[row]}
        self._rows = np.array(list(seen.values()))
        self._instances = [pool.table.instances[row] for row in self._rows]

    def configure(self, costs: np.ndarray, seconds: float, number: int) -> int:
        """Search for so long, with each run capped at the portfolio's cost. Returns the number of runs."""
        shop, earlier, by_path = self._pool.table.shop, self._stored(), self._by_path(costs)
        answers = np.array(self._pool.runs.answers)[self._rows]
        stakes = costs[self._rows] * chances(earlier, by_path, self._objective)
        stakes *= (costs[self._rows] > TRIVIAL_SECONDS) & (self.space.engine.complete | (answers != Outcome.UNSAT))
        focus = np.flatnonzero(stakes > TRIVIAL_SHARE * stakes.mean())
        if not seconds or not len(focus):
            return 0
        instances, rows = [self._instances[i] for i in focus], self._rows[focus]
        features = self._pool.runs.features[rows]
        problem = solver_problem(self.space, instances, shop.store, shop.limits, features=features, bounds=costs[rows])
        rng = np.random.default_rng([shop.seed, number])
        problem = replace(
            problem,
            answers={i.path: Outcome(answer) for i, answer in zip(instances, answers[focus], strict=True) if answer},
            pairs=[
                (instances[i].path, shop.seed + n) for n in range(SEEDS) for i in _weighted_order(stakes[focus], rng)
            ],
        )
        try:
            tuned = Tuner(shop.executor, progress=shop.progress).tune(
                problem,
                Budget(wall_seconds=seconds),
                seed=int(rng.integers(2**31)),
                start=self._openers(earlier, by_path, problem.instances),
                earlier=earlier,
                stage=f"round {len(self._ledger.rounds)}: configuring {self.space.name}",
            )
        except InputError as error:
            warn(f"{self.space.name} is searched no further: {error}")
            return 0
        return tuned.spent.runs

    def most_promising(self, costs: np.ndarray) -> Solver | None:
        """The configuration outside the pool whose runs save most, unless that is too little to be worth a trial."""
        table, by_path = self._pool.table, self._by_path(costs)
        taken = self._pool.keys
        least = MARGIN * sum(cost for cost in by_path.values() if cost <= self._pool.cutoff)
        for settings, saved in savings(self._stored(), by_path, self._objective):
            if saved <= max(least, TRIVIAL_SECONDS):
                break
            candidate = self.space.configured(settings)
            wrong = table.shop.store.refuted_by(candidate.key()) & table.shop.store.satisfiable()
            if not wrong and candidate.key() not in taken:
                return replace(candidate, name=self._name(candidate))
        return None

    def _openers(self, earlier: list[Observation], costs: dict[str, float], focus: Sequence[str]) -> list[Settings]:
        """The best of the stored configurations, then the presets that have hardly been tried on these instances."""
        best = [settings for settings, saved in savings(earlier, costs, self._objective)[:OPENERS] if saved > 0]
        wanted = set(focus)
        tried = [run.settings for run in earlier if run.instance in wanted]
        named = (solver.active_settings() for solver in self._named.values())
        return [*best, *(settings for settings in named if tried.count(settings) < FAIR_TRIAL)]

    def _stored(self) -> list[Observation]:
        return list(stored_runs(self.space, self._instances, self._pool.table.shop))

    def _by_path(self, costs: np.ndarray) -> dict[str, float]:
        return {instance.path: float(costs[row]) for instance, row in zip(self._instances, self._rows, strict=True)}

    def _name(self, candidate: Solver) -> str:
        """A preset keeps its name. Any other is named after its space and its first changed choice, with a number."""
        used = {*self._pool.starting, *self._ledger.candidates}
        if (named := self._named.get(candidate.key())) and named.name not in used:
            return named.name
        stem = "-".join([self.space.name, *itertools.islice(_changed_words(self.space, candidate), 1)])
        return next(name for n in itertools.count(1) if (name := f"{stem}-{n}") not in used | self._reserved)


def named_configurations(space: Solver, catalog: Catalog) -> dict[str, Solver]:
    """The presets and declared solvers that have the same engine, by key."""
    presets = (name for name in DOMAINS[space.engine.domain].solvers if name not in ENGINES)
    solvers = (catalog[name] for name in (space.engine.name, *presets, *(n for n in catalog if n in catalog.declared)))
    return {solver.key(): solver for solver in solvers if solver.engine.name == space.engine.name}


def changed_settings(space: Solver, solver: Solver) -> Settings:
    usual = {p.name: space.settings.get(p.name, p.default) for p in space.engine.parameters}
    return {name: value for name, value in solver.active_settings().items() if value != usual[name]}


def _changed_words(space: Solver, solver: Solver) -> Iterator[str]:
    """Changed choices that say something by themselves, as `on` or `2` do not."""
    values = map(str, changed_settings(space, solver).values())
    return (v for v in values if v.isalnum() and v[0].isalpha() and v.lower() not in _MUTE_WORDS)


def _weighted_order(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Drawn without replacement (Efraimidis and Spirakis, 2006). A short search only gets to the first few."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)
