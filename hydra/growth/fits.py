"""The selector, fitted again only when the runs that it learns from have changed."""

import time
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from satzilla.hydra.problem import digest
from satzilla.policy import Policy
from satzilla.scenario import Scenario
from satzilla.schedule import Schedule, Simulation, simulate
from satzilla.selectors import Selector


class Fit(NamedTuple):
    policy: Policy
    replay: Simulation  # on its own training instances


class Fits:
    """All the scenarios have the same instances and features."""

    def __init__(self, selector: Selector, held_out: np.ndarray) -> None:
        self._selector, self._held_out = selector, held_out
        self._latest: dict[str, Fit] = {}
        self._schedules: dict[str, list[Schedule]] = {}
        self.seconds = 0.0  # that the latest fit on all instances took

    def on_all(self, runs: Scenario) -> Fit:
        if (key := _key(runs)) not in self._latest:
            started, fitted = time.monotonic(), clone(self._selector).fit(runs)
            self._latest = {key: Fit(fitted.policy_, simulate(runs, fitted.predict(runs)))}
            self.seconds = time.monotonic() - started
        return self._latest[key]

    def held_out_schedules(self, runs: Scenario) -> list[Schedule]:
        """From a selector that was fitted on the other instances."""
        if (key := _key(runs)) not in self._schedules:
            fitted = clone(self._selector).fit(runs.rows(~self._held_out))
            self._schedules[key] = fitted.predict(runs.rows(self._held_out))
        return self._schedules[key]


def _key(runs: Scenario) -> str:
    return digest(runs.solvers, runs.answers, np.array([runs.runtimes, runs.stopped_at]).tobytes())
