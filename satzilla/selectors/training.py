"""A scenario made ready for learning."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.neighbours import cover
from satzilla.policy.planning import Runs
from satzilla.scenario import Scenario
from satzilla.schedule import Slot

FLOOR = 1e-4  # of the cutoff: shorter runs all count as this long
FEATURE_SHARE = 0.2  # of the timeout, after which our own feature steps are abandoned
BLUR = 0.7  # the scale of the logistic noise on log times
SHRINKAGE = 0.35  # of a log time towards its instance's mean
_TAIL_FROM = 1 / 30  # of the cutoff: the runs that last this long show how a solver's runtimes tail off


@dataclass(frozen=True, eq=False)
class Training:
    """The instances that some solver solves, and the solvers in the order of `Policy.solvers`."""

    scenario: Scenario
    costs: np.ndarray  # PAR10 or quality; for a capped run, the PAR10 to expect
    hazards: np.ndarray  # for an unsolved run: it would outlast a time t with chance (known time / t)^hazard
    known: np.ndarray  # seconds: a solved run's time, and for any other the time that it is known to exceed

    @classmethod
    def of(cls, scenario: Scenario) -> "Training":
        if scenario.solvable.any():
            scenario = scenario.rows(scenario.solvable)
        if scenario.incomplete >= set(scenario.solvers):
            scenario = replace(scenario, incomplete=frozenset())
        costs = scenario.penalised(scenario.runtimes)
        if scenario.cutoff is None:
            whole = cls(scenario, costs, np.zeros_like(costs), costs)
        else:
            known = _known_seconds(scenario, scenario.cutoff)
            hazards = _hazards(scenario, known, scenario.cutoff)
            unsolved = (known / scenario.cutoff) ** hazards
            expected = unsolved * costs + (1 - unsolved) * np.sqrt(known * scenario.cutoff)
            whole = cls(scenario, np.where(scenario.capped, expected, costs), hazards, known)
        return whole.with_solvers(whole._order())

    @property
    def complete(self) -> np.ndarray:
        return np.array([solver not in self.scenario.incomplete for solver in self.scenario.solvers])

    @property
    def solved(self) -> np.ndarray:
        return np.isfinite(self.scenario.runtimes)

    def with_solvers(self, columns: np.ndarray) -> "Training":
        scenario = self.scenario.with_solvers([self.scenario.solvers[column] for column in columns])
        return Training(scenario, self.costs[:, columns], self.hazards[:, columns], self.known[:, columns])

    def first_solvers(self, count: int) -> "Training":
        return self.with_solvers(np.arange(min(count, len(self.scenario.solvers))))

    def rows(self, which: np.ndarray) -> "Training":
        return Training(self.scenario.rows(which), self.costs[which], self.hazards[which], self.known[which])

    def features(self, steps: tuple[str, ...]) -> tuple[tuple[str, ...], np.ndarray]:
        """The names and values of the features that vary, among those that these steps, or no steps, provide."""
        scenario = self.scenario
        provided = {name for step in scenario.steps if step.name in steps for name in step.provides}
        withheld = {name for step in scenario.steps for name in step.provides} - provided
        values = np.where(np.isfinite(scenario.features), scenario.features, np.nan)
        varies = ((values != values[0]) & ~(np.isnan(values) & np.isnan(values[0]))).any(axis=0)
        columns = [i for i, name in enumerate(scenario.feature_names) if varies[i] and name not in withheld]
        return tuple(scenario.feature_names[i] for i in columns), values[:, columns]

    def default_steps(self) -> tuple[str, ...]:
        return self.scenario.with_requirements(self.scenario.default_steps or [s.name for s in self.scenario.steps])

    def step_columns(self, steps: tuple[str, ...]) -> np.ndarray:
        names = [step.name for step in self.scenario.steps]
        return np.array([names.index(step) for step in steps], int)

    def runs(self) -> Runs:
        """The runs as distributions for similar instances."""
        scenario, failed = self.scenario, ~self.solved
        persistence = np.ones(len(scenario.solvers))
        if scenario.gave_up is not None and scenario.cutoff is not None:
            used = np.where(scenario.gave_up, np.minimum(10 * self.known / scenario.cutoff, 1), 1)
            persistence = ((used * failed).sum(axis=0) + 1) / (failed.sum(axis=0) + 1)
        logs = np.log(self.known)
        # Part of a run's lead over the others is luck, which a similar instance will not share.
        usual = np.log(self.costs[:, self.complete].clip(self.known.min(), scenario.cutoff)).mean(axis=1, keepdims=True)
        logs = np.where(failed, logs, logs + SHRINKAGE * (usual - logs))
        tails = np.where(failed, np.minimum(self.hazards * BLUR, 1), 1)
        log_times, tails = (np.ascontiguousarray(array.T, np.float32) for array in (logs, tails))
        return Runs(log_times, tails, BLUR, persistence)

    def policy(self, **parts: Any) -> Policy:
        """A policy over these solvers: with no parts given, the one that runs the best complete solver."""
        scenario = self.scenario
        incomplete = tuple(solver for solver in scenario.solvers if solver in scenario.incomplete)
        alone = (Slot(scenario.solvers[0], math.inf),)
        # Other people's tables do not say what a step that is cut short leaves behind.
        share = FEATURE_SHARE if scenario.resumes else None
        whole = Policy(scenario.solvers, scenario.cutoff, alone, incomplete, scenario.resumes, feature_share=share)
        return whole._replace(**parts)

    def _order(self) -> np.ndarray:
        shown = self.scenario.penalised(self.scenario.runtimes)  # the fallback must not rest on hopes for capped runs
        general = int(np.where(self.complete, shown.mean(axis=0), np.inf).argmin())
        others = np.delete(np.arange(self.costs.shape[1]), general)
        with_general = np.minimum(self.costs[:, others], self.costs[:, [general]]).T
        return np.array([general, *others[cover(with_general, np.ones(len(self.costs)), len(others))]])


def _known_seconds(scenario: Scenario, cutoff: float) -> np.ndarray:
    stopped = cutoff if scenario.stopped_at is None else scenario.stopped_at
    known = np.where(np.isfinite(scenario.runtimes), scenario.runtimes, stopped)
    # A solver that was never run is taken to be no faster than the fastest that was.
    known = np.where(scenario.capped, np.maximum(known, scenario.runtimes.min(axis=1, keepdims=True)), known)
    return known.clip(FLOOR * cutoff, cutoff)


def _hazards(scenario: Scenario, known: np.ndarray, cutoff: float) -> np.ndarray:
    """Each solver's Pareto exponent (finishes per unit of log time at risk); 0 where a run can never finish."""
    hopeless = np.zeros(known.shape, bool) if scenario.gave_up is None else scenario.gave_up.copy()
    if scenario.answers is not None:
        refuted = np.array(scenario.answers) == "UNSAT"
        refutes = np.isfinite(scenario.runtimes[refuted]).any(axis=0)
        hopeless |= np.outer(refuted, ~refutes & [solver in scenario.incomplete for solver in scenario.solvers])
    at_risk = np.maximum(np.log(known / (_TAIL_FROM * cutoff)), 0) * ~hopeless
    finishes = (at_risk > 0) & np.isfinite(scenario.runtimes)
    return np.where(hopeless, 0, (finishes.sum(axis=0) + 0.5) / (at_risk.sum(axis=0) + 5))
