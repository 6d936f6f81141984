"""What every executor must do, and then what only a cluster must."""

import contextlib
import functools
import os
import signal
import stat
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import psutil
import pytest

from satzilla import InputError, Outcome, SatzillaWarning, Source, compute_features, configure, load_scenario
from satzilla.solvers.catalog import built_in, load_catalog
from satzilla.solvers.executor import LocalExecutor, as_finished, open_executor
from satzilla.solvers.instances import identify, run_on_file
from satzilla.solvers.running.machine import TYPE_VARIABLE
from satzilla.solvers.running.runner import Limits
from satzilla.solvers.store import RunStore
from tests.clusters import Cluster, listening, mock_slurm
from tests.commands import ENVIRONMENT, cnf, eventually, has_ended, solver_file, start
from tests.formulas import pigeonhole, planted_ksat
from tests.solvers import calls

LONG = 300  # seconds, for what should take a moment


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pytest.importorskip("distributed")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.worker = cluster.add_worker(threads=2, **{TYPE_VARIABLE: "node"})
        yield cluster


@pytest.fixture(scope="module", params=["local", "dask"])
def opener(request):
    scheduler = request.getfixturevalue("cluster").address if request.param == "dask" else None
    return functools.partial(open_executor, 2, scheduler)


@pytest.fixture(scope="module")
def executor(opener):
    with opener() as executor:
        yield executor


def hanging(executor, note):
    """A call that hangs the first time, with its launcher and its run."""
    future = executor.submit(calls.hang_once, str(note))
    eventually(note.exists, LONG)
    return future, *(psutil.Process(int(pid)) for pid in note.read_text().split())


def test_results_errors_and_warnings_come_back(executor):
    assert executor.submit(divmod, 7, 2).result(LONG) == (3, 1)
    with pytest.warns(UserWarning, match="mind the gap"), pytest.raises(InputError, match=r"a\.cnf, line 3: no good"):
        executor.submit(calls.complain).result(LONG)
    with pytest.raises(RuntimeError, match="cannot send back"):
        executor.submit(calls.unsendable).result(LONG)
    assert executor.submit(bytes.upper, b"a" * 3_000_000).result(LONG) == b"A" * 3_000_000


def test_calls_run_at_once(executor, tmp_path):
    submissions = ((name, executor.submit(calls.meet, str(tmp_path), name, 2)) for name in "abcde")
    assert dict(as_finished(submissions, executor)) == {name: name for name in "abcde"}


def test_a_solver_runs_on_a_file(executor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, clauses, outcome in [("a", planted_ksat(30, 90), Outcome.SAT), ("b", pigeonhole(3), Outcome.UNSAT)]:
        instance = executor.local.submit(identify, str(cnf(Path(f"{name}.cnf"), clauses))).result(LONG)
        assert executor.submit(run_on_file, built_in("minisat"), instance, Limits(60)).result(LONG).outcome == outcome


def test_a_file_that_has_changed_is_named_and_not_kept(executor, tmp_path):
    instance = identify(str(cnf(tmp_path / "a.cnf", [[1, 5]])))
    cnf(tmp_path / "a.cnf", [[-1]])
    with pytest.raises(InputError, match=f"{tmp_path}/a.cnf: the file changed"):
        executor.submit(calls.read, instance).result(LONG)
    cnf(tmp_path / "a.cnf", [[1, 5]])
    assert executor.submit(calls.read, instance).result(LONG)[1] == [[1, 5]]


def test_a_killed_launcher_leaves_no_run_and_its_call_is_repeated(executor, tmp_path):
    future, launcher, run = hanging(executor, tmp_path / "note")
    launcher.kill()
    assert future.result(LONG) == "again"
    eventually(lambda: has_ended(run))


def test_a_killed_guard_is_replaced(executor, tmp_path):
    future, launcher, run = hanging(executor, tmp_path / "note")
    (guard,) = set(launcher.children()) - {run}
    guard.kill()
    eventually(lambda: set(launcher.children()) - {run, guard})
    launcher.kill()
    assert future.result(LONG) == "again"
    eventually(lambda: has_ended(run))


def test_a_call_that_always_kills_its_launcher_is_an_error(executor):
    with pytest.raises(ChildProcessError, match="died 3 times"):
        executor.submit(os._exit, 1).result(LONG)


@pytest.mark.parametrize("victim", ["$$", "$PPID"])
@pytest.mark.parametrize("number", ["KILL", "TERM"])
def test_a_solver_that_is_killed_from_outside_runs_again(executor, tmp_path, victim, number):
    script = f"[ -e once ] || {{ touch once; echo c busy; kill -{number} {victim}; sleep 1000; }}; exit 20"
    solver = load_catalog(solver_file(tmp_path, mine=script))["mine"]
    instance = identify(str(cnf(tmp_path / "a.cnf", [[1], [-1]])))
    assert executor.submit(run_on_file, solver, instance, Limits(LONG)).result(LONG).outcome == Outcome.UNSAT


def test_leaving_the_block_kills_what_runs(opener, tmp_path):
    with opener() as executor:
        future, launcher, run = hanging(executor, tmp_path / "note")
    assert future.exception(LONG)
    eventually(lambda: has_ended(launcher) and has_ended(run))


def test_a_result_is_kept_even_if_another_call_fails():
    futures, kept = {"bad": Future(), "good": Future()}, {}

    def submissions():
        yield from futures.items()
        futures["bad"].set_exception(KeyError())
        futures["good"].set_result(1)

    with LocalExecutor(3) as executor, pytest.raises(KeyError):
        list(as_finished(submissions(), executor, kept.__setitem__))
    assert kept == {"good": 1}


def test_a_local_command_opens_no_port(tmp_path):
    solvers = solver_file(tmp_path, mine="touch ready; sleep 1000")
    words = ["--solver-file", solvers, "--solvers=mine", "--work", tmp_path]
    with start("analyze", cnf(tmp_path / "a.cnf", [[1]]), *words) as process:
        eventually((tmp_path / "ready").exists, LONG)
        driver = psutil.Process(process.pid)
        ports = listening([driver, *driver.children(recursive=True)])
        process.terminate()
        assert "the finished runs are kept" in process.communicate(timeout=LONG)[1]
    assert not ports


def test_a_formula_is_sent_once_and_again_only_if_the_copy_is_gone(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("satzilla.solvers.cluster.executor.BLOCK_BYTES", 100)
    clauses = planted_ksat(20, 40, seed=5)
    first, twin = (identify(str(cnf(tmp_path / name, clauses))) for name in ("a.cnf", "b.cnf"))
    with open_executor(2, cluster.address) as executor:
        copy, received = executor.submit(calls.read, first).result(LONG)
        assert received == clauses
        assert Path(copy).is_relative_to(cluster.worker.home)
        Path(copy).unlink()
        inode = Path(executor.submit(calls.read, first).result(LONG)[0]).stat().st_ino
    with open_executor(2, cluster.address) as executor:
        assert executor.submit(calls.read, twin).result(LONG) == (copy, clauses)
    assert Path(copy).stat().st_ino == inode


def test_the_commands_use_the_workers_and_record_their_type(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(2):
        cnf(Path(f"set/{seed}.cnf"), planted_ksat(20, 60, seed=seed))
    source = Source("set", solvers="minisat", groups="size", work="work", scheduler=cluster.address)
    scenario = load_scenario(source)
    assert scenario.solvable.all()
    with RunStore("work", machine="node") as store:
        assert len(store.runs(built_in("minisat").key(), 0)) == 2
    Path("set/bad.cnf").write_text("p cnf 1 1\nx 0\n")
    with pytest.warns(SatzillaWarning, match=r"set/bad\.cnf, line 2"):
        features = compute_features("set", "size", scheduler=cluster.address)
    np.testing.assert_array_equal(features.values, scenario.features)
    Path("space.pcs").write_text("x [0, 1] [0.5]\n")
    tuned = configure(
        lambda _: Path.cwd() == tmp_path, space="space.pcs", runs=3, method="random", scheduler=cluster.address
    )
    assert (tuned.runs, tuned.train_cost) == (3, 0)


def test_a_worker_with_another_program_is_an_error_and_no_crash(cluster, tmp_path):
    solver = load_catalog(solver_file(tmp_path, mine="exit 20"))["mine"]
    solver.key()
    (tmp_path / "mine.sh").unlink()
    instance = identify(str(cnf(tmp_path / "a.cnf", [[1]])))
    with open_executor(1, cluster.address) as executor, pytest.raises(InputError, match="mine is missing or different"):
        executor.submit(run_on_file, solver, instance, Limits(5)).result(LONG)


def test_workers_of_another_type_get_no_runs(cluster):
    other = cluster.add_worker(**{TYPE_VARIABLE: "abacus"})
    with pytest.warns(SatzillaWarning, match="of type abacus"), open_executor(3, cluster.address) as executor:
        assert {f.result(LONG) for f in [executor.submit(os.getenv, TYPE_VARIABLE) for _ in range(9)]} == {"node"}
    other.kill()


def test_a_lost_workers_call_goes_to_the_next_and_a_lost_scheduler_is_an_error(tmp_path):
    pytest.importorskip("distributed")
    with Cluster(tmp_path) as cluster:
        worker = cluster.add_worker()
        with open_executor(None, cluster.address) as executor:
            future, launcher, run = hanging(executor, tmp_path / "note")
            worker.send_signal(signal.SIGKILL)
            eventually(lambda: has_ended(launcher) and has_ended(run))
            cluster.add_worker(wait=False)
            assert future.result(LONG) == "again"
            future, launcher, run = hanging(executor, tmp_path / "second")
            cluster.scheduler.kill()
            with pytest.raises(InputError, match="lost the Dask scheduler"):
                future.result(LONG)
            eventually(lambda: has_ended(run))


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    pytest.importorskip("dask_jobqueue")
    folder = mock_slurm(tmp_path / "slurm")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])
    (interface,) = [name for name, found in psutil.net_if_addrs().items() if "127.0.0.1" in [a.address for a in found]]
    return folder, f"slurm,interface={interface},shared_temp_directory={tmp_path},local_directory={tmp_path}"


def test_a_started_cluster_uses_tls_and_replaces_a_job_that_ends(slurm, tmp_path, monkeypatch):
    import dask

    monkeypatch.setattr("satzilla.solvers.cluster.executor.REPLENISH_SECONDS", 0.5)
    folder, settings = slurm
    settings += ",cores=2,memory=6GiB,queue=long,walltime=02:00:00,job_extra_directives=--constraint=a,b,nanny=false"
    with dask.config.set({"distributed.deploy.lost-worker-timeout": 0}), open_executor(2, None, settings) as executor:
        assert executor.memory_mb <= 0.8 * 3072
        future, launcher, _ = hanging(executor, tmp_path / "note")
        worker = launcher.parent().parent()
        assert {address.ip for address in listening([psutil.Process(), worker])} == {"127.0.0.1"}
        (keys,) = tmp_path.glob(".satzilla-tls-*")
        assert stat.S_IMODE(keys.stat().st_mode) == 0o700
        worker.kill()
        assert future.result(LONG) == "again"
        second = psutil.Process(executor.submit(os.getppid).result(LONG)).parent()
    jobs = sorted(folder.glob("job-*.sh"))
    *header, command = filter(None, jobs[0].read_text().splitlines())
    directives = [
        "-J dask-worker",
        "-p long",
        "-n 1",
        "--cpus-per-task=2",
        "--mem=6G",
        "-t 02:00:00",
        "--constraint=a,b",
    ]
    assert header == ["#!/usr/bin/env bash", *(f"#SBATCH {directive}" for directive in directives)]
    for part in (" tls://127.0.0.1:", "--nthreads 2", "--death-timeout 60", f"--tls-key {keys}/key.pem"):
        assert part in command
    assert {f"job-{number}.sh" for number in (folder / "cancelled").read_text().split()} == {job.name for job in jobs}
    assert not keys.exists()
    with contextlib.suppress(psutil.Error):
        second.kill()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (",cores=many", "cores must be a positive whole number"),
        (",memory=64", "needs a unit"),
        (",qeue=long", "unexpected keyword argument 'qeue'"),
        (",queue=a,queue=b", "exactly one value"),
        (",queue=nowhere", "cannot submit a job.*invalid partition"),
    ],
)
def test_bad_cluster_settings_are_named(slurm, more, message):
    (slurm[0] / "sbatch").write_text("#!/bin/sh\necho invalid partition >&2; exit 1\n")
    with pytest.raises(InputError, match=message):
        open_executor(cluster=slurm[1] + more)


def test_bad_choices_of_executor_are_named():
    pytest.importorskip("dask_jobqueue")
    for options, message in [
        ({"cluster": "slrum"}, "slurm"),
        ({"scheduler": "node1"}, "expected an address"),
        ({"scheduler": "a", "cluster": "b"}, "not both"),
        ({"jobs": 10**6}, "from 1 to"),
    ]:
        with pytest.raises(InputError, match=message):
            open_executor(**options)
