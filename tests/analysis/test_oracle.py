from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from satzilla.analysis import oracle
from satzilla.analysis.bootstrap import estimate_means
from satzilla.analysis.clusters import rank_correlations
from satzilla.analysis.oracle import analyze_runs
from satzilla.analysis.report import analyze_scenario
from satzilla.analysis.subsets import swapped_subsets
from satzilla.solvers.errors import InputError
from tests.analysis.scenarios import table

INF = np.inf
SHAPES = st.tuples(st.integers(1, 7), st.integers(1, 5))
RUNTIMES = arrays(float, SHAPES, elements=st.sampled_from([0, 1, 1, 2.5, 7, 10, INF, INF]), fill=st.nothing())
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def cost(runtimes, columns):
    """PAR10 of a virtual best at cutoff 10, by its definition."""
    return np.mean([min([100, *row[list(columns)]]) for row in runtimes if row.min() <= 10])


@seeded
@given(RUNTIMES)
def test_contributions_equal_brute_force(runtimes):
    assume(np.isfinite(runtimes).any())
    scenario, everyone = table(runtimes), range(runtimes.shape[1])
    analysis = analyze_runs(scenario)
    for solver, name in enumerate(scenario.solvers):
        earlier = [order[: order.index(solver)] for order in permutations(everyone)]
        gains = [cost(runtimes, before) - cost(runtimes, (*before, solver)) for before in earlier]
        others, found = set(everyone) - {solver}, analysis.solvers[name]
        assert found.shapley.value == pytest.approx(np.mean(gains))
        assert found.marginal.value == pytest.approx(cost(runtimes, others) - cost(runtimes, everyone))
        assert found.cost.value == pytest.approx(cost(runtimes, [solver]))
        alone = [f"i{i}" for i, row in enumerate(runtimes) if np.flatnonzero(row < INF).tolist() == [solver]]
        assert (list(found.unique_instances), found.unique.value) == (alone, len(alone))
    for cluster in analysis.clusters:
        rest = [solver for solver in everyone if scenario.solvers[solver] not in cluster.solvers]
        assert cluster.marginal.value == pytest.approx(cost(runtimes, rest) - cost(runtimes, everyone))


@seeded
@given(RUNTIMES)
def test_best_portfolios_equal_brute_force(runtimes):
    assume(np.isfinite(runtimes).any())
    scenario = table(runtimes)
    analysis = analyze_runs(scenario)
    for size, subset in enumerate(analysis.portfolios, 1):
        best = min(cost(runtimes, columns) for columns in combinations(range(runtimes.shape[1]), size))
        assert len(subset.solvers) == size
        assert cost(runtimes, [scenario.solvers.index(name) for name in subset.solvers]) == pytest.approx(best)
        assert subset.cost.value == pytest.approx(best)
    assert analysis.portfolios[-1].cost.value == pytest.approx(analysis.virtual_best.value)


@pytest.mark.parametrize("seed", range(4))
def test_no_swap_improves_a_searched_portfolio(seed):
    costs = np.random.default_rng(seed).choice([1.0, 3, 5, 9, 100, 100, 100], (40, 9))
    for size, members in enumerate(swapped_subsets(costs, np.full(40, 100.0)), 1):
        assert len(set(members)) == size
        swaps = [{*members, new} - {old} for old in members for new in range(9)]
        assert all(cost(costs, swapped) >= cost(costs, members) for swapped in swaps)


def test_twins_count_only_as_a_cluster():
    analysis = analyze_runs(table([[1, 1, INF], [2, 2, INF], [INF, INF, 3], [4, 4, 5]]))
    assert analysis.solvers["a"].marginal.value == analysis.solvers["b"].marginal.value == 0
    assert analysis.solvers["a"].rank == analysis.solvers["b"].rank == 1
    (cluster,) = analysis.clusters
    assert (cluster.solvers, cluster.unique.value, cluster.marginal.value) == (("a", "b"), 2, (99 + 98 + 1) / 4)


def test_correlations_are_spearmans():
    costs = np.random.default_rng(0).integers(5, size=(30, 4)).astype(float)
    np.testing.assert_allclose(rank_correlations(costs), stats.spearmanr(costs).statistic)


@pytest.mark.parametrize("instances", [900, 12_345])
def test_intervals_match_the_normal_approximation(instances):
    values = np.sort(np.random.default_rng(1).normal(1e6, 3, (instances, 1)), axis=0)
    ((estimate,),) = estimate_means(values, seed=0)
    assert estimate.high - estimate.value == pytest.approx(1.96 * 3 / instances**0.5, rel=0.15)
    assert estimate.value - estimate.low == pytest.approx(1.96 * 3 / instances**0.5, rel=0.15)


def test_groups(monkeypatch):
    monkeypatch.setattr(oracle, "MAX_GROUPS", 2)
    runtimes = [[1, 3], [2, INF], [INF, 4], [INF, INF], [5, 5]]
    analysis = analyze_runs(table(runtimes, families=("x", "x", "y", "x", "z"), answers=("SAT", "", "SAT", "", "")))
    assert {name: group.instances for name, group in analysis.families.items()} == {"x": 2, "y": 1, "(others)": 1}
    assert analysis.families["x"].solvers["a"] == (2, 1.5, 50, (2 + 97 / 2 + 98) / 2)
    assert analysis.answers["SAT"][:4] == (2, "b", 3.5, 2.5)


def test_each_added_solver_faces_only_the_old_ones():
    scenario = table([[2, 1, 1], [INF, 4, 4], [3, INF, INF], [INF, INF, INF]])
    first, second = analyze_scenario(scenario, added=["b", "c"]).added
    assert (first.old_cost, first.new_cost) == pytest.approx((35, 8 / 3))
    assert (first.newly_solved.value, first.better_on, first.most_like) == (1, 2, "a")
    assert first.gain == second.gain


@pytest.mark.parametrize(
    ("runtimes", "options", "message"),
    [
        ([[INF]], {}, "nothing to analyse"),
        ([[1, 2]], {"added": ["x"]}, "'x'"),
        ([[1]], {"added": ["a"]}, "no other solver"),
        ([[1]], {"retrain": True}, "at least two"),
        ([[1]], {"selector": "auto"}, "--retrain"),
    ],
)
def test_impossible_questions(runtimes, options, message):
    with pytest.raises(InputError, match=message):
        analyze_scenario(table(runtimes), **options)
