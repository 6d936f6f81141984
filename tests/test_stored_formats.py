"""Files that a released version wrote. Every later version has to open them, so never write them anew."""

import shutil
from pathlib import Path

from satzilla import Outcome, Portfolio, solve
from satzilla.solvers.running.runner import Limits, Run
from satzilla.solvers.store import FILE_NAME, RunStore
from tests.formulas import pigeonhole

FIXTURES = Path(__file__).with_name("fixtures")


def test_a_portfolio_of_format_1_solves():
    portfolio = Portfolio.load(FIXTURES / "format-1.portfolio")
    solution = solve(pigeonhole(20), portfolio, timeout=100)
    assert (solution.outcome, solution.solver) == (Outcome.UNSAT, "counting")
    assert set(solution.predictions) == set(portfolio.policy.solvers)


def test_a_run_store_of_format_1_keeps_its_runs(tmp_path):
    shutil.copy(FIXTURES / "format-1.sqlite", tmp_path / FILE_NAME)
    with RunStore(tmp_path, "a machine") as store:
        assert store.runs("a solver", 3) == {"a formula": Run(Outcome.SAT, 1.5, 1.75, 40.0, Limits(5.0, 100.0), "")}
        assert store.satisfiable() == {"a formula"}
