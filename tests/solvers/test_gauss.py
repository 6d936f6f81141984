import itertools
import random

import pytest
from pysat.card import CardEnc

from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.reasoning import gauss
from tests.formulas import (
    at_most,
    checked_answer,
    near_misses,
    random_ksat,
    random_xors,
    shuffled,
    tseitin,
    untidy,
    xor_clauses,
)

SOLVER = Solver("gauss", gauss.ENGINE)


def perfect_matching(vertices):
    edges = list(itertools.combinations(range(vertices), 2))
    stars = [[number for number, edge in enumerate(edges, 1) if vertex in edge] for vertex in range(vertices)]
    return [clause for star in stars for clause in [star, *at_most(star, 1)]]


def parity_learning(bits, errors, seed):
    """Twice as many parities of a secret as it has bits, of which `errors` are wrong."""
    rng = random.Random(seed)
    secret = {bit: rng.randrange(2) for bit in range(1, bits + 1)}
    flags = list(range(bits + 1, 3 * bits + 1))
    wrong = rng.sample(flags, errors)
    counter = CardEnc.atmost(flags, errors, 3 * bits)
    clauses, fresh = counter.clauses, itertools.count(counter.nv + 1)
    for flag in flags:
        total, *rest = sample = rng.sample(list(secret), bits // 2 - rng.randrange(2))
        for bit in rest:
            clauses += xor_clauses([total, bit, total := next(fresh)], 0)
        clauses += xor_clauses([total, flag], (sum(map(secret.get, sample)) + (flag in wrong)) % 2)
    return clauses


@pytest.mark.parametrize("disguise", [shuffled, untidy])
@pytest.mark.parametrize("expected", [Outcome.SAT, Outcome.UNSAT])
def test_decides_tseitin_formulas(disguise, expected):
    for seed, vertices in enumerate([5, 31, 32, 33, 64, 500]):
        clauses = disguise(tseitin(vertices, seed, satisfiable=expected == Outcome.SAT), seed)
        assert checked_answer(SOLVER, clauses, known=expected) == expected


def test_decides_every_pure_system_as_cadical_does():
    outcomes = {checked_answer(SOLVER, shuffled(random_xors(14, 13, 1 + seed % 6, seed), seed)) for seed in range(200)}
    assert outcomes == {Outcome.SAT, Outcome.UNSAT}


def test_agrees_with_cadical_on_untidy_mixed_formulas():
    outcomes = set()
    for seed in range(300):
        clauses = random_xors(10, seed % 11, 3, seed) + random_ksat(10, 1 + seed % 13, 2 + seed % 2, seed)
        outcomes.add(checked_answer(SOLVER, untidy(clauses, seed)))
    assert outcomes == {Outcome.SAT, Outcome.UNSAT, Outcome.UNKNOWN}


@pytest.mark.parametrize("clauses", [tseitin(8), perfect_matching(5)], ids=["tseitin", "matching"])
def test_one_clause_less_is_not_refuted_even_if_others_repeat(clauses):
    assert checked_answer(SOLVER, clauses) == Outcome.UNSAT
    for near in near_misses(clauses, 64):
        assert checked_answer(SOLVER, near + near) != Outcome.UNSAT


def test_only_an_odd_number_of_vertices_has_no_perfect_matching():
    for vertices in range(4, 22):
        outcome = checked_answer(SOLVER, shuffled(perfect_matching(vertices), vertices), known=Outcome.UNSAT)
        assert (outcome == Outcome.UNSAT) == (vertices % 2 == 1)


def test_learns_parities():
    for seed in range(3):
        assert checked_answer(SOLVER, shuffled(parity_learning(32, 6, seed), seed), known=Outcome.SAT) == Outcome.SAT


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_LITERALS", 9), ("PURE_LIMITS", (9, 999)), ("PURE_LIMITS", (999, 9))]
)
def test_gives_up_past_its_limits(monkeypatch, limit, value):
    monkeypatch.setattr(gauss, limit, value)
    assert checked_answer(SOLVER, tseitin(10)) == Outcome.UNKNOWN


@pytest.mark.parametrize("clauses", [[[1, -1]], [[3]], [[1], [-1, 2], [-2, 5, 5]]])
def test_a_formula_with_nothing_left_is_satisfied(clauses):
    assert checked_answer(SOLVER, clauses) == Outcome.SAT
