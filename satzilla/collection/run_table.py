"""The runs of some solvers on some files: what the store has, filled in by a plan, and cross-checked."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future

import numpy as np

from satzilla.collection.rounds import Batch, Planner
from satzilla.collection.workshop import Workshop
from satzilla.scenario import Scenario
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import definition
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.instances import Instance, run_on_file
from satzilla.solvers.running.runner import Run
from satzilla.solvers.vetting import passes_vetting
from satzilla.tables.grid import folders_of

_FAILURES = {Outcome.CRASH: "crashed", Outcome.WRONG: "gave a wrong model", Outcome.MEMOUT: "ran out of memory"}


class RunTable:
    """A solver that calls a satisfiable formula unsatisfiable, even once, is dropped from the table."""

    def __init__(self, instances: Sequence[Instance], shop: Workshop, answers: Mapping[str, str] | None = None) -> None:
        """`answers` holds the user's SAT or UNSAT for some of the instances, by digest."""
        self.instances, self.shop, self._answers = list(instances), shop, dict(answers or {})
        self.solvers: list[Solver] = []
        self._runs: dict[str, dict[str, Run]] = {}  # by solver name, then digest
        if others := shop.store.other_machines(instance.digest for instance in instances):
            warn(f"the store's times from {', '.join(sorted(others))} are not used, as this machine is another type")

    def add(self, solver: Solver) -> bool:
        """Whether the solver was let in."""
        if not passes_vetting(solver, self.shop.executor, self.shop.store):
            warn(f"{solver.name} is barred: it answered UNSAT on one of the satisfiable test formulas")
            return False
        self.solvers.append(solver)
        self._runs[solver.name] = self.shop.store.runs(solver.key(), self.shop.seed)
        return True

    def fill(self, plan: Planner) -> None:
        """Make the runs that the plan asks for, until it is content or the time is up."""
        while self.shop.seconds_left > 0 and (batch := plan(self.scenario())):
            self._run(batch)

    def scenario(self) -> Scenario:
        """Without features. A run that was never made counts as stopped at once."""
        satisfiable = self._cross_check()
        shape = len(self.instances), len(self.solvers)
        runtimes, stopped_at, gave_up = np.full(shape, np.inf), np.zeros(shape), np.zeros(shape, bool)
        answers = ["SAT" if i.digest in satisfiable else self._answers.get(i.digest, "") for i in self.instances]
        for column, solver in enumerate(self.solvers):
            for row, run in self._known_runs(solver):
                if run.outcome.solved:
                    runtimes[row, column], answers[row] = run.seconds, run.outcome.value
                else:
                    stopped_at[row, column], gave_up[row, column] = run.seconds, run.outcome != Outcome.TIMEOUT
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
            answers=tuple(answers),
            incomplete=frozenset(solver.name for solver in self.solvers if not solver.engine.complete),
            resumes=True,
            solver_definitions={solver.name: definition(solver) for solver in self.solvers},
        )

    def report_failures(self) -> None:
        for solver in self.solvers:
            runs = self._known_runs(solver)
            for outcome, what in _FAILURES.items():
                if failed := [(self.instances[row].path, run.detail) for row, run in runs if run.outcome == outcome]:
                    example = ": ".join(filter(None, failed[0]))
                    warn(f"{solver.name} {what} in {len(failed)} of {len(runs)} runs, such as on {example}")

    def _known_runs(self, solver: Solver) -> list[tuple[int, Run]]:
        """Each stored run that holds under today's limits, or is a timeout at a lower cap."""
        runs, known = self._runs[solver.name], []
        for row, instance in enumerate(self.instances):
            if (run := runs.get(instance.digest)) is not None:
                if seen := run.under(self.shop.limits):
                    known.append((row, seen))
                elif run.outcome == Outcome.TIMEOUT:
                    known.append((row, run))
        return known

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

        for (instance, solver), run in self.shop.each(batch.stage, list(distinct.values()), submit):
            self.shop.store.add_run(solver.key(), instance.digest, self.shop.seed, run)
        self._runs = {solver.name: self.shop.store.runs(solver.key(), self.shop.seed) for solver in self.solvers}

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
