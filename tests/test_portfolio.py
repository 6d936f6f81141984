import json
import subprocess
import sys
import zlib

import numpy as np
import pytest

from satzilla.portfolio import Portfolio
from satzilla.selectors import make_selector
from satzilla.solvers.errors import InputError
from tests.selectors.scenarios import formulas


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    path = tmp_path_factory.mktemp("portfolio") / "p"
    policy = make_selector().set_params(trees=12).fit(formulas(40)).policy_
    Portfolio(policy, {"cdcl": {"base": "kissat"}}, {"note": "größer", "rows": np.int64(40)}).save(path)
    return path.read_bytes()


def load(content, tmp_path):
    (tmp_path / "p").write_bytes(content)
    return Portfolio.load(tmp_path / "p")


def sealed(header, arrays):
    body = json.dumps(header).encode() + b"\n" + arrays
    return b"satzilla-portfolio 1 %08x\n" % zlib.crc32(body) + body


def test_definitions_and_notes_come_back(content, tmp_path):
    assert load(content, tmp_path)[1:] == ({"cdcl": {"base": "kissat"}}, {"note": "größer", "rows": 40})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: b"", "not a portfolio"),
        (lambda content: b"p cnf 1 1\n1 0\n", "not a portfolio"),
        (lambda content: content[:-9], "damaged"),
        (lambda content: content.replace(b"\n", b"\r\n"), "copied as text"),
        (lambda content: content.replace(b"portfolio 1", b"portfolio 99", 1), "format 99.*upgrade"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(content, tmp_path, change, message):
    with pytest.raises(InputError, match=f"p: .*{message}"):
        load(change(content), tmp_path)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        Portfolio.load(tmp_path / "absent")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_wrong_header_with_a_right_checksum_is_refused_or_usable(content, tmp_path):
    _, text, arrays = content.split(b"\n", 2)
    header, refused = json.loads(text), 0
    for parent, key in list(places(header)):
        original = parent[key]
        for parent[key] in (None, -1, 0, 8, "os.system", []):
            try:
                policy = load(sealed(header, arrays), tmp_path).policy
            except InputError:
                refused += 1
            else:
                assert policy.plan(np.ones(len(policy.feature_names)), 10).slots
        parent[key] = original
    assert refused > 300


def test_planning_imports_nothing_heavy(content, tmp_path):
    (tmp_path / "p").write_bytes(content)
    script = (
        "import sys; from satzilla.portfolio import Portfolio;"
        "assert Portfolio.load(sys.argv[1]).policy.plan([1.1] * 6, 10).predictions;"
        "print(*{'sklearn', 'scipy', 'pandas', 'numba', 'llvmlite', 'xgboost'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "p"]).strip() == b""
