import csv
import io
import json
import xml.etree.ElementTree as ElementTree

import pytest

from satzilla.analysis.figures import write_figures
from satzilla.analysis.oracle import analyze_runs
from satzilla.analysis.summary import as_dict, printable
from satzilla.api.analyze import analyze
from satzilla.api.sources import Source
from satzilla.cli import main
from satzilla.portfolio import Portfolio
from satzilla.selectors import make_selector
from satzilla.tables.aslib import write_aslib
from tests.analysis.scenarios import AWKWARD_NAMES, awkward, specialists, table
from tests.formulas import dimacs, pigeonhole


@pytest.fixture
def run(tmp_path, capsys):
    write_aslib(awkward(), tmp_path / "scenario")

    def printed(*arguments):
        assert main(["analyze", str(tmp_path / "scenario"), *arguments]) == 0
        return capsys.readouterr().out

    return printed


def test_json_from_a_runtime_table_alone(tmp_path, capsys):
    (tmp_path / "runs.csv").write_text("instance,p,q\na,1,3\nb,timeout,4\nc,timeout,timeout\n")
    assert main(["analyze", "--runtimes", str(tmp_path / "runs.csv"), "--cutoff", "10", "--json"]) == 0
    solvers = json.loads(capsys.readouterr().out)["solvers"]
    figures = {
        name: [each[key] for key in ("solved", "par10", "marginal", "shapley")] for name, each in solvers.items()
    }
    assert figures == {"p": [1, 50.5, 1, 25.25], "q": [2, 3.5, 48, 72.25]}
    assert solvers["q"]["marginal_interval"] == [0, 96]


def test_a_maximised_quality_keeps_its_sign():
    found = as_dict(analyze_runs(table([[-0.75, -0.5], [-0.25, -0.25]], None, maximize=True)))["solvers"]["a"]
    assert (found["quality"], found["quality_interval"], found["shapley"]) == (0.5, [0.25, 0.75], 0.125)


def test_names_stay_text_in_the_terminal(run):
    printed = run()
    assert "\x1b" not in printed
    assert all(printable(name) in printed for name in AWKWARD_NAMES)


def test_csv_has_the_figures_of_json(run):
    rows = {row["solver"]: row for row in csv.DictReader(io.StringIO(run("--csv")))}
    expected = json.loads(run("--json"))["solvers"]["=1+1"]
    assert [float(rows["'=1+1"][key]) for key in ("shapley_low", "shapley_high")] == expected["shapley_interval"]


def test_names_stay_text_in_latex(run):
    printed = run("--latex", "--table", "solvers_by_family")
    assert r"\$\textbackslash{}bad\{x\}\_\%\&\#\textasciitilde{}\textasciicircum{}\$" in printed
    assert r"\_a-{}-b" in printed
    assert {line.count(" & ") for line in printed.splitlines() if line.endswith(r"\\")} == {5}


def test_an_empty_table_says_what_it_needs(tmp_path, capsys):
    write_aslib(awkward(), tmp_path)
    assert main(["analyze", str(tmp_path), "--csv", "--table", "added"]) == 1
    assert "--add" in capsys.readouterr().err


def test_names_stay_text_in_figures(tmp_path):
    paths = write_figures(analyze_runs(awkward()), tmp_path)
    assert len(paths) == 10
    assert (tmp_path / "cactus.pdf").read_bytes().startswith(b"%PDF")
    for name in ("cactus", "correlations"):
        texts = set(ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext())
        assert texts >= set(map(printable, AWKWARD_NAMES))


def test_adding_a_solver_reuses_the_stored_runs(tmp_path):
    for holes in (3, 4):
        (tmp_path / f"{holes}.cnf").write_text(dimacs(pigeonhole(holes)))
    source = Source(sorted(tmp_path.glob("*.cnf")), solvers="minisat", jobs=1, work=tmp_path / "work")
    before, after = analyze(source), analyze(source, add="Glucose")
    assert after.scenario.solvers == ("minisat", "glucose")
    assert after.solvers["minisat"].cost == before.solvers["minisat"].cost  # a second run would take another time
    assert after.added[0].old_cost == before.virtual_best.value


def test_a_portfolio_file_decides_the_other_solvers(tmp_path, capsys):
    write_aslib(specialists(), tmp_path)
    Portfolio(make_selector("single-best").fit(specialists().with_solvers(["left"])).policy_).save(tmp_path / "p")
    arguments = ["analyze", str(tmp_path), "--portfolio", str(tmp_path / "p"), "--json", "--add"]
    assert main([*arguments, "right"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert set(found["solvers"]) == {"left", "right"}
    assert [(row["against"], row["gain"]) for row in found["added"]] == [("virtual best", 46.5), ("portfolio", 46.5)]
    assert main([*arguments, "left"]) == 1
    assert "already has" in capsys.readouterr().err
