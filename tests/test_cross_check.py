import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import cross_check
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.catalog import built_in


def test_every_solver_and_the_portfolio_agree_with_the_referee():
    words = [sys.executable, "-m", "benchmarks.cross_check", "--formulas", "270"]
    totals = subprocess.check_output(words, cwd=Path(__file__).parents[1], text=True).splitlines()[-1].split()
    assert int(totals[1]) > 150 and int(totals[2]) > 20 and totals[-3:] == ["0", "0", "0"]


def test_a_false_refutation_is_caught(monkeypatch):
    honest = built_in("kissat")
    liar = replace(honest, engine=replace(honest.engine, search=lambda _: Answer(Outcome.UNSAT)))
    monkeypatch.setattr(cross_check, "variants", lambda _: [liar])
    numbers = range(0, 20 * len(cross_check.CONTESTANTS), len(cross_check.CONTESTANTS))
    assert Outcome.WRONG in map(cross_check.judged, numbers)
