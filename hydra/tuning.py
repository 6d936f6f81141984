"""Searching for a configuration, and measuring given ones."""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from satzilla.hydra.driver import Driver
from satzilla.hydra.journal import open_journal
from satzilla.hydra.lanes import Lane, Request
from satzilla.hydra.methods import find_method
from satzilla.hydra.problem import Budget, Observation, Problem, Spent, digest
from satzilla.hydra.study import Options, Study
from satzilla.hydra.workers import ExecutorWorkers, Workers
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.parameters import Settings
from satzilla.solvers.progress import Progress, silent

LEAST_SEEDS = 10  # for measuring a randomised target that has only one instance


class Candidate(NamedTuple):
    settings: Settings  # of the active parameters
    cost: float  # an estimate from its training runs
    runs: int


class Step(NamedTuple):
    """A new incumbent, and what had been spent by then."""

    spent: Spent
    incumbent: Candidate


class Measurement(NamedTuple):
    cost: float
    wrong: bool  # it gave a wrong answer


@dataclass(frozen=True)
class Tuned:
    study: Study
    replayed: int  # runs that came from the journal

    @property
    def spent(self) -> Spent:
        return self.study.spent

    @property
    def incumbent(self) -> Candidate:
        history, best = self.study.history, self.study.incumbent
        pairs = range(history.depth(best)) or history.costs[best]
        return Candidate(history.settings[best], history.cost(best, pairs).number, len(pairs))

    @property
    def trusted(self) -> bool:
        """False if every incumbent gave a wrong answer."""
        return self.study.incumbent not in self.study.history.barred

    @property
    def observations(self) -> list[Observation]:
        """Every run, raw and with those given as `earlier`: another search can start from them, under other bounds."""
        return self.study.history.observations()

    @property
    def trajectory(self) -> list[Step]:
        """It opens with the first configuration's cost on all its runs, and leaves out any that answered wrongly."""
        history, (first, *later) = self.study.history, self.study.trajectory
        runs = history.costs[first.configuration]
        first = first._replace(cost=history.cost(first.configuration, runs).number, runs=len(runs))
        return [
            Step(step.spent, Candidate(history.settings[step.configuration], step.cost, step.runs))
            for step in (first, *later)
            if step.configuration not in history.barred
        ]

    def bar_incumbent(self) -> None:
        """It has been caught in a wrong answer elsewhere, so the one before it takes its place."""
        self.study.history.barred.add(self.study.incumbent)

    def best(self, count: int) -> list[Candidate]:
        """The incumbent, then those that lasted longest against it, by their cost beside it on the same runs."""
        history, incumbent, ranked = self.study.history, self.incumbent, []
        theirs = history.costs[self.study.incumbent]
        for number, ours in enumerate(history.costs):
            if number != self.study.incumbent and (common := ours.keys() & theirs.keys()):
                gap = history.cost(number, common).number - history.cost(self.study.incumbent, common).number
                if math.isfinite(gap):
                    ranked.append((-len(common).bit_length(), gap, number, len(common)))
        others = [Candidate(history.settings[c], incumbent.cost + gap, runs) for _, gap, c, runs in sorted(ranked)]
        return [*([incumbent] if self.trusted else []), *others][:count]


@dataclass(frozen=True)
class Tuner:
    """Where searches run. `workers` is an open executor with a `jobs` attribute, and stays open.

    With a `work` folder each search keeps a journal there, and the same call resumes from it unless `fresh` is set.
    """

    workers: Executor | Workers
    work: StrPath | None = None
    progress: Progress = silent
    fresh: bool = False

    def tune(
        self,
        problem: Problem,
        budget: Budget,
        method: str = "smac",
        seed: int = 0,
        *,
        start: Sequence[Settings] = (),
        earlier: Iterable[Observation] = (),
        options: Options = Options(),  # noqa: B008
        stage: str = "configuring",
    ) -> Tuned:
        """The configurations in `start` are tried right after the default. The `earlier` runs cost nothing."""
        if budget.unlimited:
            raise InputError("there is no budget: limit the runs, the CPU time or the wall time")
        search, earlier = find_method(method), list(earlier)
        study = Study(problem, budget, options, self._jobs, seed, start)
        for observation in earlier:
            study.history.add_observation(observation)
        key = (method.lower(), seed, list(start), earlier, options)
        return self._drive(
            study, search(study), key, lambda spent: self.progress(stage, min(spent.share_of(budget), 1), 1)
        )

    def measure(
        self,
        problem: Problem,
        configurations: Sequence[Settings],
        seed: int = 0,
        runs: int | None = None,
        stage: str = "measuring",
    ) -> list[Measurement]:
        """Each configuration on the same uncapped runs: by default one on each instance, or the prescribed pairs."""
        study = Study(problem, Budget(), Options(), self._jobs, seed)
        history, count = study.history, len(problem.instances)
        pairs = range(min(runs or len(problem.pairs) or (count if count > 1 else LEAST_SEEDS), history.most_runs))
        numbers = [history.configuration_of(settings) for settings in configurations]
        total = len(set(numbers)) * len(pairs)
        key = ("measure", seed, list(configurations), len(pairs))
        self._drive(
            study, _every_run(study, numbers, pairs), key, lambda spent: self.progress(stage, spent.runs, total)
        )
        return [Measurement(history.recorded_cost(c, pairs).number, c in history.barred) for c in numbers]

    def restart(self, problem: Problem, budget: Budget, count: int, seed: int = 0, **how: Any) -> list[Tuned]:
        """So many independent searches, which share the budget. The best on the whole training set comes first."""
        if not 1 <= count <= budget.runs:
            raise InputError(f"the number of restarts must be from 1 to the number of runs, not {count}")
        if count == 1:
            return [self.tune(problem, budget, seed=seed, **how)]
        runs = budget.runs if math.isinf(budget.runs) else budget.runs // count
        share = Budget(runs, budget.cpu_seconds / count, budget.wall_seconds / count)
        searches = [
            self.tune(problem, share, seed=seed * count + n, stage=f"search {n + 1} of {count}", **how)
            for n in range(count)
        ]
        found = self.measure(problem, [s.incumbent.settings for s in searches], seed, stage="comparing the searches")
        order = sorted(range(count), key=lambda n: (found[n].wrong, found[n].cost))
        return [searches[n] for n in order]

    @property
    def _jobs(self) -> int:
        return getattr(self.workers, "jobs", 1)

    def _drive(self, study: Study, lane: Lane[None], key: object, report: Callable[[Spent], None]) -> Tuned:
        workers = ExecutorWorkers(self.workers, self._jobs) if isinstance(self.workers, Executor) else self.workers
        path = None
        if self.work is not None:
            path = Path(self.work, "journals", f"{digest(study.problem.identity(), key)}.jsonl")
        with open_journal(path, self.fresh) as journal:
            driver = Driver(study, workers, journal, report)
            driver.run(lane)
        return Tuned(study, driver.replayed)


def _every_run(study: Study, configurations: list[int], pairs: range) -> Lane[None]:
    """Instance by instance, since a worker keeps its last formula."""
    requests = (Request(c, pair, study.history.limit(pair)) for pair in pairs for c in dict.fromkeys(configurations))

    def work() -> Lane[None]:
        yield from requests

    yield from study.in_parallel(work)
