"""What holds for every reader: other ways to save a file change nothing, and bad input is one `InputError`."""

import bz2
import codecs
import contextlib
import gzip
import itertools
import lzma
import os
import random
import re
import subprocess
import tracemalloc

import pytest

from satzilla.solvers import compression
from satzilla.solvers.errors import InputError
from tests.readers import FILES, READERS, damaged, write_samples

pytestmark = pytest.mark.filterwarnings("error", "ignore::satzilla.SatzillaWarning")
BY_FILE = {reader.file: reader for reader in READERS}
MEGABYTE = 1 << 20
LAUGHS = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_samples(tmp_path / "samples")
    monkeypatch.chdir(tmp_path / "samples")
    return tmp_path / "samples"


@pytest.mark.parametrize("name", [name for name in FILES if name in BY_FILE])
def test_line_ends_blank_lines_and_a_byte_order_mark_change_nothing(folder, name):
    expected, text = BY_FILE[name].read(folder / name), FILES[name]
    marked = [] if name == "output.txt" else ["\ufeff" + text]  # a program's output has none
    for variant in (*marked, text.rstrip(), *(text.replace("\n", end) for end in ("\r\n", "\r", " \t\n\n"))):
        (folder / name).write_bytes(variant.encode())
        assert BY_FILE[name].read(folder / name) == expected


@pytest.mark.parametrize("name", [name for name in FILES if name in BY_FILE and name != "output.txt"])
def test_utf16_is_named_as_the_cause(folder, name):
    (folder / name).write_text(FILES[name], "utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        BY_FILE[name].read(folder / name)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a model with absurd numbers may overflow
@pytest.mark.parametrize("name", [name for name in BY_FILE if name != "p"])
def test_a_damaged_file_is_read_or_refused(folder, name):
    _, read, pack = BY_FILE[name]
    content, rng, results = (folder / name).read_bytes(), random.Random(0), set()
    for _ in range(150):
        (folder / name).write_bytes(pack(damaged(content, rng)))
        try:
            results.add(repr(read(folder / name)))
        except InputError as error:
            assert len(str(error)) <= 2000 and "\n" not in str(error)
            results.add(str(error))
    assert len(results) > 1


def test_what_is_read_of_damaged_dimacs_is_what_it_says_in_blocks_of_any_size(folder, monkeypatch):
    rng, accepted = random.Random(1), 0
    for _ in range(1500):
        (folder / "a.cnf").write_bytes(content := damaged(FILES["a.cnf"].encode(), rng))
        monkeypatch.setattr(compression, "BLOCK_BYTES", rng.choice((3, 7, MEGABYTE)))
        with contextlib.suppress(InputError):
            clauses = BY_FILE["a.cnf"].read(folder / "a.cnf")
            text = re.sub(rb"(?i)(?<!\S)(c|p\s+cnf)[^\r\n]*", b"", content.removeprefix(codecs.BOM_UTF8))
            runs = itertools.groupby(map(int, re.split(rb"[%\x1a]", text)[0].split()), bool)
            assert list(filter(None, clauses)) == [list(run) for is_clause, run in runs if is_clause], content
            accepted += 1
    assert accepted > 100


@contextlib.contextmanager
def refused(cause, megabytes=20):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * MEGABYTE
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", [name for name in BY_FILE if name not in ("output.txt", "header.json")])
def test_a_file_past_its_limit_is_not_read(folder, name):
    os.truncate(folder / name, 9 << 30)  # the file is sparse
    with refused("too large: the limit is"):
        BY_FILE[name].read(folder / name)


@pytest.mark.parametrize("name", ["wide.csv", "space.pcs", "solvers.toml", "scenario.txt", "aslib/cv.arff"])
def test_an_endless_line_from_a_pipe_is_refused(folder, name):
    (folder / name).unlink()
    os.mkfifo(folder / name)
    with subprocess.Popen(["sh", "-c", 'exec tr "\\0" x < /dev/zero > "$0"', name]), refused("the limit is", 50):
        BY_FILE[name].read(folder / name)


@pytest.mark.parametrize(
    ("pack", "filling"), [(gzip.compress, b"c\n"), (bz2.compress, b" "), (lzma.compress, b"1 2 3 0\n")]
)
def test_a_compression_bomb_is_refused(folder, pack, filling):
    (folder / "a.cnf").write_bytes(pack(filling * (2 * MEGABYTE // len(filling))) * 3000)
    with refused("compression bomb", 1000):  # most of it is room that is never touched
        BY_FILE["a.cnf"].read(folder / "a.cnf")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.cnf", "p cnf 9 999999999999\n1 0\n", "too large: the header declares"),
        ("seeded.txt", "\n" * 2_000_001, "2,000,000 lines"),
        ("space.pcs", "a {x} [x]\nb {x} [x]\n" + f"b | {'a == x && ' * 999} a == x\n" * 11, "too many tests"),
        ("irace.txt", "".join(f'p{n} "" c (a)\n' for n in range(10_001)), "too many parameters"),
        ("scenario.txt", "".join(f"key{n} = 1\n" for n in range(999)), "not a scenario"),
        ("scenario.txt", "algo = a\nparamfile = ~no-such-user/a\n", "no such file"),
        ("solvers.toml", "a = " + "[" * 5000, "not valid TOML"),
        ("solvers.toml", '[solvers.a]\ncommand = ["bin\\solver"]\n', "forward slashes"),
        ("solvers.toml", '[solvers.a]\ncommand = ["sh"]\npcs = "a\\u0000"\n', "must be text"),
        ("aslib/description.txt", "k0: &k0 a\n" + LAUGHS + "performance_measures: *k30", "1,000,000 values"),
        ("aslib/description.txt", "a: " + "[" * 5000, "nested too deeply"),
        ("aslib/cv.arff", "@RELATION r\n@ATTRIBUTE a {" + "x," * 99 + "y z}\n@DATA\n", "line 2: expected @ATTRIBUTE"),
        ("header.json", "[" * (17 * MEGABYTE), "header.*16 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_small_file_that_would_take_much_time_or_memory(folder, name, text, cause):
    (folder / name).write_bytes(BY_FILE[name].pack(text.encode()))
    with pytest.raises(InputError, match=cause):
        BY_FILE[name].read(folder / name)


def test_arff_headers_may_have_tabs_and_comments(folder):
    path, read = folder / "aslib/algorithm_runs.arff", BY_FILE["aslib/algorithm_runs.arff"].read
    expected = read(path)
    path.write_text(path.read_text().replace("@ATTRIBUTE ", "@attribute\t").replace("\n@", " % it's {so}\n@"))
    assert read(path) == expected


def test_scenario_paths_may_have_backslashes(folder):
    path = folder / "scenario.txt"
    expected = BY_FILE[path.name].read(path)
    path.write_text(path.read_text().replace("= seeded", "= aslib\\..\\seeded"))
    assert BY_FILE[path.name].read(path) == expected
