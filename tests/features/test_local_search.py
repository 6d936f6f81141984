import random
import statistics

import numpy as np
import pytest

from satzilla.features import local_search
from satzilla.solvers.satenstein.probes import Runs
from tests.features.reference import computed
from tests.formulas import random_ksat


def plain_run(clauses, variables, algorithm, rng):
    """The starting cost, the best cost and its step, and the first local minimum's cost and step."""
    true = {rng.choice((v, -v)) for v in range(1, variables + 1)}
    weights, costs, minimum = np.ones(len(clauses)), [], None
    stall = variables // (10 if algorithm == "saps" else 2)
    while True:
        supports = [true.intersection(clause) for clause in clauses]
        is_false = np.array([not support for support in supports])
        costs.append(int(is_false.sum()))
        if len(costs) > costs.index(min(costs)) + 1 + stall:
            return costs[0], min(costs), costs.index(min(costs)) + 1, *minimum
        gains = dict.fromkeys(sorted(true), 0.0)
        for clause, support, weight in zip(clauses, supports, weights.tolist(), strict=True):
            for literal in support if len(support) == 1 else ():
                gains[literal] -= weight
            for literal in () if support else clause:
                gains[-literal] += weight
        best = max(gains.values())
        minimum = minimum or ((costs[-1], len(costs)) if best <= 0 else None)
        if algorithm == "gsat" or best > 0.1:
            flipped = rng.choice([literal for literal, gain in gains.items() if gain > best - 1e-9])
        elif rng.random() < 0.01:
            flipped = rng.choice(list(gains))
        else:
            weights += 0.2 * weights.mean() * (rng.random() < 0.05)
            weights[is_false] *= 1.3
            continue
        true ^= {flipped, -flipped}


@pytest.mark.parametrize("algorithm", ["saps", "gsat"])
def test_means_are_near_those_of_a_plain_search(algorithm):
    clauses, rng = random_ksat(20, 200), random.Random(0)
    start, best, best_step, minimum, minimum_step = np.array(
        [plain_run(clauses, 20, algorithm, rng) for _ in range(200)]
    ).T
    expected = [best, minimum_step, (start - best) / (best_step - 1), (start - minimum) / (start - best)]
    assert computed(clauses, algorithm).values[[0, 2, 7, 9]] == pytest.approx(np.mean(expected, axis=1), rel=0.07)


def test_summaries_follow_their_own_conventions(monkeypatch):
    columns = [10, 8, 5, 9], [2, 4, 5, 3], [5, 9, 1, 3], [4, 4, 5, 6], [4, 7, 1, 2]
    monkeypatch.setattr(local_search, "probe", lambda *_, **__: Runs(*np.array(columns), None))

    def pair(values):
        return [statistics.mean(values), statistics.stdev(values) / statistics.mean(values)]

    expected = [*pair(columns[1]), *pair(columns[4]), 3, 1, 4, *pair([2, 0.5, 0, 3]), *pair([0.75, 1, 0, 0.5])]
    assert computed([[1, 2]], "gsat").values == pytest.approx(expected)


def test_a_local_minimum_beyond_the_budget_is_missing(monkeypatch):
    monkeypatch.setattr(local_search, "STEPS", 0)
    monkeypatch.setattr(local_search, "STEPS_PER_LITERAL", 0)
    result = computed(random_ksat(500, 2100), "saps")
    assert result.status == "timeout"
    assert np.flatnonzero(np.isnan(result.values)).tolist() == [2, 3, 4, 5, 6, 9, 10]
