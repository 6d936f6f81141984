import dataclasses

import arff
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from satzilla.scenario import FeatureStep, Scenario
from satzilla.solvers.errors import InputError, SatzillaWarning
from satzilla.tables.aslib import read_aslib, write_aslib, write_aslib_features

INF = np.inf
DESCRIPTION = """\
scenario_id: tiny
performance_measures: runtime
performance_type: runtime
maximize: false
algorithm_cutoff_time: '10'
default_steps: [size]
feature_steps: {size: {provides: [n]}}
"""
RUNS = """\
@relation runs
@attribute instance_id string
@attribute repetition numeric
@attribute algorithm string
@attribute runtime numeric
@attribute runstatus {ok , timeout , crash}
@data
x/a,1,p,1.5,ok
x/a,1,q,0.1,crash
'y/b c',1,p,10.5,ok
'y/b c',1,q,10,ok
"""
FEATURES = "@relation f\n@attribute instance_id string\n@attribute repetition numeric\n@attribute n numeric\n@data\n"


def foreign(folder, description=DESCRIPTION, runs=RUNS):
    (folder / "description.txt").write_text(description)
    (folder / "algorithm_runs.arff").write_text(runs)
    (folder / "feature_values.arff").write_text(FEATURES + "'y/b c',1,?\nx/a,1,7\n")
    return folder


def full_scenario(instances=("a", "b"), solvers=("p", "q")):
    return Scenario(
        "name: #1",
        instances,
        solvers,
        np.array([[0.1 + 0.2, INF], [INF, INF]]),
        10.0,
        stopped_at=np.array([[10, 2.5], [0, 1e-7]]),
        gave_up=np.array([[False, False], [False, True]]),
        feature_names=("n", "vars per clause, %"),
        features=np.array([[1e300, np.nan], [-2, 1 / 3]]),
        steps=(FeatureStep("on", ("n",)), FeatureStep("2", ("vars per clause, %",), ("on",))),
        default_steps=("on",),
        step_costs=np.array([[0.5, 0], [0.25, 3]]),
        step_status=np.array([["ok", "timeout"], ["presolved", "ok"]]),
        folds=np.array([2, 1]),
        families=("", instances[0]),
        answers=("SAT", ""),
        incomplete=frozenset(solvers[1:]),
        resumes=True,
        solver_definitions={solvers[0]: {"base": "walk", "parameters": {"noise": 0.5, "tabu": True, "mode": "1"}}},
    )


def assert_same(found, expected):
    for field in dataclasses.fields(Scenario):
        np.testing.assert_equal(getattr(found, field.name), getattr(expected, field.name), field.name)


def test_solved_means_ok_within_the_cutoff(tmp_path):
    scenario = read_aslib(foreign(tmp_path))
    assert scenario.runtimes.tolist() == [[1.5, INF], [INF, 10]]
    assert scenario.stopped_at is None and scenario.gave_up is None
    assert scenario.families == ("x", "y")
    np.testing.assert_equal(scenario.features, [[7], [np.nan]])


def test_the_lowest_repetition_counts(tmp_path):
    with pytest.warns(SatzillaWarning, match="repetition"):
        scenario = read_aslib(foreign(tmp_path, runs=RUNS.replace("@data\n", "@data\nx/a,2,p,9,ok\n")))
    assert scenario.runtimes[0, 0] == 1.5


def test_a_failed_run_never_has_the_best_quality(tmp_path):
    description = DESCRIPTION.replace("type: runtime", "type: solution_quality")
    with pytest.warns(SatzillaWarning, match="worst quality"):
        scenario = read_aslib(foreign(tmp_path, description))
    assert scenario.cutoff is None
    assert scenario.runtimes.tolist() == [[1.5, 10.5], [10.5, 10]]


@pytest.mark.parametrize(
    ("description", "runs", "message"),
    [
        (DESCRIPTION, RUNS + "x/a,1,p,2,ok\n", "line 12: duplicate"),
        (DESCRIPTION, RUNS + "z,1,p,2\n", "line 12: the row"),
        (DESCRIPTION, RUNS + "z,1,p,fast,ok\n", "line 12: .*not a number"),
        (DESCRIPTION, RUNS + "z,1,p,-1,ok\n", "line 12: .*-1"),
        (DESCRIPTION, "", "not ARFF"),
        (DESCRIPTION.replace("'10'", "'?'"), RUNS, "algorithm_cutoff_time"),
        (DESCRIPTION.replace("[size]", "[shape]"), RUNS, "'shape'"),
        (DESCRIPTION.replace("[n]", "[m]"), RUNS, "'m' is missing"),
        (DESCRIPTION + "a: [", RUNS, "not YAML"),
    ],
)
def test_bad_scenarios_name_the_cause(tmp_path, description, runs, message):
    with pytest.raises(InputError, match=message):
        read_aslib(foreign(tmp_path, description, runs))


NAME = st.one_of(st.sampled_from(["?", "{a}", "%a", " a ", "1.0", "\\n", "a'b\"c", "\n1"]), st.text(min_size=1))
PAIR = st.lists(NAME, min_size=2, max_size=2, unique=True).map(tuple)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(PAIR, PAIR)
def test_every_field_survives_whatever_the_names(tmp_path_factory, instances, solvers):
    folder, scenario = tmp_path_factory.mktemp("aslib"), full_scenario(instances, solvers)
    write_aslib(scenario, folder)
    assert_same(read_aslib(folder), scenario)


def test_a_maximised_quality_is_written_with_its_own_sign(tmp_path):
    scenario = Scenario("q", ("a",), ("p", "q"), np.array([[-0.9, -0.5]]), None, folds=np.array([1]), maximize=True)
    write_aslib(scenario, tmp_path)
    assert [row[3] for row in arff.loads((tmp_path / "algorithm_runs.arff").read_text())["data"]] == [0.9, 0.5]
    assert_same(read_aslib(tmp_path), scenario)


def test_rewriting_drops_stale_tables_and_keeps_other_files(tmp_path):
    (tmp_path / "readme.txt").write_text("mine")
    write_aslib(full_scenario(), tmp_path)
    write_aslib(Scenario("bare", ("a",), ("p",), np.ones((1, 1)), 5.0), tmp_path)
    scenario = read_aslib(tmp_path)
    assert scenario.answers is None and scenario.folds.tolist() == [1]
    assert (tmp_path / "readme.txt").read_text() == "mine"


@pytest.mark.parametrize("write", [write_aslib, write_aslib_features])
def test_other_peoples_files_are_never_replaced(tmp_path, write):
    (tmp_path / "description.txt").write_text("my notes")
    with pytest.raises(InputError, match="did not write"):
        write(full_scenario(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes"]


def test_features_alone(tmp_path):
    write_aslib_features(full_scenario(), tmp_path)
    assert arff.loads((tmp_path / "feature_costs.arff").read_text())["data"] == [["a", 1, 0.5, 0], ["b", 1, 0.25, 3]]
    assert yaml.safe_load((tmp_path / "description.txt").read_text())["feature_steps"]["2"]["requires"] == ["on"]
    write_aslib(full_scenario(), tmp_path)
    with pytest.raises(InputError, match="whole scenario"):
        write_aslib_features(full_scenario(), tmp_path)


@pytest.mark.parametrize(
    "fault", ["z,1,p,2\n", "z,1,p,2,ok,1\nz,1,q,2\n", "z,1,p,2,memout\n", "z,1,,2,ok\n", "z,1,p,x,ok\n"]
)
def test_plain_batches_are_read_and_checked_like_any_other(tmp_path, fault):
    runs = RUNS + "".join(f"i{row},1,{solver},{row / 100},ok\r\n" for row in range(600) for solver in "pq")
    with pytest.warns(SatzillaWarning, match="no row"):
        assert read_aslib(foreign(tmp_path, runs=runs)).runtimes[2:, 1].tolist() == [row / 100 for row in range(600)]
    with pytest.raises(InputError, match="line 1212"):
        read_aslib(foreign(tmp_path, runs=runs + fault))
