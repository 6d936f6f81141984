import pytest

import satzilla
from satzilla.solvers.base import Outcome
from satzilla.solvers.catalog import load_catalog
from satzilla.solvers.dimacs import as_formula
from satzilla.solvers.errors import InputError
from satzilla.solvers.external.output import Output
from satzilla.solvers.running.launcher import call_in_launcher
from satzilla.solvers.running.runner import Limits, checked, run_solver
from tests.commands import solver_file

CLAUSES = [[1], [-2], [2, 3]]


@pytest.mark.parametrize(
    ("text", "code", "outcome", "detail"),
    [
        ("c UNSATISFIABLE cores\ns SATISFIABLE\nv 1 -2\nc more\nv 3\nv 0\n", 10, Outcome.SAT, ""),
        ("v 1 -2 3 0\r\n", 10, Outcome.SAT, ""),
        ("s SATISFIABLE\nv 1 -2 3\n", 0, Outcome.SAT, ""),
        ("SAT\n1 -2 3 0\n", 10, Outcome.SAT, ""),
        ("conflicts : 2\n\nUNSATISFIABLE\n", 20, Outcome.UNSAT, ""),
        ("c UNKNOWN\n", 0, Outcome.UNKNOWN, ""),
        ("s SATISFIABLE\nv 1 -2 -3 0\n", 10, Outcome.WRONG, "wrong model"),
        ("s SATISFIABLE\nv 1 -1 -2 3 0\n", 10, Outcome.WRONG, "both values"),
        ("c quiet\n", 10, Outcome.CRASH, "no model"),
        ("s SATISFIABLE\nv 1 -", 137, Outcome.CRASH, "incomplete model"),
        ("s UNSATISFIABLE\n", 10, Outcome.CRASH, "UNSATISFIABLE but ended with exit code 10"),
        ("s UNSATISFIABLE\n", -11, Outcome.CRASH, "signal 11"),
        ("s UNSATISFIABLE\ns SATISFIABLE\n", 0, Outcome.CRASH, "printed"),
        ("s UNKNOWN\n", 20, Outcome.CRASH, "UNKNOWN but ended with exit code 20"),
        ("std::bad_alloc\n", -6, Outcome.MEMOUT, "bad_alloc"),
    ],
)
def test_output_is_believed_only_when_it_is_consistent(text, code, outcome, detail):
    output, formula = Output(), as_formula(CLAUSES)
    output.read(text.encode().splitlines())
    answer = checked(output.answer(code, formula), formula)
    assert answer.outcome == outcome
    assert detail in answer.detail


def test_words_reach_the_program_as_text(tmp_path):
    (tmp_path / "space.pcs").write_text("mode {a, $(b)} [a]\nsteps [1, 100] [10]il\nsteps | mode in {a}\n")
    (tmp_path / "run.sh").write_text(
        'printf "%s\\n" "$@" > words; for last; do :; done; echo "SAT\n1 -2 3 0" > "$last"'
    )
    (tmp_path / "s.toml").write_text(
        '[solvers.mine]\ncommand = ["sh", "run.sh", "x; y", "--seed={seed}", "{instance}", "{result}"]\n'
        'pcs = "space.pcs"\nparameter = ["-{name}", "{value}"]\n'
        '[solvers.other]\nbase = "mine"\nsettings = { mode = "$(b)" }\n'
    )
    for name, words in {"mine": ["-mode", "a", "-steps", "10"], "other": ["-mode", "$(b)"]}.items():
        assert satzilla.solve(CLAUSES, solver=name, solver_file=tmp_path / "s.toml", seed=7).model == [1, -2, 3]
        assert (tmp_path / "words").read_text().splitlines()[:-2] == ["x; y", "--seed=7", *words]


def test_the_time_of_the_whole_process_tree_counts(tmp_path):
    solver = load_catalog(solver_file(tmp_path, tree="(while :; do :; done) & wait"))["tree"]
    run = call_in_launcher(run_solver, solver, as_formula(CLAUSES), Limits(0.2))
    assert run.outcome == Outcome.TIMEOUT


def test_a_process_left_behind_does_not_hold_up_the_answer(tmp_path):
    solver = load_catalog(solver_file(tmp_path, untidy="sleep 1000 & echo v 1 -2 3 0; exit 10"))["untidy"]
    assert call_in_launcher(run_solver, solver, as_formula(CLAUSES), Limits(20)).outcome == Outcome.SAT


def test_a_changed_script_is_another_solver(tmp_path):
    keys = [load_catalog(solver_file(tmp_path, mine=script))["mine"].key() for script in ("exit 0", "exit 1", "exit 0")]
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('command = "sh run.sh"', "line 2: solver a: `command` must be a list"),
        ('command = ["./absent"]', "'./absent' was not found"),
        ('command = ["sh", "{instanse}"]', "did you mean 'instance'"),
        ('command = ["sh"]\ncompleet = true', "did you mean 'complete'"),
        ('base = "kissat"\nsettings = { decay = 900 }', "decay must be an integer in the range"),
        ('base = "kisat"', "did you mean 'kissat'"),
        ("base = kissat", "not valid TOML.*line 3"),
        ('command = ["sh"]\nproof = ["--drat", "{file}"]', "unknown placeholder 'file'"),
        ('command = ["sh"]\nproof = ["--drat"]', "`proof` must hold {proof}"),
        ('command = ["sh"]\nparameter = ["--{name}"]', "`parameter` must hold {value}"),
        ('base = "kissat"\n[solvers.b-2.1]\nbase = "a"', "line 4.*a name with a dot needs quotes"),
        ("", "either `command`"),
    ],
)
def test_a_bad_solver_file_is_explained(tmp_path, table, message):
    (tmp_path / "s.toml").write_text(f"# mine\n[solvers.a]\n{table}\n")
    with pytest.raises(InputError, match=rf"s\.toml.*{message}"):
        load_catalog(tmp_path / "s.toml")
