from dataclasses import replace

import numpy as np
import pytest

from satzilla.evaluation import evaluate_policy
from satzilla.policy import Policy
from satzilla.scenario import FeatureStep
from satzilla.schedule import Slot
from satzilla.selectors import make_selector
from satzilla.selectors.training import Training
from tests.selectors.scenarios import formulas, specialists, table


def fit(scenario):
    return make_selector("auto").fit(scenario).policy_


def shares(plan, timeout):
    """Of the timeout, if no solver gives up."""
    totals, left = dict.fromkeys(("cdcl", "walk", "algebra"), 0.0), timeout
    for solver, seconds in plan.slots:
        totals[solver] += min(seconds, left) / timeout
        left -= min(seconds, left)
    return totals


@pytest.fixture(scope="module")
def policy():
    return fit(formulas())


@pytest.mark.parametrize("timeout", [1, 10, 60, 5000])
def test_each_kind_gets_its_solver_at_any_timeout(policy, timeout):
    general, random, parity = (policy.plan(np.full(6, kind + 0.1), timeout) for kind in range(3))
    assert shares(general, timeout)["cdcl"] > 0.75
    assert shares(random, timeout)["walk"] > 0.4
    assert parity.slots[0].solver == "algebra"
    if timeout > 60:
        assert shares(random, timeout)["cdcl"] > 0.45 and shares(parity, timeout)["algebra"] < 0.03


def test_once_the_plan_has_failed_local_search_gets_a_small_and_shrinking_share():
    policy = Policy(("cdcl", "walk", "algebra"), 5.0, (Slot("cdcl", 5),), ("walk",), resumes=True)
    within, soon, late = (shares(policy.plan(None, timeout), timeout)["walk"] for timeout in (10, 40, 4000))
    assert within == 0 < late < 0.02 < soon < 0.1


def test_the_general_solver_is_chosen_by_what_was_seen_and_not_by_hopes_for_capped_runs():
    runtimes = np.array([[1, 1, 0.4]] * 10 + [[np.inf, 9, 0.4]] + [[np.inf, np.inf, 0.4]] * 6)
    stopped_at = np.tile([0.4, 10, 10], (len(runtimes), 1))
    training = Training.of(table(runtimes, stopped_at=stopped_at, incomplete=frozenset("c")))
    hopes = dict(zip(training.scenario.solvers, training.costs.mean(axis=0), strict=True))
    assert hopes["a"] < hopes["b"] and training.scenario.solvers[0] == "b"


def test_a_stranger_goes_to_the_general_solver(policy):
    familiar, stranger = (shares(policy.plan(np.array([1.1] * 4 + rest), 10), 10) for rest in ([1.1, 1.1], [-5, 9]))
    assert familiar["cdcl"] < 0.3 and stranger["cdcl"] > 0.5 > stranger["walk"]


def test_failed_features_go_to_the_backup_solver(policy):
    plan = policy.plan(None, 10)
    assert plan.is_backup and [slot.solver for slot in plan.slots] == ["cdcl"]


def test_solvers_to_run_at_once_include_a_complete_one(policy):
    assert policy.ranking(np.full(6, 1.1), 1) == ("cdcl",)
    assert policy.ranking(np.full(6, 1.1), 2) == ("walk", "cdcl")
    assert len(policy.ranking(None, 9)) == 3


def test_a_solver_that_has_failed_for_long_loses_its_place():
    rng = np.random.default_rng(0)
    runtimes = np.where(np.arange(80)[:, None] % 4 == [1, 0], np.inf, 0.05)
    runtimes[2::4, 1] = runtimes[3::4, 1] = np.inf
    runtimes[40:] = [np.inf, 9]
    policy = fit(table(runtimes[:60], features=(np.arange(60) >= 40)[:, None] + rng.random((60, 1)) / 9, resumes=True))
    values = np.array([0.05])
    assert policy.plan(values, 10).slots[0].solver == "a"
    assert policy.plan(values, 10, 2, {"a": 2}).slots[0].solver == "b"


def test_it_falls_back_to_the_single_best_when_nothing_beats_it():
    rng = np.random.default_rng(0)
    policy = fit(table(rng.uniform(0.1, 1, (100, 1)) * [9, 5, 9.5], features=rng.random((100, 5))))
    assert policy.model is None and not policy.steps and [slot.solver for slot in policy.backup] == ["b"]


def test_it_falls_back_to_a_static_schedule_when_features_cost_too_much():
    scenario = specialists()
    policy = fit(replace(scenario, runtimes=scenario.runtimes / 10, step_costs=np.full((90, 1), 9.9)))
    assert policy.model is None and {slot.solver for slot in policy.backup} == {"a", "b", "c"}


def test_features_that_would_always_be_abandoned_are_not_used():
    scenario = specialists(resumes=True, step_costs=np.full((90, 1), 2.1))
    policy = fit(replace(scenario, runtimes=scenario.runtimes / 2))
    assert not policy.steps and len({slot.solver for slot in policy.backup}) > 1


def test_dear_steps_are_left_out_and_requirements_come_first():
    steps = (FeatureStep("dear", ("f2",)), FeatureStep("kind", ("f0",), ("base",)), FeatureStep("base", ("f1",)))
    policy = fit(specialists(steps=steps, step_costs=np.tile([4, 0.01, 0.01], (90, 1))))
    assert policy.steps == ("base", "kind") and policy.feature_names == ("f0", "f1")


def test_a_presolver_spares_easy_instances_the_features():
    scenario = specialists(step_costs=np.full((90, 1), 0.5))
    scenario.runtimes[::2, 1] = 0.01
    policy = fit(scenario)
    assert policy.presolvers(10)[0].solver == "b" and policy.presolvers(1000) == policy.presolvers(10)
    assert policy.presolvers(1)[0].seconds == pytest.approx(policy.presolvers(10)[0].seconds / 10)
    assert evaluate_policy(policy, scenario).stages["presolving"].solved == 45


def test_a_capped_run_counts_for_more_than_a_timeout_and_a_hopeless_one_does_not():
    stopped_at, gave_up = np.array([[10, 10, 0.5, 0.5]]), np.array([[False, False, False, True]])
    training = Training.of(table([[0.1, np.inf, np.inf, np.inf]], stopped_at=stopped_at, gave_up=gave_up))
    costs = dict(zip(training.scenario.solvers, training.costs[0], strict=True))
    assert costs["a"] < costs["c"] < costs["b"] == costs["d"] == 100
