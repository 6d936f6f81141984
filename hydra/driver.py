"""The one loop behind every method: it asks for runs, keeps the workers busy, pays from the budget, and tells."""

from collections.abc import Callable
from typing import Any

from satzilla.hydra.journal import Entry, Journal
from satzilla.hydra.lanes import Lane, Lanes, Request, Ticket
from satzilla.hydra.problem import Observation, Result, Spent
from satzilla.hydra.study import SHORTEST_LIMIT, Study
from satzilla.hydra.workers import Workers
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError

# The space counts as searched after so many steps in a row that need no new run, and so many for each known run.
PATIENCE, PATIENCE_PER_RUN = 2000, 10
# A target is broken if it has only failed in so many runs of so many configurations.
BROKEN_AFTER = ((10, 3), (50, 1))

Cell = tuple[int, int]  # a configuration and a pair


class Driver:
    def __init__(self, study: Study, workers: Workers, journal: Journal, report: Callable[[Spent], None]) -> None:
        self.study, self.history, self.workers, self.journal, self.report = (
            study,
            study.history,
            workers,
            journal,
            report,
        )
        self.replayed = 0
        self._waiting: dict[Cell, list[tuple[Ticket, Request]]] = {}  # for each run under way
        self._held: list[Request] = []  # not started, since the journal may have their results
        self._failed: list[int] | None = []  # the configuration of each run, until one works
        self._last_failure = ""
        self._milestones = len(study.trajectory)
        self._clocks = workers.clocks()

    def run(self, method: Lane[Any]) -> None:
        self._lanes = Lanes(method)
        while True:
            self._ask()
            self._note_incumbents()
            if not self._waiting:
                break
            if self.journal.entries:
                self._replay()
            else:
                self._await_result()
            self.report(self.study.spent)
        if self._failed:
            raise self._broken()

    def _ask(self) -> None:
        """Past the budget the lanes still move, up to their next new run, so that they draw their conclusions."""
        steps_left = PATIENCE + PATIENCE_PER_RUN * len(self.history.results)
        while self._lanes.ready and len(self._waiting) < self.workers.jobs and steps_left:
            steps_left -= 1
            if asked := self._lanes.ask():
                self._serve(*asked)

    def _serve(self, ticket: Ticket, request: Request) -> None:
        cell = request[:2]
        if self.history.knows(*request):
            self._lanes.tell(ticket)
        elif cell in self._waiting:
            self._waiting[cell].append((ticket, request))
        elif self._affordable():
            self._waiting[cell] = [(ticket, request)]
            self._held.append(request)
            if not self.journal.entries:
                self._start_held()

    def _affordable(self) -> bool:
        spent = self.study.spent
        return spent._replace(runs=spent.runs + len(self._waiting)).share_of(self.study.budget) < 1

    def _start_held(self) -> None:
        """No run outlasts the wall-clock budget."""
        left = max(self.study.budget.wall_seconds - self.study.spent.wall_seconds, SHORTEST_LIMIT)
        for request in self._held:
            job = self.history.job(*request[:2], min(request.limit, left))
            self.workers.start(request[:2], self.study.problem.target, job)
        self._held.clear()

    def _await_result(self) -> None:
        self._start_held()
        cell, result = self.workers.finished()
        (cpu_before, wall_before), self._clocks = self._clocks, self.workers.clocks()
        runs, cpu_seconds, wall_seconds = self.study.spent
        cpu_seconds += result.spent + self._clocks[0] - cpu_before
        self.study.spent = Spent(runs + 1, cpu_seconds, wall_seconds + self._clocks[1] - wall_before)
        job = self.history.job(cell[0], cell[1], limit=0)
        self.journal.add(Entry(self.study.spent, job.settings, Observation(*job[:3], result)))
        self._tell(cell, result)

    def _replay(self) -> None:
        """Take the next result from the journal. If the method asks for others this time, it gets them all at once."""
        entries = self.journal.entries
        if run := entries[0].run:
            request = next((r for r in self._held if self.history.job(*r)[:3] == run[:3]), None)
            if request:
                self._held.remove(request)
                self.study.spent = entries.popleft().spent
                self._tell(request[:2], run.result)
            else:
                self._absorb_journal()
        else:
            entries.popleft()
        self.replayed, self._clocks = self.study.spent.runs, self.workers.clocks()

    def _absorb_journal(self) -> None:
        while self.journal.entries:
            self.study.spent, settings, run = self.journal.entries.popleft()
            if run:
                self.history.add_observation(run)
                self._check_health(self.history.configuration_of(settings), run.result)
            else:
                self.study.crown(self.history.configuration_of(settings))
        self._milestones = len(self.study.trajectory)
        waiting, self._waiting, self._held = self._waiting, {}, []
        for asked in waiting.values():
            for ticket, request in asked:
                self._serve(ticket, request)

    def _tell(self, cell: Cell, result: Result) -> None:
        self.history.add(*cell, result)
        self._check_health(cell[0], result)
        for ticket, request in self._waiting.pop(cell):
            self._serve(ticket, request)

    def _note_incumbents(self) -> None:
        if not self.journal.entries:
            for milestone in self.study.trajectory[self._milestones :]:
                self.journal.add(Entry(milestone.spent, self.history.settings[milestone.configuration], None))
        self._milestones = len(self.study.trajectory)

    def _check_health(self, configuration: int, result: Result) -> None:
        if self._failed is None:
            return
        objective = self.study.problem.objective
        if result.outcome.solved or (objective.runtime and result.outcome in (Outcome.TIMEOUT, Outcome.UNKNOWN)):
            self._failed = None
            return
        self._failed.append(configuration)
        self._last_failure = f"{result.outcome}: {result.detail}" if result.detail else str(result.outcome)
        if any(len(self._failed) >= runs and len(set(self._failed)) >= count for runs, count in BROKEN_AFTER):
            raise self._broken()

    def _broken(self) -> InputError:
        self.journal.clear()  # or the failures would be replayed after the target is mended
        return InputError(
            f"the target failed in all its {len(self._failed or ())} runs. The last: {self._last_failure}"
        )
