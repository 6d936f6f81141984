"""Selectors that look at no features."""

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.greedy import LENGTHS, greedy_turns
from satzilla.policy.model import Situation
from satzilla.schedule import Slot
from satzilla.selectors.base import Selector
from satzilla.selectors.training import Training


class SingleBest(Selector):
    """The complete solver with the best mean cost, on every instance."""

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        return training.policy()


class StaticSchedule(Selector):
    """One greedy schedule for all instances, on runtimes blurred by `blur` in log time."""

    def __init__(self, blur: float = 0.3, seed: int = 0) -> None:
        self.blur = blur
        self.seed = seed

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        return static_policy(training, self.blur)


def static_policy(training: Training, blur: float) -> Policy:
    scenario = training.scenario
    if scenario.cutoff is None:
        return training.policy()
    runs, (rows, solvers) = training.runs(blur), training.costs.shape
    situation = Situation(scenario.cutoff, np.array([scenario.cutoff]), np.zeros((1, solvers)), scenario.resumes)
    (turns,) = greedy_turns(runs, runs.survival(LENGTHS * scenario.cutoff), np.ones((1, rows)), situation)
    slots = tuple(Slot(scenario.solvers[solver], float(seconds)) for solver, seconds in turns)
    return training.policy(backup=slots) if slots else training.policy()
