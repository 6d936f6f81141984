import random

import numpy as np
import pytest

from satzilla.features import clause_graph, diameter, variable_graph
from satzilla.features.sampling import spread
from tests.features import reference
from tests.features.reference import computed, reduced, untidy
from tests.formulas import pigeonhole, random_ksat, tseitin

EXACT = {
    "clauses": reference.clause_features,
    "variables": reference.variable_features,
    "horn": reference.horn,
    "variable_graph": reference.variable_graph,
    "clause_graph": reference.clause_graph,
    "diameter": reference.diameter,
}
FORMULAS = [
    *filter(reduced, map(untidy, range(20))),
    pigeonhole(4),
    tseitin(9),
    random_ksat(12, 200, k=5),  # clauses with more than 64 neighbours
    [[1, 2]],
    [[1, 2], [-2, 3], [3, 4], [7, -8]],
]


def renumbered(clauses, seed):
    rng = random.Random(seed)
    names = [0, *rng.sample(range(1, 100), 99)]
    rows = [[names[x] if x > 0 else -names[-x] for x in rng.sample(clause, len(clause))] for clause in clauses]
    return rng.sample(rows, len(rows))


@pytest.mark.parametrize("group", EXACT)
def test_equals_the_definition(group):
    for clauses in FORMULAS:
        result = computed(clauses, group)
        assert result.status == "ok"
        assert result.values == pytest.approx(EXACT[group](reduced(clauses)), abs=1e-12)


@pytest.mark.parametrize("group", EXACT)
def test_exact_features_depend_on_neither_order_nor_seed(group):
    for seed, clauses in enumerate(FORMULAS):
        other = computed(renumbered(clauses, seed), group, seed)
        assert other.values == pytest.approx(computed(clauses, group).values, abs=1e-12)


@pytest.mark.parametrize(
    ("module", "limits", "means"),
    [
        (variable_graph, {"STEPS": 3000, "STEPS_PER_LITERAL": 0}, [0]),
        (diameter, {"STEPS": 200_000}, [0]),
        (clause_graph, {"EXACT_STEPS": 0, "SAMPLE_STEPS": 2000}, [0, 5]),
    ],
)
def test_a_sample_is_close(module, limits, means, monkeypatch):
    clauses, group = random_ksat(400, 1000), module.__name__.rpartition(".")[2]
    exact = computed(clauses, group).values
    for name, value in limits.items():
        monkeypatch.setattr(module, name, value)
    sampled = computed(clauses, group).values
    assert (sampled[means] != exact[means]).all()
    assert sampled[means] == pytest.approx(exact[means], rel=0.1)


def test_clustering_among_very_many_neighbours_is_estimated(monkeypatch):
    monkeypatch.setattr(clause_graph, "MOST_NEIGHBOURS", 70)
    clauses = random_ksat(10, 150, k=6)
    exact = reference.clause_graph(clauses)
    assert exact[2] * len(clauses) > clause_graph.MOST_NEIGHBOURS
    values = computed(clauses, "clause_graph").values
    assert values[:5] == pytest.approx(exact[:5])
    assert 1e-9 < abs(values[5] - exact[5]) < 0.005


def test_one_huge_clause():
    count = 200_000
    clauses = [list(range(1, count + 1)), [-1, -2]]
    assert computed(clauses, "variable_graph").values == pytest.approx([(count - 1) / 2, 0, *[(count - 1) / 2] * 2])
    assert computed(clauses, "diameter").values.tolist() == [2, 0, 2, 2, 0]


def test_a_spread_is_a_permutation_with_even_prefixes():
    for count in (1, 2, 3, 10, 64, 1001):
        assert sorted(spread(count, 5000, seed=count)) == list(range(count))
    assert np.bincount(spread(100_000, 100, 0) // 10_000).tolist() == pytest.approx([10] * 10, abs=2)
