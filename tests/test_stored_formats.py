"""Files that a released version wrote. Every later version has to open them, so never write them anew."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from satzilla import Outcome, Portfolio, solve
from satzilla.portfolio import _RECORDS
from satzilla.solvers.running.runner import Limits, Run
from satzilla.solvers.store import FILE_NAME, RunStore
from tests.formulas import pigeonhole

FIXTURES = Path(__file__).with_name("fixtures")


def test_a_portfolio_of_format_1_solves():
    portfolio = Portfolio.load(FIXTURES / "format-1.portfolio")
    solution = solve(pigeonhole(20), portfolio, timeout=100)
    assert (solution.outcome, solution.solver) == (Outcome.UNSAT, "counting")
    assert set(solution.predictions) == set(portfolio.policy.solvers)


@pytest.mark.parametrize("file", sorted((FIXTURES / "models").iterdir()), ids=lambda file: file.stem)
def test_each_model_predicts_what_it_did_when_it_was_saved(tmp_path, file):
    portfolio = Portfolio.load(file)
    assert portfolio.policy.plan(portfolio.info["values"], 10).predictions == pytest.approx(
        portfolio.info["predictions"]
    )
    portfolio.save(tmp_path / "p")
    assert (tmp_path / "p").read_bytes().split()[:2] == file.read_bytes().split()[:2]  # no higher format than it needs


def test_every_kind_of_record_has_a_fixture():
    saved = b"".join(file.read_bytes() for file in FIXTURES.rglob("*.portfolio"))
    assert [name for name in _RECORDS if f'"type": "{name}"'.encode() not in saved] == []


def test_a_run_store_of_format_1_keeps_its_features_and_every_outcome(tmp_path):
    shutil.copy(FIXTURES / "format-1-features.sqlite", tmp_path / FILE_NAME)
    with RunStore(tmp_path, "a machine") as store:
        np.testing.assert_equal(store.features("a step", 3, 2), (("a formula",), [[1.5, np.nan]], ["timeout"], [0.25]))
        names = ("SAT", "UNSAT", "SUCCESS", "UNKNOWN", "TIMEOUT", "MEMOUT", "CRASH", "WRONG")
        expected = {name: Run(Outcome(name), 1.5, 1.75, 40.0, Limits(5.0, 100.0), "größe") for name in names}
        assert store.runs("a solver", 3) == expected


def test_a_run_store_of_format_1_keeps_its_runs(tmp_path):
    shutil.copy(FIXTURES / "format-1.sqlite", tmp_path / FILE_NAME)
    with RunStore(tmp_path, "a machine") as store:
        assert store.runs("a solver", 3) == {"a formula": Run(Outcome.SAT, 1.5, 1.75, 40.0, Limits(5.0, 100.0), "")}
        assert store.satisfiable() == {"a formula"}
