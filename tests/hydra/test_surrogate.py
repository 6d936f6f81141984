import numpy as np
import pytest
from scipy import integrate, stats

from satzilla.hydra.history import History
from satzilla.hydra.methods.smac import expected_improvement
from satzilla.hydra.problem import Objective, Problem, Result
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.surrogate.forest import Data, Forest
from satzilla.hydra.surrogate.model import Model
from satzilla.solvers.base import Outcome
from satzilla.solvers.parameters import Parameter


def test_one_descent_equals_the_sum_over_the_instances():
    rng = np.random.default_rng(0)
    features, weights = rng.random((9, 2)).astype(np.float32), rng.random(9)
    inputs = np.column_stack([rng.random(600), rng.integers(5, size=600) + 0.5, features[rng.integers(9, size=600)]])
    targets = 2 * inputs[:, 0] * inputs[:, 2] + np.isin(inputs[:, 1], (1.5, 4.5)) + inputs[:, 3]
    data = Data(np.ascontiguousarray(inputs.T, np.float32), np.array([0, 5, 0, 0]), features.T.copy(), weights)
    forest = Forest(data, np.tile(targets, (3, 1)), [np.arange(500)] * 3, seed=0)
    assert np.abs(forest.predict(inputs[500:]).mean(axis=0) - targets[500:]).mean() < 0.1
    each = [forest.predict(np.hstack([inputs[:20, :2], np.tile(row, (20, 1))])) for row in features]
    np.testing.assert_allclose(forest.marginal(inputs[:20, :2]), np.log(np.tensordot(weights, np.exp(each), 1)))


def test_capped_runs_are_lower_bounds_not_fast_runs():
    space, rng = Space([Parameter("x", 0.5)]), np.random.default_rng(0)
    history = History(Problem(space, None, ["only"], Objective(100), deterministic=True), 0)
    for point in space.sample(100, rng):
        result = Result(Outcome.SUCCESS, 1 + 10 * point[0]) if point[0] < 0.5 else Result(Outcome.TIMEOUT, 0.5)
        history.add(history.configuration(point), 0, result)
    fast, capped = Model(history, rng).cost(np.array([[0.1], [0.9]]))
    assert fast == pytest.approx(2, rel=0.2) and capped > 4


def test_expected_improvement_is_the_integral():
    exact = integrate.quad(lambda y: (1 - np.exp(y - 0.5)) * stats.norm.pdf(y, 0.7, 0.6), -10, 0.5)[0]
    assert expected_improvement(np.array([0.7]), np.array([0.6]), 0.5)[0] == pytest.approx(exact)
