"""A fitted selector: what to run before the features, which features, and what to run after them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satzilla.policy.model import Model, Situation, Turns, require
from satzilla.schedule import Slot

REACH = 2.0  # recorded runs are trusted up to this multiple of their cutoff
# Of the time past that reach, the best general solver gets the first share, or the second if no other could refute.
GENERAL_SHARE, SOLE_COMPLETE_SHARE = 1 / 3, 1 / 2
LONG_SHOT_SHARE = 0.15  # of the first round, for the incomplete solvers that the plan thought little of
ROUNDS = 12  # each doubles the time; after them the general solver keeps the rest
INCOMPLETE_SHARE = 0.5  # of the time left, for an incomplete solver that is predicted to be the best
_BATCH = 256  # instances planned at once


class Plan(NamedTuple):
    """What to do for one instance once its features are known."""

    slots: tuple[Slot, ...]  # the last is a complete solver's, until the end
    predictions: dict[str, float]  # in `Policy.prediction_unit`, best first; empty if no model was asked
    reserves: tuple[str, ...]  # the other complete solvers, best first, should the last slot's crash
    is_backup: bool  # whether the features failed


class Policy(NamedTuple):
    """Times are in seconds. A `timeout` counts from the start, may differ from the cutoff, and is None for no limit."""

    solvers: tuple[str, ...]  # the best general solver, then each one that adds most to those before it
    cutoff: float | None  # of the training runs; None if they measure quality
    backup: tuple[Slot, ...]  # for one cutoff; the whole schedule if there is no model
    incomplete: tuple[str, ...] = ()  # empty if all are, as a schedule has to end somehow
    resumes: bool = False
    presolving: tuple[Slot, ...] = ()
    steps: tuple[str, ...] = ()
    feature_names: tuple[str, ...] = ()
    feature_share: float | None = None  # of the timeout, after which the features are abandoned
    model: Model | None = None
    # Predicts log seconds for all steps from the features of the first `probe_steps`, the others being NaN.
    feature_time: Model | None = None
    probe_steps: int = 0

    @property
    def prediction_unit(self) -> str:
        """What the numbers in `Plan.predictions` are; less is always better."""
        return "" if self.model is None else self.model.UNIT if self.cutoff else "predicted cost"

    def presolvers(self, timeout: float | None) -> tuple[Slot, ...]:
        """The slots before the features. They shrink with a short timeout, but a long one makes features no dearer."""
        scale = min(1.0, timeout / self.cutoff) if timeout is not None and self.cutoff else 1.0
        return tuple(Slot(solver, seconds * scale) for solver, seconds in self.presolving)

    def feature_seconds(self, timeout: float | None) -> float:
        """How long the feature steps may take in all."""
        return math.inf if timeout is None or self.feature_share is None else self.feature_share * timeout

    def affordable(self, values: np.ndarray, timeout: float | None) -> np.ndarray:
        """For each row of values from the first `probe_steps` steps, whether to compute the other steps."""
        if self.feature_time is None or timeout is None:
            return np.ones(len(values), bool)
        return self.feature_time.predict(values)[:, 0] <= math.log(self.feature_budget(timeout))

    @staticmethod
    def feature_budget(timeout: float) -> float:
        """The predicted feature time above which SATzilla goes straight to its backup solver."""
        return max(0.1 * timeout, 1e-9)

    def plan(
        self,
        values: np.ndarray | None,
        timeout: float | None,
        elapsed: float = 0.0,
        spent: Mapping[str, float] | None = None,
    ) -> Plan:
        """The rest of the schedule, from the values of `feature_names` (None if they failed) and the time used."""
        row = np.full(len(self.feature_names), np.nan) if values is None else np.asarray(values, float)
        used = np.array([[(spent or {}).get(solver, 0.0) for solver in self.solvers]])
        return self.plans(row[None], np.array([values is None]), timeout, np.array([elapsed]), used)[0]

    def plans(
        self, values: np.ndarray, failed: np.ndarray, timeout: float | None, elapsed: np.ndarray, spent: np.ndarray
    ) -> list[Plan]:
        """`plan` for many instances; each array has a row an instance, and `spent` a column for each of `solvers`."""
        values = np.where(np.isfinite(values), values, np.nan)
        situation = self.situation(timeout, elapsed, spent)
        plans: dict[int, Plan] = {}
        if self.model is not None:
            usable = np.flatnonzero(~failed & (self.model.READS_GAPS | ~np.isnan(values).all(axis=1)))
            for rows in (usable[start : start + _BATCH] for start in range(0, len(usable), _BATCH)):
                advice = self.model.advise(values[rows], self.situation(timeout, elapsed[rows], spent[rows]))
                plans.update(zip(rows.tolist(), self.follow(*advice, timeout, elapsed[rows]), strict=True))
        for row in set(range(len(values))) - plans.keys():
            scale = situation.left[row] / (self.cutoff or 1) or 1.0
            turns = [(self.solvers.index(solver), seconds * scale) for solver, seconds in self.backup]
            slots, reserves = self._finish(turns, range(len(self.solvers)), timeout, float(elapsed[row]))
            plans[row] = Plan(slots, {}, reserves, self.model is not None)
        return [plans[row] for row in range(len(values))]

    def situation(self, timeout: float | None, elapsed: np.ndarray, spent: np.ndarray) -> Situation:
        """What a model needs to know of the clock."""
        horizon = max(min(REACH * (self.cutoff or 1), math.inf if timeout is None else timeout), 1e-9)
        # Reading a large file can use up the horizon when the timeout is still far off.
        until = np.inf if timeout is None else timeout - elapsed
        left = np.maximum(np.minimum(np.maximum(horizon - elapsed, horizon / 2), until), 0)
        return Situation(left, spent, self.resumes)

    def follow(
        self, predictions: np.ndarray, turns: list[Turns] | None, timeout: float | None, elapsed: np.ndarray
    ) -> list[Plan]:
        """Plans from a model's advice."""
        plans = []
        left = self.situation(timeout, elapsed, predictions).left.tolist()
        for row, (costs, now) in enumerate(zip(predictions.tolist(), elapsed.tolist(), strict=True)):
            order = sorted(range(len(costs)), key=costs.__getitem__)
            if turns is not None:
                own = turns[row]
            elif self.solvers[order[0]] in self.incomplete:
                own = [(order[0], INCOMPLETE_SHARE * left[row])]
                own += [(next(s for s in order if self.solvers[s] not in self.incomplete), left[row] - own[0][1])]
            else:
                own = [(order[0], math.inf)]
            slots, reserves = self._finish(own, order, timeout, now)
            plans.append(Plan(slots, {self.solvers[s]: costs[s] for s in order}, reserves, False))
        return plans

    def ranking(self, values: np.ndarray | None, n: int) -> tuple[str, ...]:
        """The `n` solvers that are best run at once, at least one of them complete."""
        order = list(self.solvers)
        if self.model is not None and values is not None and np.isfinite(values).any():
            order = [self.solvers[s] for s in self.model.team(np.where(np.isfinite(values), values, np.nan))]
        complete = next(solver for solver in order if solver not in self.incomplete)
        return tuple(order[:n]) if complete in order[:n] else (*order[: n - 1], complete)

    def _finish(
        self, turns: Turns, order: Sequence[int], timeout: float | None, elapsed: float
    ) -> tuple[tuple[Slot, ...], tuple[str, ...]]:
        """Stretch turns to the timeout and end them on a complete solver; also give the reserves."""
        planned = sum(seconds for _, seconds in turns)
        if self.cutoff and 0 < planned < math.inf:
            left = math.inf if timeout is None else timeout - elapsed
            if not self.resumes and left < math.inf:
                turns = [(solver, seconds * left / planned) for solver, seconds in turns]
            elif self.resumes and (timeout is None or timeout > REACH * self.cutoff):
                incomplete = [s for s in order if self.solvers[s] in self.incomplete]
                turns = turns + _rounds(turns, incomplete, max(planned, self.cutoff), left - planned)
        complete = [self.solvers[s] for s in order if self.solvers[s] not in self.incomplete]
        slots: list[Slot] = []
        for solver, seconds in turns:
            joined = slots.pop().seconds if slots and slots[-1].solver == self.solvers[solver] else 0.0
            if seconds + joined > 0:
                slots.append(Slot(self.solvers[solver], float(seconds + joined)))
        last = slots[-1].solver if slots and slots[-1].solver in complete else complete[0]
        if self.resumes:  # time that others leave unused goes to the solver that has had the most
            last = max(complete, key=lambda solver: sum(slot.seconds for slot in slots if slot.solver == solver))
        if slots and slots[-1].solver == last:
            slots.pop()
        return (*slots, Slot(last, math.inf)), tuple(solver for solver in complete if solver != last)

    def check(self) -> None:
        """Raise ValueError unless the parts fit together."""
        names = (*self.solvers, *self.steps, *self.feature_names)
        require(all(isinstance(name, str) for name in names) and len(set(self.solvers)) == len(self.solvers), "name")
        require(self.solvers and self.solvers[0] not in self.incomplete, "list of solvers")
        require(self.cutoff is None or 0 < self.cutoff < math.inf, "cutoff")
        require(self.feature_share is None or self.feature_share > 0, "feature share")
        require(self.backup and 0 <= self.probe_steps <= len(self.steps), "backup or probe")
        require(all(s.solver in self.solvers and s.seconds > 0 for s in (*self.presolving, *self.backup)), "slot")
        for model, outputs in ((self.model, len(self.solvers)), (self.feature_time, 1)):
            if model is not None:
                require(isinstance(model, Model), "model")
                model.check(len(self.feature_names), outputs)


def _rounds(turns: Turns, incomplete: Sequence[int], length: float, left: float) -> Turns:
    """Rounds of doubling length, shared by the general solver and those that had much of the turns' time.

    The plan has failed by now, so the other incomplete solvers open each round: where they work at all, they are
    quick. Their turns grow only with the square root of the rounds.
    """
    totals: dict[int, float] = {}
    for solver, seconds in turns:
        totals[solver] = totals.get(solver, 0.0) + seconds
    major = {solver: seconds for solver, seconds in totals.items() if seconds >= max(totals.values()) / 3}
    general = GENERAL_SHARE if major.keys() - {0, *incomplete} else SOLE_COMPLETE_SHARE
    shares = {solver: (1 - general) * seconds / sum(major.values()) for solver, seconds in major.items()}
    shares[0] = shares.pop(0, 0.0) + general
    long_shots = [solver for solver in incomplete if solver not in shares]
    rounds: Turns = []
    for number in range(ROUNDS):
        if left > 0:
            spare = LONG_SHOT_SHARE * 0.5 ** (number / 2) if long_shots else 0.0
            rounds += [(solver, spare / len(long_shots) * min(length, left)) for solver in long_shots]
            rounds += [(solver, (1 - spare) * share * min(length, left)) for solver, share in shares.items()]
        left, length = left - length, 2 * length
    return rounds
