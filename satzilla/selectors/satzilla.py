"""SATzilla's frame around a model: solver subset, presolvers, backup solver and feature-time prediction."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.model import Model
from satzilla.policy.policy import INCOMPLETE_SHARE
from satzilla.schedule import Replay, Slot
from satzilla.selectors.base import Selector
from satzilla.selectors.training import Training

PRESOLVER_SHARES = (2 / 1200, 5 / 1200, 10 / 1200)  # the paper's seconds, as shares of its cutoff
PRESOLVER_CANDIDATES = 3  # of each kind
ENUMERATED_SOLVERS = 8  # up to this many, every subset is tried


class Candidates(NamedTuple):
    """Models for all solvers, and what they give for any subset (ascending columns)."""

    validation: Callable[[np.ndarray], np.ndarray]  # each training instance's predictions, made without it
    model: Callable[[np.ndarray], Model]


class Satzilla(Selector):
    """Xu, Hutter, Hoos and Leyton-Brown (2008). The models are fitted once, not again for each presolving schedule."""

    def __init__(self, max_solvers: int = 12, seed: int = 0) -> None:
        self.max_solvers = max_solvers
        self.seed = seed

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        raise NotImplementedError

    def _feature_time(self, values: np.ndarray, log_seconds: np.ndarray, rng: np.random.Generator) -> Model | None:
        """A model of the feature time, if this version has one."""
        return None

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        training = training.first_solvers(self.max_solvers)
        steps = training.default_steps()
        names, values = training.features(steps)
        failed = np.isnan(values).all(axis=1)
        if (~failed).sum() < 2 or len(training.scenario.solvers) == 1:
            return training.policy()
        candidates = self._candidates(training.rows(~failed), values[~failed], rng)
        trial = _Trial(training, training.step_columns(steps), failed, candidates.validation)
        subset = best_subset(trial.cost, len(training.scenario.solvers), rng)
        presolving = min(presolving_schedules(training), key=lambda slots: trial.cost(subset, slots))
        subset = np.union1d(subset, [training.scenario.solvers.index(slot.solver) for slot in presolving]).astype(int)
        if len(subset) == 1:
            return training.policy()
        chosen = training.with_solvers(subset)
        policy = chosen.policy(steps=steps, feature_names=names, presolving=presolving, model=candidates.model(subset))
        policy = self._with_feature_time(policy, chosen, values, rng)
        return policy._replace(backup=(Slot(backup_solver(policy, chosen, failed), math.inf),))

    def _with_feature_time(
        self, policy: Policy, training: Training, values: np.ndarray, rng: np.random.Generator
    ) -> Policy:
        """Predict the time of all steps from the first one's features, if it is ever over budget."""
        later = training.scenario.step_costs[:, training.step_columns(policy.steps[1:])].sum(axis=1)
        probed = np.isin(policy.feature_names, training.features(policy.steps[:1])[0])
        if policy.cutoff is None or not probed.any() or later.max() <= policy.feature_budget(policy.cutoff):
            return policy
        log_seconds = np.log(np.maximum(later, 1e-4 * policy.cutoff))
        model = self._feature_time(np.where(probed, values, np.nan), log_seconds, rng)
        return policy if model is None else policy._replace(feature_time=model, probe_steps=1)


class _Trial:
    """The validation cost of the portfolio with a subset of the solvers and some presolvers."""

    def __init__(
        self, training: Training, steps: np.ndarray, failed: np.ndarray, validation: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._training, self._steps, self._failed, self._validation = training, steps, failed, validation
        self._picks: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def cost(self, subset: np.ndarray, presolvers: tuple[Slot, ...] = ()) -> float:
        scenario = self._training.scenario
        best, best_complete = self._choices(subset)
        if scenario.cutoff is None:
            return float(self._training.costs[np.arange(len(best)), best].mean())
        replay = Replay(scenario)
        replay.run_slots(presolvers)
        replay.compute(self._steps)
        replay.run(best, np.where(best == best_complete, -1, INCOMPLETE_SHARE * (scenario.cutoff - replay.clock)))
        replay.run(best_complete, math.inf)
        return float(scenario.penalised(replay.seconds).mean())

    def _choices(self, subset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if subset.tobytes() not in self._picks:
            predictions = np.zeros((len(self._failed), len(subset)))
            predictions[~self._failed] = self._validation(subset)
            complete = np.where(self._training.complete[subset], predictions, np.inf)
            self._picks[subset.tobytes()] = subset[predictions.argmin(axis=1)], subset[complete.argmin(axis=1)]
        return self._picks[subset.tobytes()]


def best_subset(cost: Callable[[np.ndarray], float], solvers: int, rng: np.random.Generator) -> np.ndarray:
    """The cheapest subset that holds the general solver (column 0); of equals, the smallest."""

    def price(members: frozenset[int]) -> tuple[float, int]:
        return cost(np.array([0, *sorted(members)])), len(members)

    others = range(1, solvers)
    if solvers <= ENUMERATED_SOLVERS:
        found = [frozenset(members) for size in range(solvers) for members in itertools.combinations(others, size)]
    else:
        found = []
        for members in (frozenset(others), *(frozenset(s for s in others if rng.random() < 0.5) for _ in range(2))):
            while price(step := min((members ^ {solver} for solver in others), key=price)) < price(members):
                members = step
            found.append(members)
    return np.array([0, *sorted(min(found, key=price))])


def presolving_schedules(training: Training) -> list[tuple[Slot, ...]]:
    """None, one or two presolvers: a complete and an incomplete one, or any two where all are of one kind."""
    scenario = training.scenario
    if scenario.cutoff is None:
        return [()]
    quick = (scenario.runtimes <= PRESOLVER_SHARES[-1] * scenario.cutoff).sum(axis=0)
    order = [solver for solver in np.argsort(-quick, kind="stable") if quick[solver]]
    kinds = [[s for s in order if training.complete[s] == kind][:PRESOLVER_CANDIDATES] for kind in (True, False)]
    complete, incomplete = (
        [Slot(scenario.solvers[solver], share * scenario.cutoff) for solver in kind for share in PRESOLVER_SHARES]
        for kind in kinds
    )
    pairs = [(a, b) for a in complete for b in incomplete or complete if a.solver != b.solver]
    return list(dict.fromkeys([(), *((slot,) for slot in complete + incomplete), *pairs, *(p[::-1] for p in pairs)]))


def backup_solver(policy: Policy, training: Training, failed: np.ndarray) -> str:
    """The best complete solver where presolving and the features both fail, or else the best overall."""
    scenario = training.scenario
    if scenario.cutoff is not None:
        seconds = scenario.step_costs[:, training.step_columns(policy.steps)].sum(axis=1)
        limit = policy.feature_budget if policy.feature_time else policy.feature_seconds
        replay = Replay(scenario)
        replay.run_slots(policy.presolving)
        failed = (failed | (seconds > limit(scenario.cutoff))) & ~replay.solved
    costs = training.costs[failed].sum(axis=0)
    return scenario.solvers[int(np.where(training.complete, costs, np.inf).argmin())]


def out_of_fold(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray], rows: int, rng: np.random.Generator, folds: int = 3
) -> np.ndarray:
    """Join `predict(training mask, held-out mask)` over random folds."""
    fold = rng.permutation(rows) % folds
    parts = [predict(fold != k, fold == k) for k in np.unique(fold)]
    return np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))]
