import contextlib
import signal
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from satzilla import InputError, Outcome, SatzillaWarning, Source, evaluate, load_scenario, solve, train
from satzilla.solvers.store import FILE_NAME
from tests.commands import cnf, eventually, satzilla, solver_file, start
from tests.formulas import pigeonhole, planted_ksat, shuffled, tseitin

pytestmark = pytest.mark.filterwarnings("error::satzilla.SatzillaWarning")
# Logs each call on a formula of seven variables, which none of the vetting formulas has.
LOGS = 'grep -q "p cnf 7 " "$1" || exit 0; echo run >> log; '


@pytest.fixture
def source(tmp_path):
    for seed in range(3):
        cnf(tmp_path / f"set/{seed}.cnf", planted_ksat(7, 25, seed=seed))
    return Source(tmp_path / "set", work=tmp_path / "work", cutoff=5, jobs=1, groups="size")


def calls(folder):
    return len((folder / "log").read_text().split()) if (folder / "log").exists() else 0


def test_no_run_is_paid_for_twice(tmp_path, source):
    source = replace(source, solvers="mine", solver_file=solver_file(tmp_path, mine=LOGS))
    first = load_scenario(source)
    (tmp_path / "set/0.cnf").rename(tmp_path / "set/00.cnf")
    again = load_scenario(replace(source, cutoff=50, solvers="mine,kissat"))
    assert calls(tmp_path) == 3
    np.testing.assert_array_equal(first.stopped_at[:, 0], again.stopped_at[:, 0])
    np.testing.assert_array_equal(first.step_costs, again.step_costs)
    cnf(tmp_path / "set/new.cnf", planted_ksat(7, 25, seed=9))
    cnf(tmp_path / "set/its-copy.cnf", planted_ksat(7, 25, seed=9))
    assert len(load_scenario(source).instances) == 5
    assert calls(tmp_path) == 4


def test_a_killed_command_resumes(tmp_path, source):
    solvers = solver_file(tmp_path, mine=LOGS + '[ "$(wc -l < log)" != 3 ] || sleep 1000')
    words = [
        "analyze",
        *source.paths,
        "--solvers=mine,kissat",
        "--solver-file",
        solvers,
        "--work",
        source.work,
        "--jobs=1",
    ]
    with start(*words, "--cutoff", 900) as process:
        eventually(lambda: calls(tmp_path) == 3)
        process.send_signal(signal.SIGKILL)
    assert satzilla(*words).returncode == 0
    assert calls(tmp_path) == 4


@pytest.mark.parametrize(
    ("script", "reason"), [("exit 20", "satisfiable test formulas"), (LOGS + "exit 20", "has a checked model")]
)
def test_a_false_unsat_bars_a_solver(tmp_path, source, script, reason):
    with pytest.warns(SatzillaWarning, match=f"liar is barred.*{reason}"):
        scenario = load_scenario(replace(source, solvers="liar,kissat", solver_file=solver_file(tmp_path, liar=script)))
    assert (scenario.solvers, scenario.answers) == (("kissat",), ("SAT",) * 3)


def test_known_answers_count_but_a_checked_model_wins(tmp_path, source):
    solvers = solver_file(tmp_path, liar=LOGS + "exit 20", idle="exit 0")
    (tmp_path / "answers.csv").write_text("Instance;Result\r\n0.cnf;satisfiable\r\nset/1.cnf;UNSAT\r\n")
    source = replace(source, solver_file=solvers, answers=tmp_path / "answers.csv")
    with pytest.warns(SatzillaWarning, match="liar is barred.*listed as SAT"):
        assert load_scenario(replace(source, solvers="liar,idle")).solvers == ("idle",)
    with pytest.warns(SatzillaWarning, match=r"1\.cnf is listed as UNSAT, but"):
        assert load_scenario(replace(source, solvers="kissat")).answers == ("SAT",) * 3


def test_failures_are_reported_and_count_as_unsolved(tmp_path, source):
    solvers = solver_file(tmp_path, broken="echo no licence >&2; exit 3")
    with pytest.warns(SatzillaWarning, match="broken crashed in 3 of 3 runs.*no licence"):
        assert not load_scenario(replace(source, solvers="broken", solver_file=solvers)).solvable.any()


def test_times_from_another_machine_are_not_mixed_in(source):
    source = replace(source, solvers="kissat")
    first = load_scenario(source)
    with contextlib.closing(sqlite3.connect(source.work / FILE_NAME)) as database, database:
        database.execute("UPDATE machines SET key = 'an abacus'")
    with pytest.warns(SatzillaWarning, match="times from an abacus are not used"):
        assert (load_scenario(source).runtimes != first.runtimes).any()


def test_a_bad_file_or_output_stops_training_before_any_run(tmp_path, source):
    with pytest.raises(InputError, match="not a portfolio"):
        train(source, tmp_path / "set/0.cnf")
    (tmp_path / "set/bad.cnf").write_text("p cnf 1 1\n1 x 0\n")
    with pytest.raises(InputError, match=r"bad\.cnf, line 2"):
        train(source, tmp_path / "p")


def test_a_budget_ends_a_run_that_would_take_hours(tmp_path, source):
    source = replace(source, paths=cnf(tmp_path / "hard.cnf", pigeonhole(16)))
    scenario = load_scenario(replace(source, solvers="minisat", cutoff=9000), features=False, budget=2)
    assert (scenario.stopped_at < 2).all()
    assert scenario.capped.any()


def test_a_portfolio_is_evaluated_at_its_own_cutoff_unless_one_is_given(source):
    portfolio = train(replace(source, solvers="kissat", cutoff=3)).portfolio
    assert evaluate(replace(source, cutoff=None), portfolio).cutoff == 3
    assert evaluate(source, portfolio).cutoff == source.cutoff != 3


def test_a_trained_portfolio_beats_each_solver_and_solves_new_formulas(tmp_path):
    for seed in range(8):
        cnf(tmp_path / f"set/holes/{seed}.cnf", shuffled(pigeonhole(12), seed))
        cnf(tmp_path / f"set/parity/{seed}.cnf", tseitin(80, seed))
    options = ["--solvers", "minisat,gauss,counting", "--cutoff", 0.3, "--work", tmp_path, "--aslib", tmp_path / "runs"]
    done = satzilla("train", tmp_path / "set", "-o", tmp_path / "p", *options)
    assert done.returncode == 0
    assert all(row in done.stdout.lower() for row in ("portfolio", "single best", "virtual best"))
    evaluation = train(tmp_path / "runs", tmp_path / "p").evaluation
    assert evaluation.portfolio.par10.value < evaluation.single_best.par10.value / 2
    assert solve(shuffled(pigeonhole(15), 99), tmp_path / "p", timeout=60).solver == "counting"
    assert solve(tseitin(99, 99), tmp_path / "p", timeout=60).solver == "gauss"
    assert solve(planted_ksat(80, 300), tmp_path / "p").outcome == Outcome.SAT
