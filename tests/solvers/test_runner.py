import os
import signal
import time
from functools import partial

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satzilla.solvers.base import Answer, Engine, Outcome, Solver
from satzilla.solvers.dimacs import as_formula
from satzilla.solvers.executor import LocalExecutor
from satzilla.solvers.running.runner import Limits, Run, run_solver
from tests.commands import cnf, eventually, has_ended, solver_file, start
from tests.formulas import pigeonhole


def spins(task):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while True:
        pass


def sleeps(task):
    time.sleep(1000)


def hoards(task):
    hoard = []
    while len(hoard) < 200:
        hoard.append(np.ones(1 << 20))
        time.sleep(0.002)


def segfaults(task):
    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
    os.kill(os.getpid(), signal.SIGSEGV)


def raises(task):
    raise ValueError("no good")


def lies(task):
    return Answer(Outcome.SAT, np.zeros(task.formula.variables + 1, bool))


def gives_up(task):
    return Answer(Outcome.UNKNOWN)


@pytest.mark.parametrize(
    ("search", "outcome", "detail"),
    [
        (spins, Outcome.TIMEOUT, ""),
        (sleeps, Outcome.TIMEOUT, ""),
        (hoards, Outcome.MEMOUT, ""),
        (segfaults, Outcome.CRASH, "signal 11"),
        (raises, Outcome.CRASH, "no good"),
        (lies, Outcome.WRONG, "wrong model"),
        (gives_up, Outcome.UNKNOWN, ""),
    ],
)
def test_each_ending_has_its_own_outcome(search, outcome, detail):
    solver = Solver("fake", Engine("fake", "", search, str, complete=True))
    limits = Limits(0.2 if outcome == Outcome.TIMEOUT else 20, memory_mb=300)
    with LocalExecutor(1) as executor:
        run = executor.submit(run_solver, solver, as_formula([[1, 2]]), limits).result()
    assert run.outcome == outcome
    assert detail in run.detail


@given(*[st.floats(0.1, 10)] * 3)
def test_a_stored_run_answers_another_cutoff_exactly_when_it_can(true_seconds, first, second):
    def run_under(cutoff):
        outcome = Outcome.SAT if true_seconds <= cutoff else Outcome.TIMEOUT
        return Run(outcome, min(true_seconds, cutoff), 0, 0, Limits(cutoff))

    inferred = run_under(first).under(Limits(second))
    if first < true_seconds and first < second:
        assert inferred is None
    else:
        assert inferred[:2] == run_under(second)[:2]


def test_a_memout_says_nothing_of_more_memory():
    run = Run(Outcome.MEMOUT, 1, 1, 510, Limits(5, 500))
    assert run.under(Limits(9, 400)).outcome == Outcome.MEMOUT
    assert run.under(Limits(9, 900)) is None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["solve", "train"])
def test_no_process_or_scratch_file_outlives_the_command(tmp_path, command, number):
    # It answers the vetting formulas at once, and on ours starts a process that leaves its group.
    script = 'grep -q "p cnf 156 " "$1" || exit 0; setsid sleep 1000 & echo "$1" > ready; while :; do :; done'
    formula, solvers = cnf(tmp_path / "a.cnf", pigeonhole(12)), solver_file(tmp_path, stubborn=script)
    training = ["--solvers", "stubborn", "-o", tmp_path / "p", "--work", tmp_path, "--cutoff", 9000, "--groups", "size"]
    words = ["--solver", "stubborn"] if command == "solve" else training
    hear_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits deafness
    with start(command, formula, "--solver-file", solvers, *words, preexec_fn=hear_interrupts) as process:
        copy = eventually(lambda: (tmp_path / "ready").exists() and (tmp_path / "ready").read_text().strip())
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert len(family) >= 4
    eventually(lambda: all(map(has_ended, family)) and not os.path.exists(copy))  # noqa: PTH110
