import math

import numpy as np
import pytest

from satzilla.solvers.base import MPE, Outcome
from satzilla.solvers.catalog import DOMAINS, built_in
from satzilla.solvers.mpe import branching
from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.examples import random_network, random_parents
from satzilla.solvers.mpe.ordering import greedy_order
from satzilla.solvers.mpe.quest import conditioned
from satzilla.solvers.mpe.shifting import shifted
from satzilla.solvers.native.rng import seeded
from tests.networks import brute_force, dense_network, small_network

SMALL = [(network, brute_force(network)) for network in map(small_network, range(200))]
LITTLE_ELIMINATION = {"elimination_size": 1, "bucket_size": 4, "branching": 20}


@pytest.mark.parametrize("name", ["hybrid", "bbmb"])
@pytest.mark.parametrize("settings", [{}, LITTLE_ELIMINATION, LITTLE_ELIMINATION | {"matching": "off", "shifting": 0}])
def test_proofs_equal_brute_force(name, settings):
    assert 10 < sum(optimum == -math.inf for _, optimum in SMALL) < 100
    for seed, (network, optimum) in enumerate(SMALL):
        outcome, model, _ = built_in(name).configured(settings).search(network, seed)
        assert outcome == (Outcome.SAT if optimum > -math.inf else Outcome.UNSAT)
        assert model is None or network.log_probability(model) == pytest.approx(optimum, abs=1e-9)


@pytest.mark.parametrize("name", [name for name in DOMAINS[MPE].solvers if name not in ("hybrid", "bbmb")])
def test_local_search_alone_reaches_the_optimum(name):
    solver = built_in(name).configured({"elimination_size": 1, "start": "random"})
    solver = solver.configured({"forgetting": 0.001}) if name == "gls" else solver  # the original can cycle for ever
    for seed, (network, optimum) in enumerate(SMALL):
        if optimum > -math.inf:
            model = solver.search(network.asking(network.question._replace(target=optimum)), seed).model
            assert network.log_probability(model) == pytest.approx(optimum, abs=1e-8)


@pytest.mark.parametrize("limit", [4, 16, 200])
def test_bounds_hold_and_branching_equals_elimination(limit, monkeypatch):
    """On networks that are large enough for contexts to recur, and for the cache to overflow."""
    monkeypatch.setattr(branching, "CACHE_BITS", range(6, 9))
    for seed in range(30):
        rng = np.random.default_rng(seed)
        network = random_network(rng, rng.integers(2, 4, 35), random_parents(rng, 35, 2 + seed % 2), seed % 3 / 8)
        factors = conditioned(network).factors
        order = greedy_order(factors, rng).variables
        exact, split = Buckets(factors, order), Buckets(shifted(factors, seed % 4), order, limit)
        exact.eliminate(), split.eliminate(matching=seed % 5 > 0)
        assert factors.score(exact.assign(seeded(0))) == pytest.approx(exact.bound())
        assert split.bound() >= exact.bound() - 1e-9
        for incumbent in (-math.inf, exact.bound() - 0.01, exact.bound() + 1e-6):
            search = branching.Branching(split, incumbent)
            list(search.searching())
            if incumbent < exact.bound():
                assert factors.score(search.optimum()) == pytest.approx(exact.bound(), abs=1e-9)
            else:
                assert search.optimum() is None


def test_an_order_predicts_the_size_of_its_tables():
    factors = dense_network(30).factors
    order = greedy_order(factors, np.random.default_rng(0))
    assert order.entries == pytest.approx(2 * (Buckets(factors, order.variables).entries - len(factors.values)))
