import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from satzilla.evaluation import evaluate_policy
from satzilla.portfolio import Portfolio
from satzilla.selectors import SELECTORS, make_selector
from satzilla.solvers.errors import InputError
from tests.selectors.scenarios import awkward, formulas, specialists

LEARNERS = [name for name in SELECTORS if name not in ("single-best", "static")]


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("cutoff", [0.01, 5000])
def test_it_learns_who_solves_what_at_any_scale(name, cutoff):
    policy = make_selector(name).fit(specialists(cutoff=cutoff)).policy_
    assert evaluate_policy(policy, specialists(seed=1, cutoff=cutoff)).portfolio.closed_gap.value > 0.85


@pytest.mark.parametrize("name", LEARNERS)
def test_it_learns_qualities(name):
    train, test = (specialists(seed=seed) for seed in (0, 1))
    train, test = (replace(s, cutoff=None, runtimes=-1 / s.runtimes, maximize=True) for s in (train, test))
    result = evaluate_policy(make_selector(name).fit(train).policy_, test)
    assert result.portfolio.closed_gap.value > 0.85
    assert result.virtual_best.par10.value > result.single_best.par10.value > 0


@pytest.mark.parametrize("name", SELECTORS)
def test_a_clone_and_a_saved_copy_give_the_same_schedules(name, tmp_path):
    scenario, selector = formulas(60), make_selector(name, seed=3)
    expected = selector.fit(scenario).predict(scenario)
    Portfolio(clone(selector).fit(scenario).policy_).save(tmp_path / "p")
    assert list(evaluate_policy(Portfolio.load(tmp_path / "p").policy, scenario).schedules.values()) == expected
    assert selector.score(scenario) == pytest.approx(-evaluate_policy(selector.policy_, scenario).portfolio.par10.value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SELECTORS)
def test_awkward_tables_give_schedules_that_end_on_a_complete_solver(name, tmp_path):
    for seed in range(25):
        scenario = awkward(seed)
        Portfolio(make_selector(name).fit(scenario).policy_).save(tmp_path / "p")
        policy = Portfolio.load(tmp_path / "p").policy
        complete = set(scenario.solvers) - scenario.incomplete or set(scenario.solvers)
        assert math.isfinite(evaluate_policy(policy, scenario).portfolio.par10.value)
        for values in (None, np.full(len(policy.feature_names), 1.0), np.full(len(policy.feature_names), -1e308)):
            assert complete & set(policy.ranking(values, 1))
            for timeout, elapsed in ((None, 0), (1e-3, 1), (10, 0.1), (1e9, 1e5)):
                *first, last = (plan := policy.plan(values, timeout, elapsed, {"a": elapsed})).slots
                assert last.solver in complete and last.seconds == math.inf
                assert all(0 < slot.seconds < math.inf for slot in first)
                assert set(plan.reserves) <= complete - {last.solver}


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="choose from auto, "):
        make_selector("best")
