import random

import numpy as np
import pytest
from pysat.solvers import Minisat22

from satzilla.features import cdcl, dpll, learning, lp, surveys
from satzilla.features.reduction import reduce
from satzilla.features.sampling import affordable
from satzilla.solvers.base import Outcome
from satzilla.solvers.formula import Formula
from tests.features import reference
from tests.features.reference import computed, reduced, untidy
from tests.formulas import pigeonhole, random_ksat, shuffled, tseitin

FORMULAS = [*filter(reduced, map(untidy, range(20))), random_ksat(20, 120), pigeonhole(4), [[1, 2]]]


def is_satisfiable(clauses):
    with Minisat22(bootstrap_with=clauses) as solver:
        return solver.solve()


def test_surveys_equal_the_definition(monkeypatch):
    converging = random_ksat(40, 160)
    assert computed(converging, "surveys").values == pytest.approx(reference.surveys(converging), abs=1e-9)
    monkeypatch.setattr(surveys, "STEPS", 0)  # sweeps that do not converge would magnify rounding
    for clauses in FORMULAS:
        expected = reference.surveys(reduced(clauses), surveys.LEAST_SWEEPS)
        assert computed(clauses, "surveys").values == pytest.approx(expected, abs=1e-9)


def test_the_dpll_probe_equals_the_definition():
    results = [computed(clauses, "dpll") for clauses in FORMULAS]
    for clauses, result in zip(FORMULAS, results, strict=True):
        assert result.values == pytest.approx(reference.dpll(reduced(clauses)))
    assert {result.status for result in results} == {"ok", "presolved"}


def test_depths_beyond_the_budget_are_missing(monkeypatch):
    monkeypatch.setattr(dpll, "BUDGET", 0)
    clauses = random_ksat(300, 1200)
    result = computed(clauses, "dpll")
    assert result.status == "timeout"
    assert result.values[0] == reference.dpll(clauses)[0]
    assert np.isnan(result.values[-1])


def test_the_search_space_estimate_is_near_a_plain_one():
    for clauses in (pigeonhole(3), random_ksat(14, 110)):
        assert computed(clauses, "lobjois").values == pytest.approx(reference.lobjois(clauses, 1000), abs=0.02)


def test_the_lp_optimum_equals_a_simplex_solvers():
    for clauses in FORMULAS:
        assert computed(clauses, "lp").values[0] == pytest.approx(reference.lp_optimum(reduced(clauses)), abs=1e-7)


def test_lp_slacks_at_a_unique_optimum():
    odd_cycle = [[-1, -2], [-2, -3], [-1, -3]] + [[1, 2, 3, 4]] * 3  # x = 1/2 on the cycle, and x4 = 1
    expected = [4.5 / 6, *reference.stats([0.5, 0.5, 0.5, 0]), 0.25]
    assert computed(odd_cycle, "lp").values == pytest.approx(expected)


def test_few_lp_sweeps_come_close(monkeypatch):
    clauses = random_ksat(100, 420)
    monkeypatch.setattr(lp, "STEPS", 30 * 3 * len(clauses))
    assert computed(clauses, "lp").values[0] == pytest.approx(reference.lp_optimum(clauses), abs=0.01)


def test_the_learning_probe_answers_as_minisat_does():
    rng = random.Random(0)
    formulas = [untidy(seed, n, int(n * rng.uniform(2, 5))) for seed in range(400) for n in [rng.randint(3, 40)]]
    formulas += [random_ksat(90, 384, seed=seed) for seed in range(40)]  # these restart
    for unsatisfiable in (pigeonhole(5), tseitin(8)):
        formulas += [shuffled(unsatisfiable[:at] + unsatisfiable[at + 1 :], at) for at in range(len(unsatisfiable) + 1)]
    for clauses in formulas:
        result = computed(clauses, "learning")
        assert result.answer.outcome == (Outcome.SAT if is_satisfiable(clauses) else Outcome.UNSAT)
        assert np.isnan(result.values).all()


def test_learnt_clauses_follow_from_the_formula_and_are_counted():
    clauses = random_ksat(150, 620, seed=3)
    formula = reduce(Formula.from_clauses(clauses))
    assert formula.variables == 150
    assert is_satisfiable(clauses)
    search = cdcl.new_search(formula.clauses, formula.variables, 10**6)
    at, sizes = search.counters[cdcl.USED], []
    cdcl.advance(search, 300, 10**6)
    with Minisat22(bootstrap_with=clauses) as solver:
        while at < search.counters[cdcl.USED]:
            sizes.append(search.arena[at + cdcl.SIZE])
            at += cdcl.HEADER + sizes[-1]
            assert not solver.solve(
                [code >> 1 if code & 1 else -(code >> 1) for code in search.arena[at - sizes[-1] : at].tolist()]
            )
    assert len(sizes) > 50
    assert search.counters[[cdcl.LEARNT, cdcl.LEARNT_LITERALS]].tolist() == [len(sizes), sum(sizes)]


def test_windows_of_the_learning_probe(monkeypatch):
    monkeypatch.setattr(learning, "WINDOW", 100)
    monkeypatch.setattr(learning, "STEPS", 300_000)
    formula = reduce(Formula.from_clauses(pigeonhole(12)))
    steps = affordable(formula, learning.STEPS)
    search, totals = cdcl.new_search(formula.clauses, formula.variables, steps), [(0, 0)]
    while True:
        cdcl.advance(search, 100 * len(totals), steps)
        if search.counters[cdcl.DECISIONS] < 100 * len(totals):
            break
        totals.append(search.counters[[cdcl.LEARNT, cdcl.LEARNT_LITERALS]])
    counts, literals = np.diff(totals, axis=0).T
    assert len(counts) > 5
    expected = reference.with_quantiles(counts.tolist()) + reference.with_quantiles((literals / counts).tolist())
    assert computed(pigeonhole(12), "learning").values == pytest.approx(expected)


def test_a_lone_unfinished_window_is_scaled_up(monkeypatch):
    whole = computed(pigeonhole(12), "learning").values[0]
    monkeypatch.setattr(learning, "STEPS", 200_000)
    assert computed(pigeonhole(12), "learning").values[:2] == pytest.approx([whole, 0], rel=0.3)
