"""One conformance suite for all methods, on a virtual clock."""

import math
from dataclasses import replace

import numpy as np
import pytest

from satzilla.hydra.methods import METHODS
from satzilla.hydra.methods.racing import worse_by_ranks, worse_by_t_tests
from satzilla.hydra.problem import Budget, Objective, Problem, Result
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.study import Options
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter, when
from tests.hydra.simulation import Simulated, SimulatedWorkers

SPACE = Space(
    [
        Parameter("mode", "a", choices=("a", "b", "c")),
        Parameter("x", 0.9),
        Parameter("n", 1, low=1, high=4),
        Parameter("y", 0.9, active_if=when(mode=("b", "c"))),
    ],
    forbidden=[{"mode": "c", "n": 4}],
)
INSTANCES = tuple("01234")
BEST = {"mode": "b", "x": 0.25, "n": 4, "y": 0.5}
every_method = pytest.mark.parametrize("method", METHODS)


def seconds(settings, instance, seed=0):
    distance = abs(settings["x"] - 0.25) + abs(settings.get("y", 1) - 0.5) + (settings["mode"] != "b")
    return (1 + int(instance)) * math.exp(2 * distance) / settings["n"] * (1 + seed % 7 / 100)


def problem(behave=seconds, runtime=True, **changes):
    return replace(Problem(SPACE, Simulated(behave), INSTANCES, Objective(1000, runtime)), **changes)


def tune(given, method, runs=150, jobs=1, work=None, **how):
    return Tuner(SimulatedWorkers(jobs), work).tune(given, Budget(runs), method, **how)


@every_method
@pytest.mark.parametrize(("runtime", "jobs"), [(True, 1), (False, 1), (True, 6)])
def test_improves_within_the_budget_by_legal_runs(method, runtime, jobs):
    given, workers = problem(runtime=runtime), SimulatedWorkers(jobs)
    tuned = Tuner(workers).tune(given, Budget(200), method)
    made = given.target.jobs
    assert len(made) == tuned.spent.runs == 200 and workers.busiest == jobs
    assert seconds(tuned.incumbent.settings, "0") < seconds(SPACE.settings(SPACE.default), "0") / 5
    for settings, _, _, limit in made:
        assert (settings["mode"], settings["n"]) != ("c", 4) and ("y" in settings) == (settings["mode"] != "a")
        assert runtime or limit == 1000
    assert not runtime or any(job.limit < 1000 for job in made)
    paid = [(tuple(job.settings.items()), *job[1:3]) for job in made if seconds(*job[:3]) <= job.limit]
    assert len(paid) == len(set(paid))


@every_method
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_killed_search_resumes_to_the_same_end(method, jobs, tmp_path):
    def dying(*arguments):
        if len(first.target.jobs) > 50:
            raise KeyboardInterrupt
        return seconds(*arguments)

    first, second = problem(dying), problem()
    with pytest.raises(KeyboardInterrupt):
        tune(first, method, 80, jobs, tmp_path)
    with next(tmp_path.glob("journals/*")).open("a") as journal:
        journal.write('{"spent": [5')
    resumed = tune(second, method, 80, jobs, tmp_path)
    assert 51 - jobs <= resumed.replayed == 80 - len(second.target.jobs)
    again = tune(problem(dying), method, 80, jobs, tmp_path)
    assert (again.replayed, again.incumbent) == (80, resumed.incumbent)
    if jobs == 1:
        assert resumed.incumbent == tune(problem(), method, 80).incumbent


@every_method
def test_resuming_with_other_workers_and_a_larger_budget_loses_nothing(method, tmp_path):
    before, given = tune(problem(), method, 100, 1, tmp_path), problem()
    after = tune(given, method, 101, 4, tmp_path)
    assert len(given.target.jobs) == 1
    assert seconds(after.incumbent.settings, "0") <= seconds(before.incumbent.settings, "0")


@every_method
@pytest.mark.parametrize("runtime", [True, False])
@pytest.mark.parametrize("outcome", [Outcome.CRASH, Outcome.MEMOUT, Outcome.WRONG, Outcome.UNSAT])
def test_quick_failures_and_wrong_answers_never_win(method, runtime, outcome):
    def behave(settings, instance, seed):
        if settings["mode"] == "c":
            return Result(outcome, 0.001, -1000)
        return Result(Outcome.SAT, (value := seconds(settings, instance)), value)

    tuned = tune(problem(behave, runtime), method, 60, start=[{"mode": "c"}])
    assert tuned.incumbent.settings["mode"] != "c" and 0 < tuned.incumbent.cost < 1000


@every_method
def test_a_target_that_always_crashes_ends_the_search_early(method, tmp_path):
    given = problem(lambda *_: Result(Outcome.CRASH, 0.1, detail="no licence"))
    with pytest.raises(InputError, match="no licence"):
        tune(given, method, 10_000, work=tmp_path)
    assert len(given.target.jobs) <= 50
    assert tune(problem(), method, 20, work=tmp_path).replayed == 0


@every_method
def test_a_small_space_is_searched_out(method):
    space = Space([Parameter("n", 1, low=1, high=3)])
    tuned = tune(problem(lambda s, *_: 5 - s["n"], space=space, deterministic=True), method, 10**6)
    assert tuned.incumbent[:2] == ({"n": 3}, 2) and tuned.spent.runs <= 30


@every_method
def test_given_configurations_are_tried(method):
    assert seconds(tune(problem(), method, 200, start=[BEST]).incumbent.settings, "0") == 0.25


@every_method
def test_bounds_cap_the_runs_and_the_costs(method):
    def specialists(settings, instance, seed):
        return {"a": [1, 1, 1, 30, 30], "b": [99, 99, 99, 2, 2], "c": [9] * 5}[settings["mode"]][int(instance)]

    given = problem(specialists, bounds=np.array([1.0, 1, 1, 30, 30]), deterministic=True)
    tuned = tune(given, method, 200)
    assert (tuned.incumbent.settings["mode"], tuned.incumbent.cost) == ("b", 7 / 5)
    assert all(job.limit <= given.bounds[int(job.instance)] for job in given.target.jobs)


def test_earlier_runs_are_free_and_the_best_few_come_back():
    first, given = tune(problem(), "smac", 100), problem()
    second = tune(given, "smac", 5, earlier=first.observations, start=[first.incumbent.settings])
    assert len(given.target.jobs) == 5 and len(second.observations) > 100
    best = first.best(3)
    assert best[0] == first.incumbent and len({tuple(c.settings.items()) for c in best}) == 3
    assert all(c.cost >= best[0].cost for c in best)


def test_an_incumbent_with_many_earlier_runs_can_still_be_beaten():
    earlier = tune(problem(), "random", 30, options=Options(sample_size=30)).observations
    tuned = tune(problem(), "random", 60, earlier=earlier, start=[BEST])
    assert (tuned.incumbent.settings, tuned.incumbent.runs) == (BEST, 30)


@pytest.mark.parametrize("budget", [Budget(cpu_seconds=2000), Budget(wall_seconds=500)])
def test_time_budgets(budget):
    spent = Tuner(SimulatedWorkers(4)).tune(problem(), budget, "roar").spent
    assert 1 <= spent.share_of(budget) < 1.1


@pytest.mark.parametrize("method", ["random", "de"])
def test_capping_tries_more_configurations(method):
    def tried(capping):
        workers, budget = SimulatedWorkers(), Budget(cpu_seconds=1600)
        tuned = Tuner(workers).tune(problem(), budget, method, start=[BEST], options=Options(capping))
        return len(tuned.study.history.settings)

    assert tried(True) > 2 * tried(False)


@pytest.mark.parametrize("method", ["cmaes", "de"])
def test_delayed_updates_leave_no_worker_idle(method):
    def uneven(settings, instance, seed):
        return Result(Outcome.SUCCESS, 1 + settings["x"] * 1e6 % 9, seconds(settings, instance))

    def busy_share(delayed):
        options, budget = Options(sample_size=1, delayed=delayed), Budget(wall_seconds=100)
        spent = Tuner(SimulatedWorkers(16)).tune(problem(uneven, False), budget, method, options=options).spent
        return spent.cpu_seconds / 16 / spent.wall_seconds

    assert busy_share(True) > 0.8 > busy_share(False)


@pytest.mark.parametrize("method", ["roar", "paramils"])
def test_a_good_default_survives_one_unlucky_run(method):
    def behave(settings, instance, seed):
        if settings != SPACE.settings(SPACE.default):
            return 5
        return 6 if (instance, seed) == given.target.jobs[0][1:3] else 1

    given = problem(behave)
    assert tune(given, method).incumbent.settings == SPACE.settings(SPACE.default)


@pytest.mark.parametrize("method", ["roar", "smac"])
def test_a_good_default_survives_one_late_timeout(method):
    def behave(settings, instance, seed):
        if settings != default:
            return 1.1
        return 2000 if sum(job.settings == default for job in given.target.jobs) == 9 else 1

    default, given = SPACE.settings(SPACE.default), problem(behave)
    tuned = tune(given, method, 300)
    assert tuned.incumbent.settings == default and tuned.incumbent.runs > 18


def test_smac_tries_each_algorithm_at_its_defaults_for_a_quality():
    tried = [run.settings for run in tune(problem(runtime=False), "smac", 20).observations]
    assert all({"mode": mode, "x": 0.9, "n": 1, "y": 0.9} in tried for mode in "bc")


def test_restarts_share_the_budget_and_put_the_best_first():
    searches = Tuner(SimulatedWorkers()).restart(problem(), Budget(90), 3, method="roar")
    costs = [seconds(search.incumbent.settings, "0") for search in searches]
    assert [search.spent.runs for search in searches] == [30] * 3 and costs == sorted(set(costs))


@pytest.mark.parametrize("test", [worse_by_ranks, worse_by_t_tests])
@pytest.mark.parametrize("columns", [2, 4])
def test_races_drop_only_the_clearly_worse(test, columns):
    costs = np.random.default_rng(1).normal(size=(12, columns))
    assert not test(costs).any() and not test(np.ones((12, columns))).any()
    costs[:, -1] += 4
    assert test(costs).tolist() == [False] * (columns - 1) + [True]
