"""Hydra from end to end, on a program whose parameter decides which formulas it solves."""

import signal
import time
from dataclasses import replace

import numpy as np
import pytest

from satzilla import InputError, Outcome, Portfolio, SatzillaWarning, Scenario, Source, grow_portfolio, solve, train
from satzilla.cli import main
from satzilla.hydra.growth.split import held_out_rows
from satzilla.solvers.instances import find_instances, identify
from satzilla.tables.aslib import read_aslib
from tests.commands import cnf, eventually, solver_file, start
from tests.formulas import random_ksat

pytestmark = pytest.mark.filterwarnings("error::satzilla.SatzillaWarning")
FAMILIES = {"one": (61, 62, 63), "two": (71, 72, 73), "three": (81, 82, 83)}  # numbers of variables; x2 is held out
SCRIPT = """read p cnf size rest < "$2"; echo "$1 $size" >> log
case "${1#--trick=} $size" in %s) echo "s SATISFIABLE"; echo v $(seq $size) 0;; %s esac"""
HONEST = '"plain "6?|"left "7?|"right "8?'


def setting(folder, tricks="plain, left, right", solves=HONEST, otherwise=""):
    """Setting every variable to true satisfies the formulas, and no feature solves them."""
    for family, sizes in FAMILIES.items():
        for n in sizes:
            cnf(folder / f"set/{family}/{n}.cnf", [c for c in random_ksat(n, 8 * n, seed=n) if max(c) > 0])
    (folder / "mine.pcs").write_text(f"trick {{{tricks}}} [plain]\n")
    declared = solver_file(folder, 'pcs = "mine.pcs"\n', mine=SCRIPT % (solves, otherwise))
    declared.write_text(declared.read_text().replace('"{instance}"', '"{parameters}", "{instance}"'))
    return Source(folder / "set", cutoff=2.0, solvers="mine", groups="size", jobs=1, work=folder, solver_file=declared)


def words(source, output, *more):
    options = {"--solver-file": source.solver_file, "--work": source.work, "--cutoff": source.cutoff, "-o": output}
    fixed = ["--solvers=mine", "--groups=size", "--jobs=1", "--budget=900"]
    return list(map(str, ["hydra", *source.paths, *fixed, *(w for pair in options.items() for w in pair), *more]))


def calls(folder):
    return (folder / "log").read_text().splitlines() if (folder / "log").exists() else []


def test_it_finds_the_missing_members_and_a_repeat_runs_nothing(tmp_path, capsys):
    source, output, on_disk = setting(tmp_path), tmp_path / "p", []
    grown = grow_portfolio(
        source, output, budget=900, on_round=lambda r: on_disk.append((r, Portfolio.load(output).policy.solvers))
    )
    assert grown.additions == {"mine-left-1": {"trick": "left"}, "mine-right-1": {"trick": "right"}}
    assert all(set(record.members) == set(solvers) for record, solvers in on_disk)
    assert on_disk[0][1] == ("mine",)
    assert grown.rounds[0].cost > 13 > 1 > grown.rounds[-1].cost
    assert grown.evaluation.portfolio.solved == 3
    assert solve(tmp_path / "set/three/82.cnf", portfolio=output, solver_file=source.solver_file).outcome == Outcome.SAT

    made = calls(tmp_path)
    assert main(words(source, output, "--aslib", tmp_path / "aslib")) == 0
    assert calls(tmp_path) == made
    assert "mine-left-1: trick=left" in capsys.readouterr().out
    assert set(read_aslib(tmp_path / "aslib").solvers) == {"mine", *grown.additions}


def test_a_gain_only_where_the_configurator_looked_is_rejected(tmp_path):
    source = setting(tmp_path, "plain, rote", '"plain "6?|"rote "[78][13]')
    grown = grow_portfolio(source, budget=900)
    assert [name for record in grown.rounds for name in record.tried] == ["mine-rote-1"]
    assert grown.portfolio.policy.solvers == ("mine",)


@pytest.mark.parametrize("lies_on", ["40", "72"], ids=["a vetting formula", "a held-out formula"])
def test_a_false_unsat_bars_a_candidate(tmp_path, lies_on):
    lie = f'"liar {lies_on}") echo "s UNSATISFIABLE";;'
    source = setting(tmp_path, "plain, liar", '"plain "6?|"plain 72"|"liar "8?', lie)
    with pytest.warns(SatzillaWarning, match="mine-liar-1 is barred"):
        grown = grow_portfolio(source, tmp_path / "p", budget=900)
    assert Portfolio.load(tmp_path / "p").policy.solvers == grown.rounds[-1].members == ("mine",)


def test_a_killed_command_resumes(tmp_path):
    hang = '"right 82") touch reached; sleep 1000;;'
    solves = '"plain "6?|"left "7?|"right "8[13]|"right $(cat mended)"'
    source = replace(setting(tmp_path, solves=solves, otherwise=hang), cutoff=500.0)
    with start(*words(source, tmp_path / "p", "--budget=1e6")) as process:
        eventually((tmp_path / "reached").exists, 90)
        process.send_signal(signal.SIGKILL)
    assert "mine" in Portfolio.load(tmp_path / "p").policy.solvers
    before = calls(tmp_path)
    (tmp_path / "mended").write_text("82")
    grown = grow_portfolio(source, tmp_path / "p", budget=1e6)
    assert set(grown.additions) == {"mine-left-1", "mine-right-1"}
    held_out = [call for call in calls(tmp_path)[len(before) :] if call.endswith((" 62", " 72", " 82"))]
    assert set(held_out) & set(before) == {"--trick=right 82"}


def test_it_extends_a_portfolio_and_starts_from_nothing_solved(tmp_path):
    source = setting(tmp_path, "plain, left", '"left "7?')
    first = grow_portfolio(source, tmp_path / "p", budget=900)
    assert list(first.additions) == ["mine-left-1"]
    (tmp_path / "mine.sh").write_text(SCRIPT % (HONEST, ""))
    (tmp_path / "mine.pcs").write_text("trick {plain, left, right} [plain]\n")
    second = grow_portfolio(replace(source, solvers=None), tmp_path / "p", portfolio=tmp_path / "p", budget=900)
    assert set(second.rounds[0].members) == {"mine", "mine-left-1"}
    assert list(second.additions) == ["mine-right-1"]


def test_the_budget_ends_an_endless_search_and_counts_earlier_calls(tmp_path, monkeypatch):
    """The clock moves a second for each run."""
    source = setting(tmp_path, "plain")
    (tmp_path / "mine.pcs").write_text("trick [0, 1] [0.5]\n")
    (tmp_path / "mine.sh").write_text(SCRIPT % ('*" "6?', ""))
    monkeypatch.setattr(time, "monotonic", lambda: float(len(calls(tmp_path))))
    for budget in (40, 40, 60):
        grown = grow_portfolio(source, budget=budget)
        assert 0.7 * budget <= len(calls(tmp_path)) <= budget
        assert len(grown.rounds) > 1


def test_bad_input_is_refused_before_any_run(tmp_path):
    source = setting(tmp_path)
    recorded = Scenario("recorded", ("a", "b"), ("x",), np.ones((2, 1)), 5.0)
    (tmp_path / "notes").write_text("keep me")
    for cause, given, asked in [
        ("needs CNF files", Source(runtimes="runs.csv"), {}),
        ("needs CNF files", recorded, {}),
        ("positive number", source, {"budget": float("inf")}),
        ("did you mean 'kissat'", source, {"spaces": "kisat"}),
        ("has no parameters", source, {"spaces": "gauss"}),
        ("no parameters to search", replace(source, solvers="gauss"), {}),
        ("not a portfolio", source, {"output": tmp_path / "notes"}),
        ("recorded runs", source, {"portfolio": train(recorded).portfolio}),
        ("two different formulas", replace(source, paths=tmp_path / "set/one/61.cnf", solvers="kissat"), {}),
    ]:
        with pytest.raises(InputError, match=cause):
            grow_portfolio(given, **{"budget": 900, **asked})
    assert not calls(tmp_path)


def test_the_formulas_named_x2_are_held_out(tmp_path):
    instances = [identify(path) for path in find_instances(setting(tmp_path).paths)]
    mask = held_out_rows(instances, [instance.path.split("/")[-2] for instance in instances])
    assert sorted(i.declared_variables for i, out in zip(instances, mask, strict=True) if out) == [62, 72, 82]
