import subprocess
import sys

import numpy as np
import pytest

from satzilla.features import GROUPS, Extractor, group_identity, horn, reduction, resolve_groups
from satzilla.features.reduction import Measured
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.errors import InputError, SatzillaWarning
from satzilla.solvers.formula import Formula
from tests.features.reference import computed, reduced, untidy, variables_of
from tests.formulas import pigeonhole, planted_ksat, random_ksat

PROBES = ("learning", "dpll", "saps", "gsat", "lobjois")


def names(spec):
    return [name for group in resolve_groups(spec) for name in GROUPS[group].features]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_presets():
    assert [len(names(spec)) for spec in ("cheap", "base")] == [40, 50]
    assert len(set(names("all")) - set(GROUPS["structure"].features)) == 126
    assert len(set(names("all"))) == len(names("all"))


def test_groups_come_in_order_with_what_they_require():
    assert resolve_groups("lp, Horn,") == resolve_groups(["horn", "lp", "horn"]) == ("size", "horn", "lp")
    assert resolve_groups("cheap,clause_graph") == resolve_groups("base")
    with pytest.raises(InputError, match="unknown feature group 'hron': expected cheap"):
        resolve_groups("hron")


def test_sizes():
    for clauses in filter(reduced, map(untidy, range(20))):
        n, m = len(variables_of(reduced(clauses))), len(reduced(clauses))
        values = Extractor(Formula.from_clauses(clauses, 50)).compute("size").values
        assert values.tolist() == [50, len(clauses), n, m, (50 - n) / n, (len(clauses) - m) / m]


@pytest.mark.parametrize(
    ("clauses", "outcome"),
    [
        ([], Outcome.SAT),
        ([[1, -1]], Outcome.SAT),
        ([[3], [-3, -1], [1, 2, 2]], Outcome.SAT),
        ([[]], Outcome.UNSAT),
        ([[1, 2], []], Outcome.UNSAT),
        ([[1], [-1, 2], [-2, -1], [3, 4]], Outcome.UNSAT),
    ],
)
def test_preprocessing_decides(clauses, outcome):
    formula = Formula.from_clauses(clauses)
    results = list(map(Extractor(formula).compute, GROUPS))
    values = np.concatenate([result.values for result in results])
    assert values[:4].tolist() == [formula.variables, len(clauses), 0, 0]
    assert np.isnan(values[4:]).all()
    assert {(result.status, result.answer.outcome) for result in results} == {("presolved", outcome)}
    assert outcome is Outcome.UNSAT or formula.is_satisfied_by(results[0].answer.model)


@pytest.mark.parametrize("group", PROBES)
def test_a_probes_model_is_of_the_original_formula(group):
    spaced = [[3 * literal for literal in clause] for clause in planted_ksat(30, 50)]
    formula = Formula.from_clauses([[1], [-1, -2], [2, 4, 5], *spaced, [2, 10**9]])
    result = Extractor(formula).compute(group)
    assert (result.status, result.answer.outcome) == ("presolved", Outcome.SAT)
    assert formula.is_satisfied_by(result.answer.model)


@pytest.mark.parametrize("group", GROUPS)
def test_values_are_complete_and_repeat_whatever_came_before(group):
    clauses = [[-200], *([*clause, 200] for clause in pigeonhole(11))]
    extractor = Extractor(Formula.from_clauses(clauses), seed=5)
    extractor.compute("dpll")
    result = extractor.compute(group)
    assert (result.status, result.answer) == ("ok", None)
    assert result.values.shape == (len(GROUPS[group].features),)
    assert np.isfinite(result.values).all()
    assert result.seconds > 0
    assert result.values.tolist() == computed(clauses, group, seed=5).values.tolist()


def test_the_seed_matters_to_random_probes():
    for group in ("saps", "gsat", "lobjois"):
        assert len({computed(random_ksat(50, 400), group, seed).values.tobytes() for seed in (0, 1)}) == 2


@pytest.mark.parametrize(("error", "status"), [(MemoryError, "memout"), (ZeroDivisionError, "crash")])
def test_a_failure_is_a_status_and_spares_other_groups(error, status, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(horn, "measure", fail)
    extractor = Extractor(Formula.from_clauses(pigeonhole(3)))
    with pytest.warns(SatzillaWarning, match="horn failed"):
        result = extractor.compute("horn")
    assert result.status == status
    assert np.isnan(result.values).all()
    assert extractor.compute("clauses").status == "ok"
    monkeypatch.setattr(reduction, "reduce", fail)
    with pytest.warns(SatzillaWarning, match="size failed"):
        assert computed(pigeonhole(3), "clauses").status == status


def test_a_false_model_is_a_crash(monkeypatch):
    monkeypatch.setattr(horn, "measure", lambda *_: Measured([0] * 6, Answer(Outcome.SAT, np.zeros(3, bool))))
    with pytest.warns(SatzillaWarning, match="does not satisfy"):
        result = computed([[1, 2]], "horn")
    assert (result.status, result.answer) == ("crash", None)


def test_identity_follows_the_code(monkeypatch):
    before = {group: group_identity(group) for group in GROUPS}
    assert len(set(before.values())) == len(GROUPS)
    monkeypatch.setattr("satzilla.features.cdcl.RESTART_CONFLICTS", 7)
    assert [group for group in GROUPS if group_identity.__wrapped__(group) != before[group]] == ["learning"]


def test_importing_loads_no_group():
    loaded = python("import sys, satzilla.features; print(*sys.modules)").split()
    assert not {"llvmlite", "numba", "satzilla.features.reduction", "satzilla.features.size"} & set(loaded)


def test_prepare_loads_every_kernel():
    code = f"""
from satzilla.features import GROUPS, Extractor, prepare
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import loader
prepare("all")
loader.load = None
extractor = Extractor(Formula.from_clauses({[[-200], *pigeonhole(11), [1, 2], [-1, -2], [200, 3, 4]]}))
print(*{{extractor.compute(group).status for group in GROUPS}})
"""
    assert python(code).split() == ["ok"]
