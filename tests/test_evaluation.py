import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest

import satzilla
from satzilla.cli import main
from satzilla.evaluation import assign_folds, cross_validate, evaluate_schedules
from satzilla.schedule import Schedule, Slot
from satzilla.selectors.static import SingleBest
from satzilla.solvers.errors import InputError
from satzilla.tables.aslib import write_aslib
from tests.selectors.scenarios import specialists, table


def always(solver, rows):
    return [Schedule(slots=(Slot(solver, math.inf),))] * rows


def test_the_figures_of_a_small_table():
    scenario = table([[1, 4], [np.inf, 2], [3, 6], [np.inf, np.inf]])
    result = evaluate_schedules(scenario, always("a", 4), "by hand")
    assert (result.instances, result.left_out, result.single_best_solver) == (3, 1, "b")
    assert (result.portfolio.par10.value, result.portfolio.par2.value, result.portfolio.solved) == (104 / 3, 8, 2)
    assert result.portfolio.closed_gap.value == pytest.approx((4 - 104 / 3) / (4 - 2))
    assert (result.single_best.closed_gap.value, result.virtual_best.closed_gap.value) == (0, 1)


def test_the_interval_of_a_mean_is_as_wide_as_theory_says():
    runtimes = np.random.default_rng(0).uniform(0, 10, (400, 1))
    result = evaluate_schedules(table(runtimes), always("a", 400), "")
    par10 = result.portfolio.par10
    assert par10.high - par10.low == pytest.approx(2 * 1.96 * runtimes.std() / 20, rel=0.1)
    assert result.portfolio.closed_gap is None


def test_no_instance_is_scored_by_a_selector_that_saw_it():
    class Watched(SingleBest):
        def fit(self, scenario):
            self.seen_ = set(scenario.instances)
            return super().fit(scenario)

        def predict(self, scenario):
            scored.extend(set(scenario.instances) - self.seen_)
            return super().predict(scenario)

    scored, scenario = [], specialists()
    cross_validate(scenario, Watched())
    assert sorted(scored) == sorted(scenario.instances)


def test_schedules_do_not_depend_on_the_held_out_runtimes():
    scenario = specialists(30, folds=np.arange(30) % 2 + 1)
    changed = replace(scenario, runtimes=np.where(scenario.folds[:, None] == 1, 0.0, scenario.runtimes))
    before, after = (list(cross_validate(s).schedules.values())[::2] for s in (scenario, changed))
    assert before == after


def test_holding_out_families_removes_what_was_learnt_of_them():
    scenario = specialists(30)
    assert len(set(zip(assign_folds(scenario, True), scenario.families, strict=True))) == 3
    assert cross_validate(scenario).portfolio.solved == 30
    assert cross_validate(scenario, hold_out_families=True).portfolio.solved == 0
    with pytest.raises(InputError, match="two folders"):
        cross_validate(replace(scenario, families=None), hold_out_families=True)


@pytest.fixture
def folder(tmp_path):
    write_aslib(specialists(30, folds=np.arange(30) % 2 + 1), tmp_path / "scenario")
    return str(tmp_path / "scenario")


def test_the_command_prints_json_and_writes_schedules(folder, tmp_path, capsys):
    assert main(["evaluate", folder, "--json", "--schedules", str(tmp_path / "s.json")]) == 0
    assert json.loads(capsys.readouterr().out)["portfolio"]["solved"] == 30
    step, (solver, seconds), *_ = json.loads((tmp_path / "s.json").read_text())["i1"]
    assert (step, solver) == ("all", "b") and 7 < seconds <= 10


def test_the_command_compares_selectors(folder, capsys):
    assert main(["evaluate", folder, "--selector", "sunny,static"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]] == [
        "sunny",
        "static",
        "single",
        "virtual",
    ]


def test_schedules_do_not_overwrite_another_kind_of_file(folder, capsys):
    assert main(["evaluate", folder, "--schedules", f"{folder}/cv.arff"]) == 1
    assert "not overwritten" in capsys.readouterr().err


def test_a_trained_portfolio_is_evaluated_and_selects(folder, tmp_path, capsys):
    portfolio, features = str(tmp_path / "p"), tmp_path / "features.csv"
    satzilla.train(folder, portfolio)
    assert satzilla.evaluate(specialists(seed=1), portfolio).portfolio.solved == 90
    features.write_text("instance,f2,extra,f1,f0\nx,0.5,7,0.1,2\ny,,7,0.1,0\n")
    assert main(["select", portfolio, "--features", str(features)]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [(row["instance"], row["solver"], row["schedule"][0]) for row in rows] == [("x", "c", "c"), ("y", "a", "a")]
    assert satzilla.select(portfolio, {"z": {"f0": 1, "f1": 1.1, "f2": 0.5}})["z"].solver == "b"
    features.write_text("instance,f0\nx,1\n")
    assert main(["select", portfolio, "--features", str(features)]) == 1
    assert "features.csv: the portfolio needs the feature 'f1' and 1 more" in capsys.readouterr().err
    with pytest.raises(InputError, match="runs of the solver"):
        satzilla.evaluate(specialists().with_solvers(["a"]), portfolio)
