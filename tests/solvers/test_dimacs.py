import bz2
import gzip
import io
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.formula import CNF, WCNF

from satzilla.solvers import compression
from satzilla.solvers.dimacs import as_formula, read_dimacs, write_dimacs
from satzilla.solvers.errors import InputError, SatzillaWarning
from tests.formulas import dimacs, random_ksat

CLAUSES = [[1, -2], [2, 3]]
literals = st.integers(-40, 40).filter(bool)


def read(folder, content, **options):
    (folder / "f.cnf").write_bytes(content)
    return list(read_dimacs(folder / "f.cnf", **options).clauses())


@pytest.mark.parametrize(
    "content",
    [
        b"p cnf 3 2\n1 -2 0\n2 3 0",
        b"\xef\xbb\xbfc caf\xe9\r\np cnf 3 2\r\n1 -2 0\r\n2 3 0\r\n\x1a",
        b"p cnf 3 2\r1 -2 0\r2 3 0\r",
        b"C x\n\n  P  CNF\t3 2 \nc ind 1 0\n1\t-2\n0 +2 03 0 c note\n",
        b"p cnf 3 2\n1 -2 0\n2 3 0\n%\n0\n",
        b"p cnf 3 2\n1 -2 0\n2 3 0\n0\n",
        b"p cnf 900 2\n1 -2 0\n2 3 0\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.filterwarnings("error")
def test_layout_and_compression_do_not_matter(tmp_path, content, pack):
    assert read(tmp_path, pack(content)) == CLAUSES


@pytest.mark.parametrize("content", [b"1 -2 0\n2 3 0\n", b"p cnf 3 1\n1 -2 0\n2 3 0\n", b"p cnf 3 2\n1 -2 0\n2 3"])
def test_harmless_faults_are_read_whole_with_a_warning(tmp_path, content):
    with pytest.warns(SatzillaWarning):
        assert read(tmp_path, content) == CLAUSES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"p cnf 3 3\n1 -2 0\n2 3 0\n", "line 3: cut short"),
        (b"p cnf 3 2\n1 -2 0\n2 3.0 0\n", "line 3: '3.0' is not an integer"),
        (b"p cnf 3 1\n1 -0 2 0\n", "line 2: '-0'"),
        (b"p cnf 3 1\n1 4294967297 0\n", "line 2: the literal 4294967297 is too large"),
        (b"p cnf 3\n1 0\n", "line 1: expected the header"),
        (b"p cnf 1 1\n1 0\np cnf 1 1\n-1 0\n", "line 3: a header after"),
        (b"p cnf 1 1\n1 0\n%\n0\np cnf 1 1\n-1 0\n", "line 3: %.*clauses follow"),
        (b"1 0\n% a remark\n-1 0\n", "line 2: %.*clauses follow"),
        (b"1 0\n\x1a-1 0\n", "line 2: .*clauses follow"),
        ("p cnf 2 1\n1\xa02 0\n".encode(), "line 2: .* is not an integer"),
        (b"PK\3\4\0", "zip file: unpack it"),
        (b"p wcnf 1 1 5\n5 1 0\n", "WCNF"),
        (b"p cnf 2 1\na 1 0\n1 2 0\n", "QDIMACS"),
        (b"p cnf 2 1\nx1 2 0\n", "XOR"),
        ("p cnf 1 1\n1 0\n".encode("utf-16"), "UTF-16"),
        (lzma.compress(b"p cnf 1 1\n1 0\n")[:-9], "xz stream is cut short"),
    ],
)
def test_errors_name_the_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"f\.cnf.*{message}"):
        read(tmp_path, content)


def test_clauses_after_the_end_mark_are_found_in_any_block(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "BLOCK_BYTES", 4)
    assert read(tmp_path, b"1 0\n%\n0\n\nthe end\n", ignore_header=True) == [[1]]
    with pytest.raises(InputError, match=r"line 2: .*clauses follow"):
        read(tmp_path, b"1 0\n%\n0\n\n\n\n-1 0", ignore_header=True)


def test_an_undeclared_empty_clause_at_the_end_is_pointed_out(tmp_path):
    with pytest.warns(SatzillaWarning) as caught:
        assert read(tmp_path, b"1 0\n0\n") == [[1], []]
    assert "empty clause" in str(caught[-1].message)


def test_the_older_lzma_format_is_read(tmp_path):
    assert read(tmp_path, lzma.compress(dimacs(CLAUSES).encode(), lzma.FORMAT_ALONE)) == CLAUSES


def test_a_short_file_can_be_forced(tmp_path):
    assert read(tmp_path, b"p cnf 3 9\n1 -2 0\n2 3 0\n", ignore_header=True) == CLAUSES


def test_an_empty_clause_within_the_declared_count_is_kept(tmp_path):
    assert read(tmp_path, b"p cnf 1 2\n1 0\n0\n") == [[1], []]


def test_a_compression_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="too large"):
        read(tmp_path, gzip.compress(b"\n" * (3 << 20)))


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_a_file_of_several_blocks(tmp_path, line_end):
    clauses = random_ksat(90_000, 70_000)
    header, body = dimacs(clauses).split("\n", 1)
    assert read(tmp_path, (header + "\n" + body.replace("\n", line_end)).encode()) == clauses


@given(st.lists(st.lists(literals, max_size=5), max_size=8))
def test_what_is_written_reads_back(tmp_path_factory, clauses):
    text = io.BytesIO()
    write_dimacs(as_formula(clauses), text)
    assert read(tmp_path_factory.getbasetemp(), text.getvalue()) == clauses


@given(st.lists(st.lists(literals, max_size=4), max_size=6), st.lists(st.booleans(), min_size=41, max_size=41))
def test_the_model_check_agrees_with_the_definition(clauses, values):
    formula = as_formula(clauses)
    expected = all(any(values[abs(x)] == (x > 0) for x in clause) for clause in clauses)
    assert formula.is_satisfied_by(np.array(values[: formula.variables + 1])) == expected


def test_sparse_variables_are_renumbered_and_named_again():
    formula = as_formula([[2_000_000_000, -7]])
    assert formula.variables == 2
    assert formula.user_model(np.array([False, False, True])) == [-7, 2_000_000_000]


def test_python_formulas():
    assert as_formula(CNF(from_clauses=CLAUSES)).digest == as_formula(np.array(CLAUSES)).digest
    for bad in ([[1, 0]], [[1.5]], [1, 2], [[True]], [[2**31]], WCNF()):
        with pytest.raises(InputError):
            as_formula(bad)
