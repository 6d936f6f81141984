from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from satzilla import Portfolio, evaluate, train
from satzilla.cli import evaluate as evaluate_command
from satzilla.cli import train as train_command
from satzilla.evaluation import cross_validate
from satzilla.hydra import selection
from satzilla.hydra.selection import RANGES, TunedSelector, selector_space
from satzilla.selectors import Selector
from satzilla.solvers.errors import InputError
from satzilla.tables.aslib import write_aslib
from tests.selectors.scenarios import specialists, table


@pytest.fixture
def only_sunny(monkeypatch):
    """The cheapest selector to fit."""
    monkeypatch.setattr(selection, "RANGES", {"sunny": RANGES["sunny"]})
    monkeypatch.setattr(selection, "OPENERS", ("sunny",))


def noise(seed, rows=60):
    """Features that tell nothing, of solvers that are equally good."""
    rng = np.random.default_rng(seed)
    return table(rng.random((rows, 3)), None, rng.random((rows, 4)))


def test_every_selector_fits_at_both_ends_of_its_ranges():
    space, scenario = selector_space(), specialists(24)
    assert space.settings(space.default)["selector"] == "auto"
    assert all(p.choices or p.low <= p.default <= p.high for p in space.parameters)
    for name in RANGES:
        for end in (0.0, 1.0):
            point = np.append(space.point({"selector": name})[0], np.full(len(space) - 1, end))
            assert selection._made(selection._choice_of(space.settings(point)), 0).fit(scenario).policy_.solvers


def test_a_clear_gain_is_taken_within_the_budget():
    choice = TunedSelector("single-best", fits=12).fit(specialists(45)).choice_
    assert choice.selector in RANGES and choice.fits == 12 and choice.lead > 4


def test_gains_by_luck_are_not_taken(only_sunny):
    choices = [TunedSelector("sunny", fits=25, seed=seed).fit(noise(seed)).choice_ for seed in range(8)]
    assert sum(choice.lead is not None for choice in choices) >= 2  # the search did find "better" settings
    assert not any(choice.settings for choice in choices)


def test_no_row_of_the_outer_fold_reaches_the_choice(only_sunny, monkeypatch):
    """Every inner fit and prediction is watched, and spoiling the held-out rows changes nothing."""
    scenario, fit, predict, tuned_fit = specialists(40), Selector.fit, Selector.predict, TunedSelector.fit
    scenario, touched, found = replace(scenario, folds=1 + np.arange(40) % 2), set(), []

    def watched(method):
        return lambda self, rows: touched.update(rows.instances) or method(self, rows)

    def tuned(self, rows):
        touched.clear()
        found.append((tuned_fit(self, rows).choice_, set(touched)))
        return self

    monkeypatch.setattr(Selector, "fit", watched(fit))
    monkeypatch.setattr(Selector, "predict", watched(predict))
    monkeypatch.setattr(TunedSelector, "fit", tuned)
    first, other = (scenario.folds == 1)[:, None], noise(0, 40)
    runtimes, features = np.where(first, other.runtimes, scenario.runtimes), np.where(first, 7, scenario.features)
    for given in (scenario, replace(scenario, runtimes=runtimes, features=features)):
        evaluate(given, selector="single-best", tune=15)
    assert [rows for _, rows in found[:2]] == [set(scenario.instances[1::2]), set(scenario.instances[::2])]
    assert found[0] == found[2] and found[0][0].selector == "sunny"
    assert found[1][0] != found[3][0]  # where the spoilt rows are for training, they do count


def test_train_saves_the_choice_and_reports_the_nested_figure(only_sunny, tmp_path):
    scenario = replace(specialists(45), folds=1 + np.arange(45) % 3)
    write_aslib(scenario, tmp_path / "runs")
    words = [str(tmp_path / "runs"), "--selector", "single-best", "--tune-fits", "10"]
    trained = CliRunner().invoke(train_command.command, [*words, "-o", str(tmp_path / "p")]).stdout
    assert trained.startswith("Tuning chose sunny in 10 fits: it beat single-best by")
    assert Portfolio.load(tmp_path / "p").info["selector"] == "sunny"
    assert trained.split("\n", 2)[2] == CliRunner().invoke(evaluate_command.command, words).stdout


def test_with_few_instances_or_no_time_it_is_the_plain_selector():
    scenario = replace(specialists(15), folds=1 + np.arange(15) % 2)
    trained = train(scenario, selector="sunny", tune=True)
    assert trained.choice.summary("sunny").startswith("Kept sunny")
    assert trained.evaluation == cross_validate(scenario, "sunny")
    hurried = TunedSelector("sunny", seconds=1e-4).fit(specialists()).choice_
    assert hurried[:3] == ("sunny", {}, 1) and "the time for tuning ran out" in hurried.summary("sunny")


def test_families_stay_whole_in_the_inner_folds(only_sunny):
    """Each solver is good on one family only, so nothing carries over to a new one."""
    assert TunedSelector("single-best", 10).fit(specialists()).choice_.selector == "sunny"
    assert TunedSelector("single-best", 10, hold_out_families=True).fit(specialists()).choice_.selector == "single-best"


def test_bad_requests_are_refused_before_the_source_is_read(tmp_path):
    with pytest.raises(InputError, match="at least one fit"):
        train(tmp_path / "absent", tune=-1)
    with pytest.raises(InputError, match="do not apply"):
        evaluate(tmp_path / "absent", tmp_path / "p", tune=True)
    (tmp_path / "file").touch()
    words = [str(tmp_path / "absent"), "-o", str(tmp_path / "p"), "--aslib", str(tmp_path / "file" / "below")]
    assert "cannot write the ASlib files" in str(CliRunner().invoke(train_command.command, words).exception)


def test_a_wall_budget_is_shared_out_among_the_searches(monkeypatch):
    limits, fit = [], TunedSelector.fit
    monkeypatch.setattr(TunedSelector, "fit", lambda self, rows: limits.append(self.seconds) or fit(self, rows))
    train(specialists(15), selector="sunny", tune=True, budget=1200)
    assert len(limits) == 11 and 1000 < sum(limits) < 1200
