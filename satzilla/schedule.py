"""Schedules, and the one simulator that replays them on recorded runs."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from satzilla.scenario import Scenario

STAGES = ("presolving", "features", "selected", "backup")


class Slot(NamedTuple):
    """A solver's turn, in seconds of its own; `inf` means until the end. If it gives up, the next slot starts early."""

    solver: str
    seconds: float


class Schedule(NamedTuple):
    """All that is done for one instance, in order."""

    presolvers: tuple[Slot, ...] = ()
    steps: tuple[str, ...] = ()  # feature steps
    slots: tuple[Slot, ...] = ()
    reserves: tuple[str, ...] = ()  # each takes over if the solver before it gives up
    feature_seconds: float = math.inf  # the steps are abandoned after this long
    is_backup: bool = False  # whether the slots were chosen without features, because those failed

    def listed(self, cutoff: float | None) -> list[str | tuple[str, float | None]]:
        """The form of the Open Algorithm Selection Challenge: step names and (solver, seconds) pairs."""

        def pairs(slots: Sequence[Slot]) -> list[tuple[str, float | None]]:
            return [(solver, seconds if math.isfinite(seconds) else cutoff) for solver, seconds in slots]

        return [*pairs(self.presolvers), *self.steps, *pairs(self.slots)]


class Replay:
    """The state of every instance of a scenario, part of the way through its schedule.

    A run that was stopped below the cutoff counts as unsolved however long its slot is.
    """

    def __init__(self, scenario: "Scenario") -> None:
        self._scenario = scenario
        self._cutoff = math.inf if scenario.cutoff is None else scenario.cutoff
        self._rows = np.arange(len(scenario.instances))
        self.clock = np.zeros(len(self._rows))
        self.solved = np.zeros(len(self._rows), bool)
        self.spent = np.zeros(scenario.runtimes.shape)  # the longest that each solver has got

    @property
    def running(self) -> np.ndarray:
        return ~self.solved & (self.clock < self._cutoff)

    @property
    def seconds(self) -> np.ndarray:
        """When each instance was solved, or inf."""
        return np.where(self.solved, self.clock, np.inf)

    def run(self, solver: np.ndarray | int, seconds: np.ndarray | float) -> None:
        """Give each instance's solver (a column of the scenario) a slot; a negative length is no slot."""
        scenario, cell = self._scenario, (self._rows, solver)
        done = self.spent[cell] if scenario.resumes else 0.0
        needed = scenario.runtimes[cell] - done
        ends = needed
        if scenario.gave_up is not None and scenario.stopped_at is not None:
            ends = np.where(scenario.gave_up[cell], np.maximum(scenario.stopped_at[cell] - done, 0), needed)
        used = self._advance(
            np.minimum(ends, seconds), np.isfinite(needed) & (needed <= seconds), np.greater_equal(seconds, 0)
        )
        self.spent[cell] = np.maximum(self.spent[cell], done + used)

    def run_slots(self, slots: Sequence[Slot]) -> None:
        """Run the same slots on every instance."""
        for solver, seconds in slots:
            self.run(self._scenario.solvers.index(solver), seconds)

    def compute(self, steps: np.ndarray, limit: np.ndarray | float = math.inf) -> np.ndarray:
        """Pay for a row of feature steps (columns of the scenario, or -1) for each instance; say which were in time."""
        left = np.full(len(self._rows), limit, float)
        for step in np.broadcast_to(steps, (len(left), steps.shape[-1])).T:
            cost = np.where(step >= 0, self._scenario.step_costs[self._rows, step], 0)
            presolved = self._scenario.step_status[self._rows, step] == "presolved"
            self._advance(np.minimum(cost, left), presolved & (cost <= left), (step >= 0) & (left >= 0))
            left -= cost
        return left >= 0

    def _advance(self, seconds: np.ndarray, succeeds: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        active, left = wanted & ~self.solved, self._cutoff - self.clock
        used = np.where(active, np.minimum(seconds, left), 0)
        self.solved |= active & succeeds & (seconds <= left) & (left > 0)
        self.clock = np.minimum(self.clock + used, self._cutoff)
        return used


class Simulation(NamedTuple):
    """What became of each instance."""

    seconds: np.ndarray  # inf if unsolved; without a cutoff, the quality that the first slot's solver reaches
    stage_seconds: np.ndarray  # a column for each of STAGES
    solved_in: np.ndarray  # an index into STAGES, or -1


def simulate(scenario: "Scenario", schedules: Sequence[Schedule]) -> Simulation:
    """Replay a schedule for each instance."""
    columns = {name: column for column, name in enumerate(scenario.solvers)}
    rows = np.arange(len(schedules))
    stage_seconds, solved_in = np.zeros((len(rows), len(STAGES))), np.full(len(rows), -1)
    last_stage = np.array([STAGES.index("backup" if s.is_backup else "selected") for s in schedules], int)
    if scenario.cutoff is None:
        quality = scenario.runtimes[rows, [columns[s.slots[0].solver] for s in schedules]]
        return Simulation(quality, stage_seconds, np.where(np.isfinite(quality), last_stage, -1))
    replay = Replay(scenario)

    def run(slots: list[tuple[Slot, ...]]) -> None:
        solvers = _padded([[columns[slot.solver] for slot in row] for row in slots], int)
        lengths = _padded([[slot.seconds for slot in row] for row in slots], float)
        for solver, seconds in zip(solvers.T, lengths.T, strict=True):
            replay.run(solver, seconds)

    def book(stage: np.ndarray | int) -> None:
        stage_seconds[rows, stage] = np.maximum(replay.clock - stage_seconds.sum(axis=1), 0)
        np.copyto(solved_in, stage, where=replay.solved & (solved_in < 0))

    run([s.presolvers for s in schedules])
    book(STAGES.index("presolving"))
    step_columns = {step.name: column for column, step in enumerate(scenario.steps)}
    steps = _padded([[step_columns[name] for name in s.steps] for s in schedules], int)
    replay.compute(steps, np.array([s.feature_seconds for s in schedules]))
    book(STAGES.index("features"))
    run([(*s.slots, *(Slot(name, math.inf) for name in s.reserves)) for s in schedules])
    book(last_stage)
    return Simulation(replay.seconds, stage_seconds, solved_in)


def _padded(rows: Sequence[Sequence[float]], kind: type) -> np.ndarray:
    table: np.ndarray = np.full((len(rows), max(map(len, rows), default=0)), -1, kind)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table
