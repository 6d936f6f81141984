import contextlib
import os

import pytest

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import check_output, replacing, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(tmp_path / "f", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "f") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("f", "old")]


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(tmp_path / "pipe", "text")
    assert os.read(reader, 9) == b"text"
    assert (tmp_path / "pipe").is_fifo()
    os.close(reader)


@pytest.mark.parametrize(
    ("name", "begins", "cause"),
    [
        ("", b"", "is empty"),
        (".", b"", "is a folder"),
        ("new/", b"", "is a folder"),
        ("absent/out", b"", "folder is missing"),
        ("notes/out", b"", "folder is missing"),
        ("pipe", b"", "ordinary file"),
        ("link", b"", "would overwrite the input"),
        ("notes", b"{", "not a result"),
        ("a.CNF.gz", b"", "not a result"),
        ("notes", b"te", None),
        ("empty", b"{", None),
        ("a.cnf.drat", b"", None),
        ("new", b"{", None),
    ],
)
def test_where_output_may_go(tmp_path, monkeypatch, name, begins, cause):
    monkeypatch.chdir(tmp_path)
    for file in ("notes", "input", "a.CNF.gz", "a.cnf.drat"):
        (tmp_path / file).write_text("text")
    (tmp_path / "empty").touch()
    (tmp_path / "link").symlink_to("input")
    os.mkfifo("pipe")
    check_output("pipe", "result", streams=True)
    with pytest.raises(InputError, match=cause) if cause else contextlib.nullcontext():
        check_output(name, "result", begins, {"input": "input", "absent one": None})
