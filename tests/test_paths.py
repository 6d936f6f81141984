"""Every command, with every path in it full of what shells, TOML, CSV, ARFF and SQLite treat specially."""

import json
import os
import random
import sys
from pathlib import Path

import pytest

from satzilla.cli import main
from tests.commands import cnf
from tests.formulas import pigeonhole

AWKWARD = '-it\'s "a" $HOME; `b`, 100%d {seed} [*]?#\\ größe 名'
NOT_UNICODE = os.fsdecode(b"caf\xe9")


@pytest.mark.parametrize("name", [AWKWARD, *([NOT_UNICODE] if sys.platform == "linux" else [])], ids=ascii)
def test_any_path_works_in_every_command(tmp_path, monkeypatch, capsys, name):
    def run(*words, code=0):
        assert main(list(map(str, words))) == code, capsys.readouterr().err
        return capsys.readouterr().out

    (home := tmp_path / name).mkdir()
    monkeypatch.chdir(home)
    rng = random.Random(0)
    for number in range(4):
        clauses = [[rng.choice((-1, 1)) * v for v in rng.sample(range(1, 30), 3)] for _ in range(60)]
        cnf(Path(name, f"{name}{number}.cnf"), clauses)
    refutable = cnf(Path(f"{name}.cnf"), pigeonhole(3))
    Path("mine.sh").write_text('test -s "$2"\n')
    Path("mine.pcs").write_text("depth [1, 9] [2]i\n")
    Path(f"{name}.toml").write_text('[solvers.mine]\ncommand = ["sh", "mine.sh"]\npcs = "mine.pcs"\ncomplete = false')
    Path(f"{name}.txt").write_text("algo = builtin:kissat\ninstance_file = .\ncutoff_time = 5\nruncount_limit = 3")
    common = ("--work", f"{name} work", "--jobs", 1, "--solver-file", f"{name}.toml")
    source = (*common, "--solvers", "kissat,minisat,mine", "--cutoff", 5)
    portfolio = f"{name}.portfolio"

    run("train", *source, "--groups", "size", "-o", portfolio, "--aslib", f"{name} aslib", "--", name)
    run("solve", "--portfolio", portfolio, "--solver-file", f"{name}.toml", "--", refutable, code=20)
    run("solve", "--proof", f"{name}.drat", "--", refutable, code=20)
    run("features", "--groups", "size", "--jobs", 1, "-o", f"{name}.csv", "--aslib", f"{name} features", "--", name)
    assert len(json.loads(run("select", "--json", "--features", f"{name}.csv", "--", portfolio))) == 4
    run("evaluate", "--portfolio", portfolio, "--schedules", f"{name}.json", "--", f"{name} aslib")
    run("analyze", *source, "--html", f"{name}.html", "--", name)
    run("configure", *common, "--method", "random", "-o", f"{name} tuned", "--", f"{name}.txt")
    (tuned,) = Path(f"{name} tuned").glob("*/solver.toml")
    assert "kissat-tuned" in run("solvers", "--solver-file", tuned)
    run("hydra", *source, "--groups", "size", "--spaces", "mine", "--budget", 2, "-o", f"{name}.grown", "--", name)
    assert all(Path(f"{name}.{kind}").stat().st_size for kind in ("drat", "json", "html", "grown"))
    assert list(tmp_path.iterdir()) == [home]


@pytest.mark.parametrize(
    ("words", "named"), [([""], "an argument"), (["a", "--answers", ""], "--answers"), (["a", "--work="], "--work")]
)
def test_an_unset_shell_variable_is_no_path(capsys, words, named):
    assert main(["train", *words, "-o", "p"]) == 1
    assert capsys.readouterr().err == f"satzilla: error: {named} is empty\n"
