"""One conformance suite for all built-in solvers."""

import itertools
import math
import random

import pytest
from pysat.solvers import Solver as Reference

from satzilla.solvers.base import MPE, Outcome, Task
from satzilla.solvers.catalog import BUILT_IN, DOMAINS, built_in
from satzilla.solvers.cdcl import cadical, kissat
from satzilla.solvers.cdcl.library import HANDLE, INT, TEXT, function
from satzilla.solvers.dimacs import as_formula
from satzilla.solvers.errors import InputError
from satzilla.solvers.executor import LocalExecutor
from satzilla.solvers.running.runner import Limits, run_solver
from satzilla.solvers.vetting import satisfiable_formulas
from tests.drat import refutes
from tests.formulas import pigeonhole, planted_ksat, random_ksat, shuffled, tseitin
from tests.networks import brute_force, small_network

ODD = [[], [[]], [[1], [-1]], [[1, 1, -2], [2, -2], [7]], [[5], [-5, 9], [-9, -5, 3]], [list(range(1, 500))]]
NEARLY_CONTRADICTORY = [shuffled(pigeonhole(4)[1:]), shuffled(tseitin(8)[1:])]
FORMULAS = [*ODD, *NEARLY_CONTRADICTORY, pigeonhole(4), tseitin(8), *(random_ksat(30, 128, seed=s) for s in range(12))]


@pytest.fixture(scope="module")
def executor():
    with LocalExecutor(1) as executor:
        yield executor


def is_satisfiable(clauses):
    return [] not in clauses and Reference("cadical195", bootstrap_with=clauses).solve()


@pytest.mark.parametrize("name", BUILT_IN)
def test_answers_agree_with_cadical(executor, name):
    solver, answered = built_in(name), 0
    for clauses in FORMULAS:
        expected = Outcome.SAT if is_satisfiable(clauses) else Outcome.UNSAT
        limits = Limits(20 if solver.engine.complete else 0.06)
        outcome = executor.submit(run_solver, solver, as_formula(clauses), limits).result().outcome
        assert outcome in ([expected] if solver.engine.complete else [expected, Outcome.UNKNOWN, Outcome.TIMEOUT])
        answered += outcome == expected
    assert answered > 2


@pytest.mark.parametrize("name", DOMAINS[MPE].solvers)
def test_answers_on_networks_agree_with_brute_force_under_any_settings(executor, name):
    rng, engine, answered = random.Random(0), built_in(name).engine, 0
    for network in map(small_network, range(12)):
        settings = {p.name: rng.choice(p.choices or [p.low, p.high, p.default]) for p in engine.parameters}
        optimum, solver = brute_force(network), built_in(name).configured(settings)
        expected = Outcome.SAT if optimum > -math.inf else Outcome.UNSAT
        asked = network.asking(network.question._replace(target=optimum))
        outcome = executor.submit(run_solver, solver, asked, Limits(20 if engine.complete else 0.3)).result().outcome
        assert outcome in ([expected] if engine.complete else [expected, Outcome.TIMEOUT]), settings
        answered += outcome == expected
    assert answered > 6


@pytest.mark.parametrize("name", ["kissat", "cadical"])
def test_any_settings_give_right_answers(executor, name):
    rng = random.Random(0)
    for clauses in (random_ksat(120, 511, seed=seed) for seed in range(25)):
        settings = {p.name: rng.choice([p.low, p.high, p.default]) for p in built_in(name).engine.parameters}
        run = executor.submit(run_solver, built_in(name).configured(settings), as_formula(clauses), Limits(20)).result()
        assert run.outcome == (Outcome.SAT if is_satisfiable(clauses) else Outcome.UNSAT), settings


@pytest.mark.parametrize(("module", "getter"), [(kissat, "kissat_get_option"), (cadical, cadical.METHOD + "3getEPKc")])
def test_the_library_takes_both_ends_of_every_range(module, getter):
    assert len(module.OPTIONS) >= 40
    for end in ("low", "high"):
        settings = {parameter.name: getattr(parameter, end) for parameter in module.OPTIONS}
        solver = module.new_solver(Task(None, settings))
        assert {name: function(getter, INT, HANDLE, TEXT)(solver, name.encode()) for name in settings} == settings


@pytest.mark.parametrize("name", ["kissat", "cadical"])
def test_an_option_changes_the_search(name):
    formula = as_formula(planted_ksat(60, 150))
    models = [built_in(name).configured({"phase": phase, "lucky": 0}).search(formula).model for phase in (0, 1)]
    assert models[0].sum() < models[1].sum()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"restartin": 1}, "did you mean 'restartint'"), ({"decay": 0}, r"1\.\.200"), ({"decay": "2.5"}, "integer")],
)
def test_bad_settings_are_errors(settings, message):
    with pytest.raises(InputError, match=message):
        built_in("kissat").configured(settings)


def test_inactive_parameters_do_not_change_the_key():
    plain = built_in("cadical").configured({"elim": 0})
    assert plain.key() == plain.configured({"elimint": 77}).key() != built_in("cadical").key()


@pytest.mark.parametrize(
    ("name", "clauses"),
    list(itertools.product(["kissat", "cadical"], [[[]], [[1], [-1]], pigeonhole(4), random_ksat(40, 260)])),
)
def test_proofs_check(tmp_path, name, clauses):
    assert built_in(name).search(as_formula(clauses), proof=str(tmp_path / "p")).outcome == Outcome.UNSAT
    assert refutes(clauses, (tmp_path / "p").read_text())


def test_the_checker_rejects_the_proof_of_another_formula(tmp_path):
    built_in("cadical").search(as_formula(pigeonhole(4)), proof=str(tmp_path / "p"))
    assert not refutes(pigeonhole(4)[1:], (tmp_path / "p").read_text())


def test_the_vetting_formulas_are_satisfiable():
    assert all(is_satisfiable(list(formula.clauses())) for formula in satisfiable_formulas())
