"""What the conformance suite does not ask of `spo`, `boms` and `rembo`."""

import numpy as np
import pytest

from satzilla.hydra.problem import Budget, Objective, Problem
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.surrogate.gaussian import encoded
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.parameters import Parameter, when
from tests.hydra.simulation import Simulated, SimulatedWorkers


@pytest.mark.parametrize(("method", "parameters", "runs"), [("spo", 3, 40), ("boms", 3, 40), ("rembo", 100, 100)])
def test_a_smooth_minimum_is_found_far_more_exactly_than_at_random(method, parameters, runs):
    def gap(method):
        target = Simulated(lambda settings, *_: 1 + (settings["x0"] - 0.2) ** 2 + (settings["x2"] - 0.7) ** 2)
        space = Space([Parameter(f"x{i}", 0.5) for i in range(parameters)])
        problem = Problem(space, target, ("0",), Objective(1000, runtime=False), deterministic=True)
        return Tuner(SimulatedWorkers()).tune(problem, Budget(runs), method).incumbent.cost - 1

    assert gap(method) < gap("random") / 20


def test_choices_are_equally_far_apart_and_inactive_parameters_make_no_difference():
    space = Space([Parameter("mode", "a", choices=tuple("abc")), Parameter("x", 0.5, active_if=when(mode="c"))])
    settings = ({"mode": "a", "x": 0.1}, {"mode": "b", "x": 0.9}, {"mode": "c", "x": 0.25})
    inputs = encoded(space, np.array([space.point(each) for each in settings]))
    assert inputs.tolist() == [[0.5, 1, 0, 0], [0.5, 0, 1, 0], [0.25, 0, 0, 1]]
