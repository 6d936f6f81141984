"""Selectors that look at no features."""

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.neighbours import sampled
from satzilla.policy.planning import plan_turns
from satzilla.schedule import Slot
from satzilla.selectors.base import Selector
from satzilla.selectors.training import Training

SAMPLE = 2000  # instances behind a static schedule


class SingleBest(Selector):
    """The complete solver with the best mean cost, on every instance."""

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        return training.policy()


class StaticSchedule(Selector):
    """One schedule for all instances."""

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        return static_policy(training)


def static_policy(training: Training) -> Policy:
    scenario, (rows, solvers) = training.scenario, training.costs.shape
    if scenario.cutoff is None or not training.solved.any():
        return training.policy()
    examples, weights = sampled(np.ones(rows), SAMPLE)
    turns = plan_turns(training.runs().among(examples), weights, scenario.cutoff, np.zeros(solvers), scenario.resumes)
    return training.policy(backup=tuple(Slot(scenario.solvers[solver], float(seconds)) for solver, seconds in turns))
