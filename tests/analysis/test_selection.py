import numpy as np
import pytest

from satzilla.analysis.report import analyze_scenario
from satzilla.evaluation import cross_validate
from satzilla.policy import Policy
from satzilla.policy.model import Model
from satzilla.schedule import Slot
from satzilla.selectors import Selector, make_selector
from tests.analysis.scenarios import awkward, specialists


class CostsBySide(Model):
    costs: np.ndarray

    def predict(self, values):
        return self.costs[values[:, 1].astype(int)]


class BySide(Selector):
    """Runs the best solver for the value of `side`, so that the right figures are known exactly."""

    def fit(self, scenario):
        costs = np.array([scenario.costs()[scenario.features[:, 1] == side].mean(axis=0) for side in (0, 1)])
        inputs = {"steps": ("all",), "feature_names": scenario.feature_names, "model": CostsBySide(costs=costs)}
        self.policy_ = Policy(scenario.solvers, scenario.cutoff, (Slot(scenario.solvers[0], np.inf),), **inputs)
        return self


@pytest.fixture(scope="module")
def analysis():
    return analyze_scenario(specialists(), retrain=True, stages=True, selector=BySide())


def test_retraining_charges_for_the_instances_that_are_lost(analysis):
    marginals = {name: result.selector_marginal.value for name, result in analysis.solvers.items()}
    assert marginals == pytest.approx({"left": (100 - 7.25) / 2, "right": (100 - 7.25) / 2, "useless": 0})


def test_stages_account_for_all_time_and_instances(analysis):
    assert analysis.stages["features"].seconds.value == 0.25
    assert analysis.stages["selected"].solved.value == 120
    assert sum(stage.seconds.value for stage in analysis.stages.values()) == pytest.approx(analysis.selector.cost.value)


def test_only_the_telling_feature_matters(analysis):
    assert list(analysis.features) == ["side", "noise"]
    assert analysis.features["side"].loss.low > 30
    assert analysis.features["side"].choice_changed == pytest.approx(0.5, abs=0.1)
    assert analysis.features["noise"].loss.value == 0


def test_the_default_selector_finds_the_specialists():
    solvers = analyze_scenario(specialists(), added=["left", "useless"], retrain=True).solvers
    assert solvers["left"].selector_marginal.low > 20 > solvers["useless"].selector_marginal.high
    assert solvers["right"].selector_marginal is None


def test_the_selector_is_scored_as_evaluate_scores_it():
    with pytest.warns(UserWarning, match="without features"):
        analysis = analyze_scenario(awkward(), stages=True, selector="static", seed=3)
    assert analysis.selector.cost.value == pytest.approx(
        cross_validate(awkward(), "static", seed=3).portfolio.par10.value
    )


def test_an_added_solver_beside_a_trained_portfolio():
    scenario = specialists()
    policy = make_selector("single-best").fit(scenario.with_solvers(["left"])).policy_
    _, beside = analyze_scenario(scenario, added=["right"], policy=policy).added
    assert (beside.against, beside.old_cost, beside.new_cost, beside.newly_solved.value) == ("portfolio", 53.5, 7, 60)
