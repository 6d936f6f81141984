import random

import pytest

from satzilla.solvers import lookahead
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.formula import Formula
from satzilla.solvers.lookahead import frames
from tests.formulas import (
    checked_answer,
    near_misses,
    pigeonhole,
    planted_ksat,
    random_ksat,
    shuffled,
    tseitin,
    untidy,
)

SOLVER = Solver("lookahead", lookahead.ENGINE)
# Variables and clauses at which about half of the formulas are satisfiable.
THRESHOLDS = {2: (60, 70), 3: (110, 470), 4: (45, 450), 5: (32, 680), 7: (14, 1200)}


def random_solver(rng):
    settings = {}
    for parameter in lookahead.PARAMETERS:
        ends = [parameter.low, parameter.high]
        settings[parameter.name] = rng.choice([*ends, parameter.default, parameter.default])
    return SOLVER.configured(settings)


@pytest.mark.parametrize("k", THRESHOLDS)
def test_agrees_with_cadical_on_random_formulas_under_any_settings(k):
    rng = random.Random(k)
    outcomes = {checked_answer(random_solver(rng), random_ksat(*THRESHOLDS[k], k, seed)) for seed in range(20)}
    assert outcomes == {Outcome.SAT, Outcome.UNSAT}


def test_agrees_with_cadical_on_untidy_formulas_of_mixed_sizes():
    rng = random.Random(0)
    outcomes = set()
    for seed in range(150):
        variables = rng.randrange(20, 36)
        counts = {1: 0.1, 2: 0.7, 3: 4, 4: 3, 6: 2, 8: 1, 13: 1, 20: 1}
        clauses = [
            c for k, n in counts.items() for c in random_ksat(variables, int(variables * n * rng.random()), k, seed)
        ]
        outcomes.add(checked_answer(random_solver(rng), untidy(clauses, seed)))
    assert outcomes == {Outcome.SAT, Outcome.UNSAT}


@pytest.mark.parametrize("clauses", [pigeonhole(8), tseitin(14)], ids=["pigeonhole", "tseitin"])
def test_tells_a_contradiction_from_one_clause_less(clauses):
    assert SOLVER.search(Formula.from_clauses(shuffled(clauses))).outcome == Outcome.UNSAT
    assert {checked_answer(SOLVER, near) for near in near_misses(clauses, 15)} == {Outcome.SAT}


@pytest.mark.parametrize("length", range(1, 24))
def test_a_long_clause_needs_exactly_one_of_its_literals(length):
    clause = list(range(1, length + 1))
    for kept in [0, *clause]:
        denials = [[-literal, sign * 30] for literal in clause if literal != kept for sign in (1, -1)]
        assert checked_answer(SOLVER, [[31, 32, 33], clause, *denials]) == (Outcome.SAT if kept else Outcome.UNSAT)


def test_never_misses_a_planted_model_in_a_deep_tree():
    for seed in range(10):
        assert checked_answer(SOLVER, planted_ksat(200, 900, 3, seed), known=Outcome.SAT) == Outcome.SAT


@pytest.mark.parametrize(("module", "room"), [(lookahead, "SPARE_ENTRIES"), (frames, "SPARE_CLAUSES")])
def test_answers_the_same_when_it_has_no_room_to_save_work(monkeypatch, module, room):
    monkeypatch.setattr(module, room, 0)
    outcomes = {checked_answer(SOLVER, random_ksat(*THRESHOLDS[k], k, seed)) for seed in range(10) for k in (3, 5)}
    assert outcomes == {Outcome.SAT, Outcome.UNSAT}
