import math
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from satzilla.hydra.problem import Job, Objective
from satzilla.hydra.targets import parcels
from satzilla.hydra.targets.function import Function
from satzilla.hydra.targets.wrapper import Wrapper
from satzilla.solvers.errors import InputError
from satzilla.solvers.executor import LocalExecutor

JOB = Job({"a": 1, "b-c": "x y"}, "one two", 7, 2.0)
RUNTIME, QUALITY = Objective(5), Objective(5, runtime=False)


@pytest.fixture(scope="module")
def run():
    with LocalExecutor(1) as executor:
        yield lambda target, job=JOB: target.result(job, target.submit(job, executor).result())


def shell(script, objective=RUNTIME):
    return Wrapper(("sh", "-c", script), ".", objective)


def test_calls():
    classic = Wrapper(("w",), ".", RUNTIME, {"one two": "SAT"}, deterministic=True, cutoff_length=9)
    assert classic.words(JOB) == ["w", "one two", "SAT", "2", "9", "-1", "-a", "1", "-b-c", "x y"]
    aclib = Wrapper(("w",), ".", RUNTIME, switches={"a": "--n ", "b-c": "--b="}, aclib=True)
    expected = ["w", "--instance", "one two", "--cutoff", "2", "--seed", "7", "--config", "--n", "1", "--b=x", "y"]
    assert aclib.words(JOB) == expected


@pytest.mark.parametrize(
    ("line", "outcome", "runtime_cost", "quality_cost"),
    [
        ("Result for ParamILS: SAT, 1.5, 0, -3, 7", "SAT", 1.5, -3),
        ("  Final Result for this wrapper: unsatisfiable,1,0,2,7, more\\r", "UNSAT", 1, 2),
        ('Result of this algorithm run: {"status": "SUCCESS", "cost": 41, "runtime": 0.5}', "SUCCESS", 0.5, 41),
        ("Result for SMAC: CRASHED, 0, 0, 0, 7\\nResult for SMAC: SAT, 3, 0, 1, 7\\nbye", "SAT", 3, 1),
        ("Result for SMAC: SAT, 5, 0, 1, 7", "TIMEOUT", 50, 1),
        ("Result for SMAC: TIMEOUT, 0.1, 0, 0, 7", "TIMEOUT", 50, math.inf),
        ("Result for SMAC: SAT, -1, 0, nan, 7", "CRASH", 50, math.inf),
        ("Result for SMAC: KILLED, 0.1, 0, 0, 7", "CRASH", 50, math.inf),
        ("Result for SMAC: {", "CRASH", 50, math.inf),
        ("Result for SMAC: SUCCESS, 1, 0, 1.7e308, 7", "SUCCESS", 1, 1e150),
        ("nothing", "CRASH", 50, math.inf),
    ],
)
def test_result_lines(run, line, outcome, runtime_cost, quality_cost):
    timed, judged = (run(shell(f"printf '{line}'", objective)) for objective in (RUNTIME, QUALITY))
    assert (timed.outcome, RUNTIME.cost(timed), QUALITY.cost(judged)) == (outcome, runtime_cost, quality_cost)


def test_a_crash_shows_its_output_and_abort_ends_the_search(run):
    assert "exit code 3 and the output: out | err" in run(shell("echo out; echo err >&2; exit 3")).detail
    with pytest.raises(InputError, match="abort"):
        run(shell("echo Result for SMAC: ABORT, 0, 0, 0, 0"))


def test_floods_and_leftovers_do_not_hide_the_result(run):
    assert run(shell("sleep 60 & echo Result for SMAC: SAT, 1, 0, 0, 7; yes | head -c 1000000")).outcome == "SAT"


def test_a_hanging_wrapper_times_out(run):
    assert run(shell("sleep 60"), JOB._replace(limit=0.01))[:2] == ("TIMEOUT", 0.01)


def spin(settings):
    while True:
        pass


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda settings, seed, instance, cutoff: settings["a"] + seed + instance + cutoff, "SUCCESS"),
        (lambda settings: 1 / 0, "CRASH"),
        (lambda settings: os._exit(0), "CRASH"),
        (lambda settings: -math.inf, "CRASH"),
        (lambda settings: None, "CRASH"),
        (lambda settings: "text", "CRASH"),
        (spin, "TIMEOUT"),
    ],
)
def test_functions(run, function, outcome):
    result = run(Function(function, QUALITY, {"one two": 100}), JOB._replace(limit=0.25))
    assert (result.outcome, QUALITY.cost(result)) == (outcome, 108.25 if outcome == "SUCCESS" else math.inf)


@pytest.mark.parametrize("isolated", [True, False])
def test_a_function_that_returns_nothing_is_timed(run, isolated):
    def work(settings):
        end = time.process_time() + 0.05
        while time.process_time() < end:
            pass

    assert 0.05 <= run(Function(work, RUNTIME, {"one two": None}, isolated=isolated)).seconds < 1


def test_large_data_goes_to_a_worker_once_and_no_run_can_change_it(run, monkeypatch):
    def spoil(settings, instance):
        instance += 1
        return instance.sum() + table.sum()

    table, sent = np.ones(10**5), []
    target = Function(spoil, QUALITY, {"one two": np.zeros(10**5)})
    first = run(target).quality
    monkeypatch.setattr(parcels, "pickled", sent.append)
    assert first == run(target).quality == 2 * 10**5 and not sent


def test_a_worker_drops_data_beyond_its_room_and_gets_it_again():
    def total(unpacked):
        return unpacked.values[0].sum(), unpacked.others_mb

    packed = [parcels.Parcel(np.full(2**17, number)) for number in range(3)]  # a megabyte each
    with ThreadPoolExecutor(1) as executor:
        found = [parcels.submit_with(executor, total, [parcel], 1.5).result() for parcel in packed * 2]
    assert [(number / 2**17, round(held)) for number, held in found] == [(0, 0), (1, 1), (2, 1), (0, 1), (1, 1), (2, 1)]


@pytest.mark.parametrize(("module", "variable", "kept"), [("colorsys", "", True), ("wave", "SETTING", False)])
def test_a_library_is_imported_once_unless_the_environment_may_steer_it(run, module, variable, kept):
    def loaded(settings):
        before = module in sys.modules
        if variable:
            os.environ[variable] = "1"
        __import__(module)
        return before

    target = Function(loaded, QUALITY, {"one two": None})
    assert [run(target).quality for _ in range(2)] == [False, kept]


def test_a_measured_time_leaves_out_the_first_import(run):
    def work(settings):
        end = time.process_time() + (0 if "netrc" in sys.modules else 0.3)
        import netrc  # noqa: F401

        while time.process_time() < end:
            pass

    result = run(Function(work, RUNTIME, {"one two": None}))
    assert result.seconds < 0.3 <= result.spent


def test_the_global_generators_follow_the_seed(run):
    target = Function(lambda settings: np.random.random(), QUALITY, {"one two": None})
    first, other, again = (run(target, JOB._replace(seed=seed)).quality for seed in (1, 2, 1))
    assert first == again != other
