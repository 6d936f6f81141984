import itertools

import pytest

from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter, active_settings
from satzilla.solvers.pcs import read_pcs


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "space.pcs").write_bytes(text.encode())
        return read_pcs(tmp_path / "space.pcs")

    return read


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x{a,b}[b]", Parameter("x", "b", choices=("a", "b"))),
        ("--x:1 categorical { 0.50, None } [0.50] # why", Parameter("--x:1", "0.50", choices=("0.50", "None"))),
        ("x ordinal {lo, hi} [hi]", Parameter("x", "hi", choices=("lo", "hi"), ordered=True)),
        ("x [-1, 9] [2]", Parameter("x", 2.0, low=-1, high=9)),
        ("x [1,9][2] li", Parameter("x", 2, low=1, high=9, log=True)),
        ("x integer [1e2, 1E4] [1e3]log", Parameter("x", 1000, low=100, high=10000, log=True)),
        ("\ufeffx\tREAL [1e-9, 1] [1e-9] log\r\n\r\n", Parameter("x", 1e-9, low=1e-9, high=1, log=True)),
    ],
)
def test_declarations(read, line, expected):
    (parameter,), forbidden = read(line)
    assert (parameter, type(parameter.default), forbidden) == (expected, type(expected.default), ())


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ("c | p in {a, b}\nc|n in {1,2}", lambda p, o, n: p in "ab" and n in (1, 2)),
        ("c | p == a || p != b && n > 1", lambda p, o, n: p == "a" or (p != "b" and n > 1)),
        ("Conditionals:\nc | o < hi && n != 2", lambda p, o, n: o != "hi" and n != 2),
        ("c | o > lo\no | p == a", lambda p, o, n: p == "a" and o != "lo"),
        ("c | n != 0\nn | p == a", lambda p, o, n: p == "a" and n != 0),
    ],
)
def test_conditions(read, conditions, holds):
    table, _ = read(f"c {{x}} [x]\no ordinal {{lo, mid, hi}} [lo]\nn [0, 3] [0]i\np {{a, b, d}} [a]\n{conditions}")
    for p, o, n in itertools.product("abd", ("lo", "mid", "hi"), range(4)):
        assert ("c" in active_settings(table, {"p": p, "o": o, "n": n})) == holds(p, o, n)


def test_forbidden_values_take_their_parameters_types(read):
    assert read("p {0.1, 2} [2]\nn [1, 3] [1]i\nForbidden:\n{ p = 0.10 , n=3 }")[1] == ({"p": "0.1", "n": 3},)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no parameter"),
        ("p {a} [a]\nx [0, 1] [2]", "line 2: the default of x must be"),
        ("x {a, b} [c]", "default of x"),
        ("x [0, 1] [1]l", "must be positive"),
        ("x [2, 1] [1]", "is empty"),
        ("x [0.5, 3] [1]i", "integer"),
        ("x [0, inf] [1]", "a number"),
        ("x {a, a} [a]", "twice"),
        ("x {a} [a]\nx {a} [a]", "line 2: x is declared twice"),
        ("x {a, b}", "expected"),
        ("x {a} [a]\nx | y == a", "line 2: unknown parameter 'y'"),
        ("x {a} [a]\ny {a, b} [a]\nx | y == c", "y must be one of"),
        ("x {a} [a]\ny {a, b} [a]\nx | y > a", "categorical"),
        ("x {a} [a]\ny {a} [a]\nx | y == a\ny | x == a", "cycle"),
        ("x {a, b} [a]\n{x=a}", "line 2: the default configuration is forbidden"),
        ("x [0, 1] [0]\n{ x > 0.5 }", "as pairs"),
        ("x {a} [a]\ny {a} [a]\n" + "x | y == a || y == a\n" * 11, "too many alternatives"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
