import contextlib
import sqlite3

import numpy as np
import pytest

from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.running.runner import Limits, Run
from satzilla.solvers.store import FILE_NAME, RunStore, StepResult

SOLVED = Run(Outcome.SAT, 1.5, 1.6, 40.0, Limits(5.0), 'it\'s "fine"')


def timeout(seconds):
    return Run(Outcome.TIMEOUT, seconds, seconds, 40.0, Limits(seconds, 100.0))


def test_runs_and_features_last(tmp_path):
    with RunStore(tmp_path) as store:
        store.add_run("s", "f", 0, SOLVED)
        store.queue_features("f", 0, {"g": StepResult(np.array([1, np.nan]), "ok", 0.5)})
    with RunStore(tmp_path) as store:
        assert store.runs("s", 0) == {"f": SOLVED}
        assert store.runs("s", 1) == store.runs("t", 0) == {}
        np.testing.assert_equal(tuple(store.features("g", 0, 2)), (("f",), [[1, np.nan]], ["ok"], [0.5]))


def test_a_timeout_replaces_only_a_shorter_one(tmp_path):
    with RunStore(tmp_path) as store:
        for run, kept in [(timeout(0.5), timeout(0.5)), (timeout(1), timeout(1)), (timeout(0.7), timeout(1))]:
            store.add_run("s", "f", 0, run)
            assert store.runs("s", 0)["f"] == kept
        store.add_run("s", "f", 0, SOLVED)
        store.add_run("s", "f", 0, timeout(2))
        assert store.runs("s", 0)["f"] == SOLVED


def test_another_machine_shares_its_models_but_not_its_times(tmp_path):
    with RunStore(tmp_path, machine="old") as store:
        store.add_run("s", "f", 0, SOLVED)
    with RunStore(tmp_path, machine="new") as store:
        assert (store.runs("s", 0), store.other_machines(["f"]), store.satisfiable()) == ({}, {"old"}, {"f"})


def test_a_damaged_or_newer_store_is_refused_and_kept(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer"):
        RunStore(tmp_path)
    (tmp_path / FILE_NAME).write_bytes(b"rubbish" * 999)
    with pytest.raises(InputError, match="left as it is"):
        RunStore(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == b"rubbish" * 999


def test_a_failure_replaces_no_answer_and_a_timeout_replaces_a_crash(tmp_path):
    crash = Run(Outcome.CRASH, 3.0, 3.0, 40.0, Limits(5.0))
    with RunStore(tmp_path) as store:
        for run, kept in [(crash, crash), (timeout(1), timeout(1)), (SOLVED, SOLVED), (crash, SOLVED)]:
            store.add_run("s", "f", 0, run)
            assert store.run("s", "f", 0) == kept
