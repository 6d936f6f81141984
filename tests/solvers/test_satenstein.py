import random

import numpy as np
import pytest
from pysat.solvers import Solver as Reference

from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.formula import Formula
from satzilla.solvers.parameters import active_settings
from satzilla.solvers.satenstein import ENGINE, PRESETS
from tests.formulas import pigeonhole, planted_ksat, random_ksat, shuffled, tseitin

every_preset = pytest.mark.parametrize("preset", PRESETS)


def solver(preset, **settings):
    return Solver(preset, ENGINE).configured(PRESETS[preset] | settings)


def model_of(solver, clauses, seed=0):
    formula = Formula.from_clauses(clauses)
    answer = solver.search(formula, seed)
    assert answer.outcome == Outcome.SAT
    assert formula.is_satisfied_by(answer.model)
    return answer.model


@every_preset
@pytest.mark.parametrize(("variables", "clauses", "k"), [(200, 840, 3), (50, 1000, 5), (24, 2000, 7)])
def test_solves_planted_formulas(preset, variables, clauses, k):
    model_of(solver(preset), planted_ksat(variables, clauses, k))


@every_preset
def test_the_seed_decides_the_model(preset):
    clauses = planted_ksat(100, 350)
    first, again, other = (model_of(solver(preset), clauses, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@every_preset
@pytest.mark.parametrize(
    "clauses",
    [
        [[1, 1, 1], [-1, 2, 2], [3, -2, 3, 4]],
        [[1, -1], [2, 3, -2]],
        [[1], [-1, 2], [-2, -3], [3, 4, 5], [-4, -5]],
        [[7, 900], [-7, -900], [40]],
        [[2_000_000_000, 5], [-5, -2_000_000_000]],
    ],
    ids=["repeats", "tautologies", "units", "unused", "renumbered"],
)
def test_awkward_clauses(preset, clauses):
    model_of(solver(preset), clauses)


@every_preset
def test_a_long_clause_that_one_literal_must_satisfy(preset):
    others_false = [[-v, sign * 301] for v in range(2, 301) for sign in (1, -1)]
    assert model_of(solver(preset), [list(range(1, 301)), *others_false])[1]


@pytest.mark.parametrize("preset", ["probsat", "walksat", "sparrow", "paws"])
@pytest.mark.parametrize("size", [30_000, 100_000], ids=["words-fit-32-bits", "words-do-not"])
def test_one_huge_clause(preset, size):
    model_of(solver(preset), [list(range(1, size + 1)), *planted_ksat(100, 420)])


@every_preset
def test_one_clause_from_a_contradiction(preset):
    for clauses in (pigeonhole(4), tseitin(5)):
        model_of(solver(preset), shuffled(clauses[1:]))


@every_preset
def test_agrees_with_cadical(preset):
    """An unsatisfiable formula is asked only if unit propagation refutes it, as the search would never end."""
    rng, outcomes = random.Random(0), set()
    for seed in range(150):
        sizes = {1: rng.randrange(5), 2: rng.randrange(12), 3: rng.randrange(1, 30), 5: rng.randrange(20)}
        clauses = [clause for k, count in sizes.items() for clause in random_ksat(12, count, k, 10 * seed + k)]
        clauses += [rng.choices([1, -1, 2, 3], k=3)]
        with Reference("cadical195", bootstrap_with=clauses) as reference:
            satisfiable = reference.solve()
        if satisfiable:
            model_of(solver(preset), clauses, seed)
        elif units_refute(clauses):
            assert solver(preset).search(Formula.from_clauses(clauses)).outcome == Outcome.UNSAT
        else:
            continue
        outcomes.add(satisfiable)
    assert outcomes == {True, False}


def units_refute(clauses):
    clauses = [set(clause) for clause in clauses]
    while all(clauses):
        unit = next((min(clause) for clause in clauses if len(clause) == 1), None)
        if unit is None:
            return False
        clauses = [clause - {-unit} for clause in clauses if unit not in clause]
    return True


@pytest.mark.parametrize("settings", [{"start": "polarity"}, {"restart": "on", "restart_stall": 1}])
def test_other_starts_change_the_search(settings):
    clauses = planted_ksat(200, 900)
    assert not np.array_equal(model_of(solver("sparrow", **settings), clauses), model_of(solver("sparrow"), clauses))


@every_preset
def test_presets_set_only_active_parameters(preset):
    assert PRESETS[preset].items() <= solver(preset).active_settings().items()


def test_the_table_is_well_formed():
    earlier = {}
    for parameter in ENGINE.parameters:
        assert parameter.help
        assert parameter.parse(parameter.default) == parameter.default
        for need in (need for alternative in parameter.active_if for need in alternative):
            assert set(need.values) <= set(earlier[need.parent].choices)
        earlier[parameter.name] = parameter
    assert len(earlier) == len(ENGINE.parameters)
    assert active_settings(ENGINE.parameters, {})["heuristic"] == "probsat"
