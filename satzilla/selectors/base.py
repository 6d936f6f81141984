"""What all selectors share."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from satzilla.policy import Policy
from satzilla.policy.apply import schedules_for
from satzilla.scenario import Scenario
from satzilla.schedule import Schedule, simulate
from satzilla.selectors.training import Training
from satzilla.solvers.errors import InputError

MAX_INSTANCES = 10_000  # more are sampled down, which bounds the time to fit and to plan, and the file's size


class Selector(BaseEstimator):
    """The constructor only stores settings; `fit` sets `policy_`."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, scenario: Scenario) -> Self:
        """Learn from the scenario's runs and features."""
        if not scenario.runtimes.size:
            raise InputError("training needs at least one instance and one solver")
        rng = np.random.default_rng(self.seed % 2**64)
        if scenario.solvable.sum() > MAX_INSTANCES:
            scenario = scenario.rows(rng.choice(np.flatnonzero(scenario.solvable), MAX_INSTANCES, replace=False))
        self.policy_ = self._learn(Training.of(scenario), rng)
        return self

    def predict(self, scenario: Scenario) -> list[Schedule]:
        """A schedule for each instance."""
        check_is_fitted(self)
        return schedules_for(self.policy_, scenario)

    def score(self, scenario: Scenario) -> float:
        """Minus the mean PAR10 or quality, as scikit-learn maximises."""
        return -float(scenario.penalised(simulate(scenario, self.predict(scenario)).seconds).mean())

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        raise NotImplementedError
