import csv
import io
import os
import sys

import arff
import numpy as np
import pytest
from pysat.formula import CNF

from satzilla import InputError, SatzillaWarning, compute_features
from satzilla.cli import main
from satzilla.tables.csv_tables import read_features
from tests.formulas import dimacs, pigeonhole, random_ksat

FORMULAS = {"a.cnf": pigeonhole(4), "b, quoted.cnf": random_ksat(20, 150), "decided.cnf": [[1], [-1, 2]]}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cnf").mkdir()
    for name, clauses in FORMULAS.items():
        (tmp_path / "cnf" / name).write_text(dimacs(clauses))
    return tmp_path / "cnf"


def test_prints_a_row_for_each_file_once(folder, capsys):
    assert main(["features", str(folder), str(folder / "a.cnf"), "--groups", "base", "--jobs", "1"]) == 0
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out))
    assert (header[:3], len(header)) == (["instance", "nvarsOrig", "nclausesOrig"], 51)
    assert [row[0] for row in rows] == [str(folder / name) for name in FORMULAS]
    assert list(map(float, rows[0][1:])) == compute_features(pigeonhole(4), "base").values[0].tolist()
    assert rows[2][1:] == ["2", "2", "0", "0", *[""] * 46]


def test_workers_give_the_same_values_and_survive_bad_files(folder, tmp_path, capsys):
    expected = compute_features(folder, "cheap,lobjois", jobs=1, seed=3)
    (folder / "ab.cnf").write_text("p cnf 2 1\n1 two 0\n")
    table = tmp_path / "out.csv"
    options = ["--groups", "cheap,lobjois", "--jobs", "2", "--seed", "3", "-o", str(table)]
    assert main(["features", str(tmp_path / "gone.cnf"), str(folder), *options]) == 1
    captured = capsys.readouterr()
    assert not captured.out
    for words in ("gone.cnf: no such file", "ab.cnf, line 2: 'two'", "2 of 5 files"):
        assert words in captured.err
    np.testing.assert_array_equal(read_features(table).values, expected.values)


def test_writes_aslib(folder, tmp_path):
    assert main(["features", str(folder), "--groups", "horn", "--jobs", "1", "--aslib", str(tmp_path / "lib")]) == 0
    status, costs, values = (
        arff.loads((tmp_path / "lib" / f"feature_{kind}.arff").read_text()) for kind in ("runstatus", "costs", "values")
    )
    assert [row[2:] for row in status["data"]] == [["ok", "ok"], ["ok", "ok"], ["presolved", "presolved"]]
    assert min(costs["data"][0][2:]) > 0
    assert values["data"][2][2:] == [2, 2, 0, 0, *[None] * 8]


def test_a_lone_bad_file_is_one_line(tmp_path, capsys):
    (tmp_path / "cut.cnf").write_text("p cnf 2 3\n1 2 0\n")
    assert main(["features", str(tmp_path / "cut.cnf")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cut short" in line
    assert main(["features", str(tmp_path / "cut.cnf"), "--ignore-header", "--groups", "size"]) == 0


def test_the_output_is_checked_before_the_work(folder, capsys):
    assert main(["features", "-o", str(folder / "a.cnf"), str(folder / "decided.cnf")]) == 1
    assert (folder / "a.cnf").read_text() == dimacs(FORMULAS["a.cnf"])
    assert main(["features", str(folder), "-o", str(folder / "nowhere" / "out.csv")]) == 1
    assert "its folder is missing" in capsys.readouterr().err
    os.mkfifo(folder / "pipe")
    assert main(["features", str(folder / "a.cnf"), "-o", str(folder / "pipe")]) == 1
    assert (folder / "pipe").is_fifo()


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always Unicode")
def test_a_file_name_that_is_not_utf8(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.cnf")).write_text(dimacs([[1, 2]]))
    assert main(["features", str(tmp_path), "--groups", "size", "-o", str(tmp_path / "out.csv")]) == 0
    assert "caf\\xe9.cnf,2,1" in (tmp_path / "out.csv").read_text()


def test_the_python_call(folder):
    from_file = compute_features(folder.glob("a.*"), "cheap")
    assert from_file.values.tolist() == compute_features(CNF(from_clauses=pigeonhole(4)), "cheap").values.tolist()
    with pytest.warns(SatzillaWarning, match="no such file"):
        partial = compute_features([folder / "a.cnf", folder / "gone.cnf"], "size")
    assert (len(partial.instances), len(partial.errors)) == (1, 1)
    for source, groups, cause in (([[1, 0]], "size", "non-zero"), ([], "size", "no CNF"), (folder, "", "no feature")):
        with pytest.raises(InputError, match=cause):
            compute_features(source, groups)
