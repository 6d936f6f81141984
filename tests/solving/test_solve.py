import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pysat.formula import CNF

from satzilla import InputError, Outcome, Portfolio, SatzillaWarning, solve
from satzilla.policy import Policy
from satzilla.schedule import Slot
from tests.commands import ENVIRONMENT, cnf, printed_model, satisfies, satzilla, solver_file
from tests.drat import refutes
from tests.formulas import dimacs, pigeonhole, planted_ksat, shuffled, tseitin

EASY = planted_ksat(50, 200)


def portfolio(*slots, external=(), presolving=()):
    names = tuple(dict.fromkeys(name for name, _ in (*reversed(slots), *presolving)))
    definitions = {name: {"engine": name, "external": name in external} for name in names}
    schedules = [tuple(Slot(*slot) for slot in part) for part in (slots, presolving)]
    return Portfolio(Policy(names, 100.0, schedules[0], resumes=True, presolving=schedules[1]), definitions)


def test_the_competition_format(tmp_path):
    done = satzilla("solve", "-", stdin=dimacs(EASY).replace("p cnf 50", "p cnf 60"))
    assert (done.returncode, done.stderr) == (10, "")
    assert "s SATISFIABLE" in done.stdout.splitlines()
    assert satisfies(printed_model(done.stdout), EASY)
    assert sorted(map(abs, printed_model(done.stdout))) == list(range(1, 61))
    done = satzilla("solve", cnf(tmp_path / "a.cnf", pigeonhole(3)))
    assert (done.returncode, done.stdout.splitlines()[-1]) == (20, "s UNSATISFIABLE")
    done = satzilla("solve", cnf(tmp_path / "a.cnf", pigeonhole(14)), "--solver", "minisat", "--timeout", 0.5)
    assert (done.returncode, done.stdout) == (0, "s UNKNOWN\n")


@pytest.mark.parametrize("clauses", [shuffled(pigeonhole(25)), shuffled(tseitin(150)), planted_ksat(9000, 36000)])
def test_the_default_portfolio_solves_what_cdcl_cannot(clauses):
    assert solve(clauses, timeout=100).outcome.solved


def test_explain_shows_predictions_and_turns(tmp_path):
    done = satzilla("solve", cnf(tmp_path / "a.cnf", shuffled(pigeonhole(20))), "--explain", "--timeout", 100)
    assert all(line[:2] in ("c ", "s ", "v ") for line in done.stdout.splitlines())
    assert all(word in done.stdout for word in ("predictions", "schedule:", "ran:", "features"))


def test_solving_an_easy_file_imports_nothing_heavy(tmp_path):
    program = "import sys; from satzilla.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", program, "solve", cnf(tmp_path / "a.cnf", [[1, 2]])]
    modules = subprocess.check_output(words, env=os.environ | ENVIRONMENT, text=True).split()
    assert "SATISFIABLE" in modules
    assert not {"numba", "pandas", "scipy", "sklearn", "xgboost", "rich"}.intersection(modules)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--solver", "kisat"], "did you mean 'kissat'"),
        (["--solver", "kissat", "--param", "decay=999"], "1..200"),
        (["--solver", "kissat", "--param", "decay"], "NAME=VALUE"),
        (["--param", "decay=9"], "needs --solver"),
        (["--solver", "probsat", "--proof", "p"], "cannot write proofs"),
        (["--proof", "absent/p"], "folder is missing"),
        (["--proof", "a.cnf"], "overwrite the formula"),
        (["--proof", "a.cnf/p"], "folder is missing"),
        (["--proof", ""], "--proof is empty"),
        (["--portfolio", "a.cnf"], "not a portfolio"),
        (["--timeout", "nan"], "positive number"),
    ],
)
def test_bad_requests_get_one_line(tmp_path, words, message):
    done = satzilla("solve", cnf(tmp_path / "a.cnf", EASY).name, *words, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert message in done.stderr


def test_a_formula_may_be_a_path_clauses_or_a_cnf_from_any_thread(tmp_path):
    with ThreadPoolExecutor(2) as threads:
        solutions = list(threads.map(solve, [cnf(tmp_path / "a.cnf", EASY), EASY, CNF(from_clauses=EASY)]))
    assert all(satisfies(solution.model, EASY) for solution in solutions)
    assert (solve([]).outcome, solve([]).model, solve([[]]).outcome) == (Outcome.SAT, [], Outcome.UNSAT)


def test_assumptions_hold_for_one_call():
    assert solve([[1, 2]], assumptions=[-1]).model == [-1, 2]
    assert solve([[1, 2]], assumptions=[-1, -2]).outcome == Outcome.UNSAT
    assert solve([[1, 2]], assumptions=[-2, 3]).model == [1, -2, 3]


@pytest.mark.parametrize("script", ["kill -SEGV $$", "echo v -1 -2 0; exit 10"])
def test_the_next_solver_takes_over_after_a_crash_or_a_wrong_model(tmp_path, script):
    chosen = portfolio(("bad", math.inf), external=["bad"])
    with pytest.warns(SatzillaWarning, match="bad failed"):
        solution = solve([[1, 2]], chosen, solver_file=solver_file(tmp_path, bad=script))
    assert (solution.outcome, solution.turns[0].name, solution.solver) == (Outcome.SAT, "bad", "kissat")


def test_a_portfolio_starts_no_program_without_its_solver_file():
    with pytest.raises(InputError, match="--solver-file"):
        solve([[1]], portfolio(("sh", math.inf), external=["sh"]))


def test_a_presolver_is_resumed_and_not_started_again(tmp_path):
    script = "echo started >> log; while [ ! -e go ]; do :; done; echo v 1 0"
    solvers = solver_file(tmp_path, slow=script, other="sleep 0.1; touch go")
    chosen = portfolio(("slow", math.inf), presolving=[("slow", 0.1), ("other", 5)], external=["slow", "other"])
    solution = solve([[1]], chosen, solver_file=solvers)
    assert [(turn.name, turn.outcome) for turn in solution.turns] == [
        ("slow", Outcome.TIMEOUT),
        ("other", Outcome.UNKNOWN),
        ("slow", Outcome.SAT),
    ]
    assert (tmp_path / "log").read_text() == "started\n"


def test_jobs_run_at_once(tmp_path):
    solvers = solver_file(tmp_path, one="while [ ! -e go ]; do :; done; echo v 1 0", two="touch go; sleep 1000")
    chosen = portfolio(("two", 1000), ("one", math.inf), external=["one", "two"])
    assert solve([[1]], chosen, solver_file=solvers, jobs=2, timeout=60).solver == "one"


@pytest.mark.parametrize("spread", [1, 50_000_000])
def test_a_proof_comes_from_a_solver_that_can_write_one(tmp_path, spread):
    clauses = [[spread * literal for literal in clause] for clause in pigeonhole(4)]
    solution = solve(clauses, portfolio(("counting", 50), ("minisat", math.inf)), proof=tmp_path / "p.drat")
    assert [turn.name for turn in solution.turns] == ["kissat"]
    assert refutes(clauses, (tmp_path / "p.drat").read_text())
    assert [path.name for path in tmp_path.iterdir()] == ["p.drat"]


def test_no_proof_is_left_for_a_satisfiable_formula(tmp_path):
    assert solve(EASY, proof=tmp_path / "p.drat").outcome == Outcome.SAT
    assert not list(tmp_path.iterdir())


def test_the_solvers_command_lists_parameters():
    assert all(word in satzilla("solvers").stdout for word in ("probsat", "lookahead", "restartint=2"))
