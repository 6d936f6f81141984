from dataclasses import replace

import numpy as np
import pytest
import xgboost
from scipy.stats import truncnorm

from satzilla.evaluation import evaluate_policy
from satzilla.policy.ensembles import duels_lost, margins
from satzilla.policy.trees import ranked
from satzilla.scenario import FeatureStep
from satzilla.selectors import make_selector
from satzilla.selectors.boosting import flattened
from satzilla.selectors.censoring import imputed
from satzilla.selectors.forests import tree_sums
from satzilla.selectors.ridge import fit_mixture
from satzilla.selectors.satzilla import best_subset, out_of_fold
from satzilla.selectors.trees import rank_edges
from tests.selectors.scenarios import specialists, table


def test_imputation_is_the_mean_of_the_truncated_normal():
    bounds, censored = np.array([-1.0, 1, 1, -1]), np.array([False, True, False, True])
    filled = imputed(np.zeros_like, bounds, censored, 9, rounds=1)
    assert filled == pytest.approx([-1, truncnorm.mean(1, np.inf), 1, truncnorm.mean(-1, np.inf)])


def test_ridge_finds_a_product_and_sees_past_the_cutoff():
    rng = np.random.default_rng(0)
    tamed = rng.normal(size=(400, 6))
    truth = 2 * tamed[:, :1] + tamed[:, 1:2] + tamed[:, :1] * tamed[:, 1:2] / 2
    censored = truth > 1
    errors = [
        np.abs(fit_mixture(np.sinh(tamed), truth.clip(max=1), mask, 99, np.zeros(400)).predict(np.sinh(tamed)) - truth)
        for mask in (censored, censored & False)
    ]
    assert errors[0][censored].mean() < errors[1][censored].mean() / 3


def test_the_hierarchy_fits_classes_with_opposite_trends():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 3))
    satisfiable = values[:, 0] > 0
    truth = np.where(satisfiable, 3, -3)[:, None] + np.where(satisfiable, 2, -2)[:, None] * np.arcsinh(values[:, 1:2])
    flat, mixed = (
        np.abs(fit_mixture(values, truth, truth > 99, 99, labels).predict(values) - truth).mean()
        for labels in (np.zeros(300), satisfiable)
    )
    assert mixed < flat / 2


def test_flattened_trees_predict_what_xgboost_does():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((200, 4)) < 0.1, np.nan, rng.normal(size=(200, 4)))
    edges = rank_edges(values[:100], 63)
    data = xgboost.DMatrix(ranked(values[:100], edges), np.nansum(values[:100] ** 2, axis=1))
    booster = xgboost.train({"base_score": 0, "nthread": 1}, data, 10)
    expected = booster.predict(xgboost.DMatrix(ranked(values, edges)))
    assert tree_sums([flattened(booster, edges, 0)]).predict(values)[:, 0] == pytest.approx(expected, abs=1e-4)


def test_a_tie_in_votes_goes_to_the_winner_among_the_tied():
    # 0 and 1 each lose once, and 1 beats 0, although 0 has the wider margins.
    assert duels_lost(margins(np.array([[-0.1, 1, 1, 0.1, -0.1, 0.1]]), 4)).argsort()[0, :2].tolist() == [1, 0]


@pytest.mark.parametrize("solvers", [5, 12])
def test_subset_selection_keeps_what_helps(solvers):
    def cost(subset):
        return len({2, 4} - set(subset)) + (3 in subset)

    assert best_subset(cost, solvers, np.random.default_rng(0)).tolist() == [0, 2, 4]


def test_out_of_fold_predictions_come_back_in_order_and_unseen():
    assert out_of_fold(
        lambda seen, unseen: np.flatnonzero(unseen & ~seen), 8, np.random.default_rng(0)
    ).tolist() == list(range(8))


def test_presolver_backup_subset_and_next_best():
    scenario = specialists(120, step_costs=np.full((120, 1), 0.5))
    runtimes = np.column_stack([scenario.runtimes, np.full((120, 2), np.inf)])
    runtimes[:30, 3] = 0.01
    runtimes[110:] = [np.inf, np.inf, 1, np.inf, np.inf]
    runtimes[:60, 0] = np.minimum(runtimes[:60, 0], 9)
    scenario.features[110:] = np.nan
    scenario = table(runtimes, features=scenario.features, step_costs=scenario.step_costs, incomplete=frozenset("d"))
    policy = make_selector("pairwise").fit(scenario).policy_
    assert [slot.solver for slot in policy.presolvers(10)] == ["d"]
    assert policy.solvers[0] == "a" and "e" not in policy.solvers
    assert [slot.solver for slot in policy.plan(None, 10).slots] == ["c"]
    plan = policy.plan(scenario.features[100], 10)
    assert [plan.slots[-1].solver, *plan.reserves] == [solver for solver in plan.predictions if solver != "d"]


@pytest.mark.parametrize("name", ["satzilla-09", "satzilla-12"])
def test_features_that_would_take_too_long_are_not_started(name):
    scenario = specialists(steps=(FeatureStep("size", ("f2",)), FeatureStep("rest", ("f0", "f1"), ("size",))))
    size = scenario.features[:, 2]
    scenario = replace(scenario, step_costs=np.column_stack([size * 0, np.exp(10 * size - 7)]))
    schedules = evaluate_policy(make_selector(name).fit(scenario).policy_, scenario).schedules.values()
    for schedule, large in zip(schedules, size, strict=True):
        if abs(large - 0.7) > 0.1:
            assert (schedule.steps, schedule.is_backup) == (
                (("size",), True) if large > 0.7 else (("size", "rest"), False)
            )
