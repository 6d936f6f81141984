"""Full disks, closed streams, kills and slips of the hand."""

import math
import os
import resource
import subprocess
import sys

import pytest

from satzilla import InputError, Outcome, SatzillaWarning, solve, train
from tests.commands import COMMAND, ENVIRONMENT, cnf, eventually, satzilla, solver_file, start
from tests.drat import refutes
from tests.formulas import pigeonhole
from tests.solving.test_solve import portfolio


@pytest.mark.parametrize("solver", ["kissat", "cadical"])
def test_a_proof_that_could_not_be_written_whole_is_not_passed_on(tmp_path, solver):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    words = (cnf(tmp_path / "a.cnf", pigeonhole(7)), "--solver", solver, "--proof", tmp_path / "p")
    done = satzilla("solve", *words, preexec_fn=limit_files)
    assert (done.stdout, [*tmp_path.iterdir()]) == ("s UNKNOWN\n", [words[0]])
    assert "proof" in done.stderr


@pytest.mark.parametrize("solver", ["kissat", "cadical"])
@pytest.mark.parametrize("clauses", [[[1], [-1], [1, 2], [3, 3]], [[1, 1], [2, -2], [-1, 2], [-2, -1]], [[1], []]])
def test_a_formula_that_is_refuted_while_loading_has_a_proof(tmp_path, solver, clauses):
    assert solve(clauses, solver=solver, proof=tmp_path / "p").outcome == Outcome.UNSAT
    assert refutes(clauses, (tmp_path / "p").read_text())


def test_a_killed_solve_leaves_no_draft_and_keeps_the_old_proof(tmp_path):
    (tmp_path / "p").write_text("0\n")
    words = (cnf(tmp_path / "a.cnf", pigeonhole(14)), "--solver", "kissat", "--proof", tmp_path / "p")
    with start("solve", *words) as process:
        try:
            eventually(lambda: list(tmp_path.glob(".*/*")))
        finally:
            process.kill()
    eventually(lambda: sorted(path.name for path in tmp_path.iterdir()) == ["a.cnf", "p"])
    assert (tmp_path / "p").read_text() == "0\n"


def test_a_proof_replaces_no_input(tmp_path):
    formula, solvers = cnf(tmp_path / "a.cnf", pigeonhole(2)), solver_file(tmp_path, mine="exit 20")
    for proof in (formula, solvers):
        with pytest.raises(InputError, match="would overwrite"):
            solve(formula, solver_file=solvers, proof=proof)


def test_a_binary_proof_that_cannot_be_renumbered_is_explained(tmp_path):
    solvers = solver_file(tmp_path, 'proof = ["{proof}"]', mine="printf 'a\\0' > \"$2\"; exit 20")
    with pytest.raises(InputError, match="need a text proof"):
        solve([[10**9], [-(10**9)]], solver="mine", solver_file=solvers, proof=tmp_path / "p")


def test_the_timeout_is_kept_while_reading(tmp_path):
    os.mkfifo(tmp_path / "a.cnf")
    with pytest.warns(SatzillaWarning, match="being read"):
        assert solve(tmp_path / "a.cnf", timeout=0.2).outcome == Outcome.UNKNOWN
    assert solve([[1]], solver="kissat").outcome == Outcome.SAT


def test_a_descriptor_of_the_caller_can_be_read(tmp_path):
    with cnf(tmp_path / "a.cnf", [[-1]]).open() as file:
        assert solve(f"/dev/fd/{file.fileno()}", solver="kissat").model == [-1]


def test_closed_streams_do_not_change_the_exit_code(tmp_path):
    words = ["solve", str(cnf(tmp_path / "a.cnf", [[1]])), "--solver", "kissat"]
    with start(*words) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 10)
    closing = ["sh", "-c", '"$@" <&- >&-', "sh", *COMMAND, *words]
    assert subprocess.call(closing, env=os.environ | ENVIRONMENT) == 10


def test_with_jobs_an_incomplete_solver_outside_the_team_gets_its_slot(tmp_path):
    scripts = {"one": "exit 0", "two": "sleep 1000", "three": "sleep 1000", "four": "sleep 1000"}
    solvers = solver_file(tmp_path, **scripts, special="sleep 0.5; exit 20")
    slots = [("special", 30), ("four", 1), ("three", 1), ("two", 1), ("one", math.inf)]
    chosen = portfolio(*slots, external=dict(slots))
    chosen = chosen._replace(policy=chosen.policy._replace(incomplete=frozenset({"special"})))
    assert solve([[1], [-1]], chosen, solver_file=solvers, jobs=2, timeout=60).solver == "special"


@pytest.mark.parametrize("bad", [{"seed": 2**64}, {"jobs": 1.5}, {"memory": -1}, {"assumptions": [1, 0]}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        solve([[1]], **bad)


def test_a_parameter_without_effect_is_pointed_out(tmp_path):
    (tmp_path / "space.pcs").write_text("mode {a, b} [b]\nsteps [1, 100] [10]i\nsteps | mode in {a}\n")
    solvers = solver_file(tmp_path, 'pcs = "space.pcs"', mine="exit 0")
    with pytest.warns(SatzillaWarning, match="does not use steps"):
        solve([[1]], solver="mine", solver_file=solvers, parameters={"steps": 5})


@pytest.mark.parametrize(("output", "message"), [("pipe", "ordinary file"), ("a.cnf/p", "folder is missing")])
def test_train_checks_its_output_before_any_run(tmp_path, output, message):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=message):
        train(cnf(tmp_path / "a.cnf", [[1]]), tmp_path / output)


def test_a_solver_that_is_too_large_to_pause_goes_on_and_is_not_started_again(tmp_path):
    program = "import sys, time\nheld = b'x' * 150_000_000\nwhile time.process_time() < 1.6: pass\nsys.exit(20)"
    solvers = solver_file(tmp_path, large=f'echo >> {tmp_path}/starts; exec {sys.executable} -c "{program}"')
    slots = portfolio(("large", 1.2), ("minisat", 0.1), ("large", math.inf), external=["large"])
    solution = solve(
        pigeonhole(14), slots._replace(policy=slots.policy._replace(cutoff=None)), memory=500, solver_file=solvers
    )
    assert (solution.solver, (tmp_path / "starts").read_text()) == ("large", "\n")
