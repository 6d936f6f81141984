"""The runs of some solvers on some files: what the store has, filled in by a plan, and cross-checked."""

import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from satzilla.collection.rounds import Batch, Planner
from satzilla.collection.workshop import Workshop
from satzilla.scenario import Scenario
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import definition
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.instances import Instance, run_on_file
from satzilla.solvers.running.faults import was_killed
from satzilla.solvers.running.machine import TYPE_VARIABLE
from satzilla.solvers.running.runner import Run
from satzilla.solvers.vetting import passes_vetting
from satzilla.tables.grid import folders_of

_FAILURES = {Outcome.CRASH: "crashed", Outcome.WRONG: "gave a wrong model", Outcome.MEMOUT: "ran out of memory"}
QUICK_CRASH_SECONDS = 1.0


class _Column(NamedTuple):
    """A solver's runs as they stand under today's limits, with an entry for each instance."""

    outcomes: np.ndarray  # "" for a run that is still to be made
    seconds: np.ndarray


class RunTable:
    """A solver that calls a satisfiable formula unsatisfiable, even once, is dropped from the table."""

    def __init__(self, instances: Sequence[Instance], shop: Workshop, answers: Mapping[str, str] | None = None) -> None:
        """`answers` holds the user's SAT or UNSAT for some of the instances, by digest."""
        self.instances, self.shop, self._answers = list(instances), shop, dict(answers or {})
        self.solvers: list[Solver] = []
        self._places: dict[str, int] = {}  # a number for each digest, which copies of a file share
        self._place_of_row = np.array([self._places.setdefault(i.digest, len(self._places)) for i in instances], int)
        self._columns: dict[str, _Column] = {}  # by the solver's key
        self._satisfiable: set[str] = set()
        self._checked_at: object = None  # the store's revision at the last cross-check
        self._crashed: set[tuple[str, str]] = set()  # the key and digest of each crash that this table has seen happen
        if others := shop.store.other_machines(instance.digest for instance in instances):
            warn(
                f"the store's times from {', '.join(sorted(others))} are not used, as the runs are now made on"
                f" {shop.executor.machine}; to use them, set {TYPE_VARIABLE} to that type where the runs are made"
            )

    def add(self, solver: Solver) -> bool:
        """Whether the solver was let in."""
        if not passes_vetting(solver, self.shop.executor, self.shop.store):
            warn(f"{solver.name} is barred: it answered UNSAT on one of the satisfiable test formulas")
            return False
        self.solvers.append(solver)
        self._checked_at = None
        self._load(solver)
        return True

    def fill(self, plan: Planner) -> None:
        """Make the runs that the plan asks for, until it is content or the time is up."""
        while self.shop.seconds_left > 0 and (batch := plan(self.scenario())):
            self._run(batch)

    def scenario(self) -> Scenario:
        """Without features. A run that was never made counts as stopped at once."""
        if (revision := self.shop.store.revision()) != self._checked_at:
            self._satisfiable, self._checked_at = self._cross_check(), revision
        shape = len(self.instances), len(self.solvers)
        runtimes, stopped_at, gave_up = np.full(shape, np.inf), np.zeros(shape), np.zeros(shape, bool)
        listed = ["SAT" if i.digest in self._satisfiable else self._answers.get(i.digest, "") for i in self.instances]
        answers = np.array(listed, "U5")
        for column, solver in enumerate(self.solvers):
            outcomes, seconds = self._columns[solver.key()]
            solved = (outcomes == "SAT") | (outcomes == "UNSAT")
            runtimes[solved, column], answers[solved] = seconds[solved], outcomes[solved]
            stopped_at[~solved, column] = seconds[~solved]
            gave_up[:, column] = ~solved & (outcomes != "TIMEOUT") & (outcomes != "")
        paths = tuple(instance.path for instance in self.instances)
        return Scenario(
            "runs",
            paths,
            tuple(solver.name for solver in self.solvers),
            runtimes,
            self.shop.limits.seconds,
            stopped_at,
            gave_up,
            families=folders_of(paths),
            answers=tuple(answers.tolist()),
            incomplete=frozenset(solver.name for solver in self.solvers if not solver.engine.complete),
            resumes=True,
            solver_definitions={solver.name: definition(solver) for solver in self.solvers},
        )

    def report_failures(self) -> None:
        for solver in self.solvers:
            outcomes = self._columns[solver.key()].outcomes
            for outcome, what in _FAILURES.items():
                if len(failed := np.flatnonzero(outcomes == outcome.value)):
                    instance, total = self.instances[failed[0]], np.count_nonzero(outcomes)
                    run = self.shop.store.run(solver.key(), instance.digest, self.shop.seed)
                    example = f"{instance.path}: {run.detail}" if run and run.detail else instance.path
                    warn(f"{solver.name} {what} in {len(failed)} of {total} runs, such as on {example}")

    def _load(self, solver: Solver) -> None:
        key, limits = solver.key(), self.shop.limits
        rows, others = self.shop.store.sorted_out(key, self.shop.seed, limits.memory_mb)
        for digest, run in others.items():
            if not _doubtful(run) or (key, digest) in self._crashed:
                # What ran out of less memory than there is now is known only to take at least that long.
                rows.append((digest, *(run.under(limits) or run._replace(outcome=Outcome.TIMEOUT))[:2]))
        digests, outcomes, times = zip(*rows, ("", "", 0.0), strict=True)  # the last stands for a missing run
        places = np.full(len(self._places) + 1, -1)  # the last takes the runs on other formulas
        places[list(map(self._places.get, digests, itertools.repeat(-1)))] = np.arange(len(digests))
        chosen = places[self._place_of_row]
        seconds = np.array(times, float)[chosen]
        ended = np.where(seconds > limits.seconds, "TIMEOUT", np.array(outcomes, "U7")[chosen])
        self._columns[key] = _Column(ended, np.minimum(seconds, limits.seconds))

    def _run(self, batch: Batch) -> None:
        # In random order, so that a budget leaves a fair sample and the time left is estimated well.
        rows = np.random.default_rng(self.shop.seed).permutation(len(self.instances))
        cells = [
            (self.instances[row], self.solvers[column]) for row in rows for column in batch.wanted[row].nonzero()[0]
        ]
        distinct = {(instance.digest, solver.key()): (instance, solver) for instance, solver in cells}

        def submit(cell: tuple[Instance, Solver]) -> Future[Run]:
            limits = self.shop.limits._replace(seconds=min(batch.cap, max(self.shop.seconds_left, 0.01)))
            return self.shop.executor.submit(run_on_file, cell[1], cell[0], limits, self.shop.seed)

        def queue(cell: tuple[Instance, Solver], run: Run) -> None:
            self.shop.store.queue_run(cell[1].key(), cell[0].digest, self.shop.seed, run)
            if run.outcome == Outcome.CRASH:
                self._crashed.add((cell[1].key(), cell[0].digest))

        self.shop.collect(batch.stage, list(distinct.values()), submit, queue)
        for solver in self.solvers:
            self._load(solver)

    def _cross_check(self) -> set[str]:
        """Bar the solvers that contradict a model or the user, and return the satisfiable formulas."""
        checked = self.shop.store.satisfiable()
        paths = {instance.digest: instance.path for instance in self.instances}
        for digest in [digest for digest, answer in self._answers.items() if answer == "UNSAT" and digest in checked]:
            warn(f"{paths[digest]} is listed as UNSAT, but a checked model shows that it is satisfiable")
            del self._answers[digest]
        satisfiable = checked | {digest for digest, answer in self._answers.items() if answer == "SAT"}
        for solver in list(self.solvers):
            if false := satisfiable & self.shop.store.refuted_by(solver.key()):
                digest = min(false, key=lambda digest: (digest not in paths, digest))
                reason = "has a checked model" if digest in checked else "is listed as SAT"
                warn(f"{solver.name} is barred: it answered UNSAT on {paths.get(digest, 'a formula')}, which {reason}")
                self.solvers.remove(solver)
        if not self.solvers:
            raise InputError("every solver is barred, so there is nothing to measure")
        return satisfiable


def _doubtful(run: Run) -> bool:
    """A crash is tried again by the next command if that costs little or it was a kill: the cause may be gone."""
    return run.outcome is Outcome.CRASH and (run.seconds < QUICK_CRASH_SECONDS or was_killed(run.detail))
