"""What befalls a long command: kills, a second command, a full disk, a read-only folder and a damaged store."""

import os
import resource
import signal
import sqlite3
import time
from dataclasses import replace

import psutil
import pytest

from benchmarks.fault_drill import FAULTS, drill
from satzilla import InputError, Outcome, SatzillaWarning, Source, configure, load_scenario
from satzilla.collection import reading
from satzilla.solvers.catalog import built_in, load_catalog
from satzilla.solvers.executor import LocalExecutor
from satzilla.solvers.formula import Formula
from satzilla.solvers.instances import identify
from satzilla.solvers.running.runner import Limits, Run, run_solver
from satzilla.solvers.store import FILE_NAME, RESERVE_NAME, RunStore
from tests.commands import cnf, eventually, has_ended, solver_file, start
from tests.formulas import pigeonhole

SOLVED = Run(Outcome.UNSAT, 1.5, 1.6, 40.0, Limits(5.0))
# The vetting formulas are not of seven variables.
OURS = 'grep -q "p cnf 7 " "$1" || exit 0; '


@pytest.fixture
def source(tmp_path):
    for n in range(1, 4):
        cnf(tmp_path / f"set/{n}.cnf", [[7], [-7], [n]])
    return Source(tmp_path / "set", work=tmp_path / "work", cutoff=50, jobs=1, solvers="minisat", groups="size")


def scripted(source, script):
    return replace(source, solvers="mine", solver_file=solver_file(source.work.parent, mine=OURS + script))


def test_a_short_drill(tmp_path):
    tally = drill(tmp_path, "train", kills=3, seed=0)
    assert tally["kills"] == 3
    assert tally["runs"] >= 20
    assert {fault: tally[fault] for fault in FAULTS if tally[fault]} == {}


def test_two_commands_share_a_work_folder(tmp_path, source):
    # Neither can finish a run before the other has begun one.
    script = "touch began-$0; until [ -e began-a.sh -a -e began-b.sh ]; do sleep 0.1; done; exit 20"
    solvers = solver_file(tmp_path, a=OURS + script, b=OURS + script)
    words = ["analyze", *source.paths, "--solver-file", solvers, "--work", source.work, "--jobs=2", "--cutoff=900"]
    with start(*words, "--solvers=a") as first, start(*words, "--solvers=b") as second:
        assert [
            (process.communicate(timeout=300)[1].count("error"), process.returncode) for process in (first, second)
        ] == [(0, 0)] * 2
    with RunStore(source.work) as store:
        assert [len(store.refuted_by(load_catalog(solvers)[name].key())) for name in "ab"] == [3, 3]


def test_a_crash_whose_cause_is_gone_is_not_believed(tmp_path, source):
    source = scripted(source, "[ -e licence ] || exit 3; exit 20")
    with pytest.warns(SatzillaWarning, match="crashed in 3 of 3"):
        assert not load_scenario(source, features=False).solvable.any()
    (tmp_path / "licence").touch()
    assert load_scenario(source, features=False).solvable.all()


def test_a_run_that_finds_its_disk_full_is_not_stored(source):
    source = scripted(source, "echo 'write: No space left on device' >&2; exit 1")
    with pytest.raises(OSError, match="disk full"):
        load_scenario(source, features=False)
    with RunStore(source.work) as store:
        runs = store.runs(load_catalog(source.solver_file)["mine"].key(), 0)
    assert {run.outcome for run in runs.values()} <= {Outcome.UNKNOWN, Outcome.TIMEOUT}


def test_a_memout_under_less_memory_does_not_stall_the_rounds(tmp_path, source):
    path = cnf(tmp_path / "hard.cnf", pigeonhole(14))
    with RunStore(source.work) as store:
        memout = Run(Outcome.MEMOUT, 0.1, 0.1, 101, Limits(9, 100))
        store.add_run(built_in("minisat").key(), identify(str(path)).digest, 0, memout)
    stages = []

    def progress(stage, done, total):
        stages.append(stage)
        assert len(stages) < 20

    scenario = load_scenario(replace(source, paths=path, cutoff=0.2), cheap=True, progress=progress)
    assert (scenario.stopped_at.item(), scenario.gave_up.item()) == (0.2, False)


def test_a_search_that_resumes_on_another_machine_type_says_so(tmp_path, monkeypatch):
    (tmp_path / "space.pcs").write_text("x [0, 1] [0.5]\n")
    asked = {"space": tmp_path / "space.pcs", "objective": "runtime", "cutoff": 5, "method": "random", "work": tmp_path}
    monkeypatch.setattr("satzilla.hydra.results.files.plot_trajectory", lambda *_: None)
    configure(len, runs=2, isolated=False, **asked)
    monkeypatch.setenv("SATZILLA_MACHINE_TYPE", "abacus")
    with pytest.warns(SatzillaWarning, match="mixes their times with those on abacus"):
        configure(len, runs=3, isolated=False, **asked)


def test_a_suspended_run_is_no_timeout(tmp_path):
    solver = load_catalog(solver_file(tmp_path, mine="echo $$ > pid; until [ -e go ]; do sleep 0.05; done; exit 20"))
    with LocalExecutor(1) as executor:
        launcher = psutil.Process(executor.submit(os.getpid).result())
        future = executor.submit(run_solver, solver["mine"], Formula.from_clauses([[1], [-1]]), Limits(2))
        eventually((tmp_path / "pid").exists)
        launcher.suspend()
        time.sleep(3.5)  # longer than a run may sleep
        launcher.resume()
        time.sleep(0.3)
        (tmp_path / "go").touch()
        assert future.result().outcome == Outcome.UNSAT


def test_what_a_killed_run_left_outside_its_group_dies_too(tmp_path):
    script = "[ -e pid ] && exit 20; setsid sleep 1000 & echo $! > pid; sleep 1000"
    solver = load_catalog(solver_file(tmp_path, mine=script))["mine"]
    with LocalExecutor(1) as executor:
        future = executor.submit(run_solver, solver, Formula.from_clauses([[1], [-1]]), Limits(900))
        stray = psutil.Process(int(eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())))
        stray.parent().send_signal(signal.SIGKILL)
        assert future.result().outcome == Outcome.UNSAT
        eventually(lambda: has_ended(stray))


def test_an_interrupt_saves_the_queued_runs(tmp_path):
    with pytest.warns(SatzillaWarning, match="kept"), pytest.raises(KeyboardInterrupt), RunStore(tmp_path) as store:
        store.queue_run("s", "f", 0, SOLVED)
        raise KeyboardInterrupt
    with RunStore(tmp_path) as store:
        assert store.runs("s", 0) == {"f": SOLVED}


def test_a_full_disk_takes_the_last_run_and_then_stops_the_command(tmp_path, monkeypatch):
    """The disk is as large as the store is now, plus the reserve."""
    unlink, added = type(tmp_path).unlink, []
    with pytest.raises(InputError, match=r"disk is full.*finished runs are kept"), RunStore(tmp_path) as store:
        store._connection.execute("PRAGMA max_page_count = 1")

        def make_room(path):
            assert path.name == RESERVE_NAME
            store._connection.execute(f"PRAGMA max_page_count = {path.stat().st_size // 4096}")
            unlink(path)

        monkeypatch.setattr(type(tmp_path), "unlink", make_room)
        for n in range(1000):
            added.append(f"formula {n}")
            store.add_run("s", added[-1], 0, SOLVED)
    with RunStore(tmp_path) as store:
        assert store.runs("s", 0).keys() == set(added)


def test_a_folder_that_cannot_take_runs_is_refused_before_any(tmp_path, source, monkeypatch):
    with start("analyze", *source.paths, "--work", source.work, preexec_fn=_small_files) as process:
        assert "cannot keep runs here (File too large)" in process.communicate(timeout=300)[1]
    source.work.chmod(0o555)
    if os.access(source.work, os.W_OK):  # root may write anywhere
        monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    with pytest.raises(InputError, match="work: it is read-only"):
        load_scenario(scripted(source, "touch ran"))
    assert not (tmp_path / "ran").exists()


def _small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))


@pytest.mark.parametrize("damage", ["cut short", "overwritten", "outcome = 'SQT'", "seconds = 'x'", "peak_mb = NULL"])
def test_a_damaged_store_is_named_and_left_alone(source, damage):
    with RunStore(source.work) as store:
        for n in range(300):
            store.queue_run(built_in("minisat").key(), f"formula {n}", 0, SOLVED)
    file = source.work / FILE_NAME
    if "=" in damage:
        with sqlite3.connect(file) as database:
            database.execute(f"UPDATE runs SET {damage} WHERE formula = 'formula 7'")
        database.close()
    else:
        kept = file.read_bytes()[:-8192]
        file.write_bytes(kept if damage == "cut short" else kept + b"\xff" * 8192)
    before = file.read_bytes()
    with pytest.raises(InputError, match=r"runs\.sqlite: .*left as it is"):
        load_scenario(source)
    assert file.read_bytes() == before


def test_a_file_is_read_again_only_if_it_has_changed(tmp_path, source, monkeypatch):
    monkeypatch.setattr(reading, "SETTLED_SECONDS", 0)

    def files_read():
        totals = {}
        scenario = load_scenario(source, features=False, progress=lambda stage, _, total: totals.update({stage: total}))
        return "reading formulas" in totals, scenario.answers[0]

    assert [files_read(), files_read()] == [(True, "UNSAT"), (False, "UNSAT")]
    file = tmp_path / "set/1.cnf"
    before = file.stat()
    file.write_text(file.read_text().replace("-7", " 7"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files_read() == (True, "SAT")
    (source.work / reading.FILE_NAME).write_text('{"cut": ["sh')
    assert files_read() == (True, "SAT")
