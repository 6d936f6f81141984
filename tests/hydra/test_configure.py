"""The command and the Python call, from scenario files to result files."""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from satzilla.api.configure import configure
from satzilla.cli import main
from satzilla.hydra.results.files import write_solver_file
from satzilla.hydra.scenarios.instance_lists import read_instance_list
from satzilla.hydra.scenarios.scenario_file import read_scenario
from satzilla.solvers.catalog import load_catalog
from satzilla.solvers.errors import InputError, SatzillaWarning
from satzilla.solvers.parameters import Parameter
from tests.formulas import dimacs, planted_ksat

WRAPPER = """echo run >> calls
if [ -e hold ] && [ "$(wc -l < calls)" -gt 15 ]; then touch held; exec sleep 60; fi
[ "$7" = fast ] && time=1 || time=4
echo "Result for ParamILS: SAT, $time.$9, 0, 0, $5"
"""
SCENARIO = """algo = sh wrapper.sh
execdir = example
deterministic = 1
runObj = RUNTIME
overall_obj = mean10
cutoff-time = 5  # seconds
numberOfRunsLimit = 40
paramfile = example/space.pcs
instance_file = example/train.txt
test_instance_file = example/test.txt
feature_file = example/features.csv
"""


@pytest.fixture
def example(tmp_path):
    """Its paths start above the scenario's folder, as those of ParamILS's examples do."""
    folder = tmp_path / "example"
    folder.mkdir()
    files = {
        "wrapper.sh": WRAPPER,
        "scenario.txt": SCENARIO,
        "space.pcs": "mode {slow, fast} [slow]\nlevel [10, 99] [50]i",
        "train.txt": "a\nb\nc\n",
        "test.txt": "d\ne\n",
        "features.csv": "instance,size\nc,3\nb,2\na,1\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def arguments(example):
    return ["configure", str(example / "scenario.txt"), "--work", str(example / "work"), "--json"]


def test_a_wrapper_scenario_is_killed_and_resumed(example, capsys):
    (example / "hold").touch()
    with subprocess.Popen([sys.executable, "-m", "satzilla", *arguments(example)]) as process:
        while not (example / "held").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    (example / "hold").unlink()
    assert main([*arguments(example), "--measure-ablation"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["runs"], report["resumed_runs"], report["default_test_cost"]) == (40, 15, 4.5)
    assert report["test_cost"] == pytest.approx(1 + report["incumbent"]["level"] / 100) == report["train_cost"]
    first, *_, last = report["ablation"]
    assert first["changed"] == {"mode": "fast"} and first["share"] > 0.7 and first["measured_cost"] == 1.5
    assert last["measured_cost"] == pytest.approx(report["train_cost"])
    assert len((example / "calls").read_text().split()) == 1 + 40 + 2 * 2 + 2 * 3
    rows = list(csv.DictReader(Path(report["files"][0]).read_text().splitlines()))
    assert (rows[0]["mode"], rows[-1]["level"]) == ("slow", str(report["incumbent"]["level"]))
    assert "<svg" in Path(report["files"][1]).read_text()
    assert main([*arguments(example)[:-1], "--fresh"]) == 0
    assert f"mode=fast, level={report['incumbent']['level']}\nRuns: 40\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("algo = sh wrapper.sh", "", "`algo` is missing"),
        ("sh wrapper.sh", "./wrapper.sh", "not executable"),
        ("wrapper.sh", "missing.sh", "missing.sh"),
        ("sh wrapper.sh", "builtin:cadicle", "no such file: 'a'"),
        ("= 5", "= 5,5", "line 6: cutoff-time"),
        ("cutoff-time = 5", "", "needs a cutoff"),
        ("numberOfRunsLimit = 40", "", "no budget"),
        ("RUNTIME", "speed", "line 4: runObj: expected runtime or quality"),
        ("space.pcs", "none.pcs", "line 8: no such file"),
        ("deterministic = 1", "cutoff = 6", "contradicts line 3"),
        ("train.txt", "test.txt", "no features for the instance 'd'"),
    ],
)
def test_bad_scenarios_get_one_line(example, capsys, old, new, message):
    (example / "scenario.txt").write_text(SCENARIO.replace(old, new))
    assert main(arguments(example)) == 1
    error = capsys.readouterr().err.splitlines()[-1]
    assert error.startswith("satzilla: error") and message in error


def test_a_misspelt_key_is_pointed_out(example):
    (example / "scenario.txt").write_text(SCENARIO + "wallclok_limit = 5")
    with pytest.warns(SatzillaWarning, match="line 12.*did you mean 'wallclock_limit'"):
        read_scenario(example / "scenario.txt")


@pytest.mark.parametrize(
    ("text", "infos", "pairs"),
    [
        ("\ufeffa\r\n\r\n# note\r\nb\r\na", {"a": "", "b": ""}, []),
        ("a\tSAT\nb  UNSAT", {"a": "SAT", "b": "UNSAT"}, []),
        ("5 a\n6 a", {"a": ""}, [("a", 5), ("a", 6)]),
        ('"5","a b","x"', {"a b": "x"}, [("a b", 5)]),
    ],
)
def test_instance_lists(tmp_path, text, infos, pairs):
    (tmp_path / "list").write_bytes(text.encode())
    listed = read_instance_list(tmp_path / "list", formulas=False)
    assert (listed.infos, listed.pairs) == (infos, pairs)


def test_a_wrong_answer_on_the_test_set_unseats_the_incumbent(example):
    (example / "wrapper.sh").write_text(WRAPPER.replace("SAT,", '$([ "$1$7" = dfast ] && echo UN)SAT,'))
    (example / "test.txt").write_text("d SAT")
    with pytest.warns(SatzillaWarning, match="wrong answer"):
        assert configure(example / "scenario.txt", method="roar", work=example).incumbent["mode"] == "slow"


def test_a_built_in_solver_needs_no_wrapper_and_leaves_a_solver_file(tmp_path):
    for seed, name in enumerate(("train/a", "train/b", "test/c")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.cnf").write_text(dimacs(planted_ksat(30, 100, seed=seed)))
    (tmp_path / "s.txt").write_text("algo = builtin:cadical\ninstances = train\ntest-instances = test\nta_run_limit 12")
    result = configure(tmp_path / "s.txt", work=tmp_path, jobs=2)
    assert result.runs == 12 and 0 < result.test_cost < 10
    assert load_catalog(result.files[-1])["cadical-tuned"].active_settings() == result.incumbent


def test_an_external_solvers_file_works_from_another_folder(example, tmp_path):
    (example / "mine.toml").write_text('[solvers.mine]\ncommand = ["sh", "wrapper.sh"]\npcs = "space.pcs"')
    solver = load_catalog(example / "mine.toml")["mine"].configured({"level": 11}, "mine-tuned")
    write_solver_file(tmp_path / "tuned.toml", solver, example / "mine.toml")
    assert load_catalog(tmp_path / "tuned.toml")["mine-tuned"].key() == solver.key()


@pytest.mark.parametrize("isolated", [True, False])
def test_a_function_with_a_seed_gives_the_same_result_again(isolated):
    def search():
        space = [Parameter("x", 5.0, low=-5, high=5)]
        return configure(lambda s: s["x"] ** 2 - 9, space=space, runs=30, deterministic=True, isolated=isolated)

    first = search()
    assert first.test_cost < -8 and first.default_test_cost == 16 and first.incumbent == search().incumbent


def test_a_function_with_other_arguments_is_refused():
    with pytest.raises(InputError, match="must take the settings"):
        configure(lambda settings, budget: 0, space=[Parameter("x", 0.5)], runs=1)


def test_instances_that_are_spelt_alike_stay_apart():
    seen = set()

    def loss(settings, instance):
        seen.add(instance)
        return 0.0

    space = [Parameter("x", 0.0, low=-1, high=1)]
    configure(loss, space=space, instances=[(5,), 0, "0"], runs=60, deterministic=True, isolated=False)
    assert seen == {(5,), 0, "0"}
