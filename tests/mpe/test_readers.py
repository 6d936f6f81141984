import bz2
import contextlib
import gzip
import lzma
import math
import random
import warnings

import numpy as np
import pytest

from satzilla import InputError, SatzillaWarning, read_network
from satzilla.solvers.mpe.evidence import with_evidence
from satzilla.solvers.mpe.reading import read_instance
from tests.networks import small_network, uai

UAI = "BAYES\n2\n2 3\n2\n1 0\n2 0 1\n\n2\n0.4 0.6\n\n6\n0.1 0.2 0.7\n0.5 0.5 0\n"
DECLARATIONS = """network n {}
variable rain { type discrete [ 2 ] { no, yes }; }
variable road { type discrete [ 3 ] { dry, <5mm, wet/icy }; }
probability ( rain ) { table 0.4, 0.6; }
"""
BIF = DECLARATIONS + "probability ( road | rain ) {\n(yes) 0.5, 0.5, 0;\n(no) 0.1, 0.2, 0.7;\n}\n"
JAVABAYES = """// a comment
network "n" { property "about // {this};"; }
variable "rain" { type discrete[2] { "no" "yes" }; property position = (1, 2); }
variable "road" { /* three
values */ property "after a comment"; type discrete[3] { "dry" "damp" "wet" }; }
probability ( "road" "rain" ) { table 0.1 0.5 0.2 0.5 0.7 0 ; }
probability ( "rain" ) { table .4 6e-1 ; }
"""


@pytest.fixture
def read(tmp_path):
    def read(model, evidence=None):
        (tmp_path / "model").write_bytes(model if isinstance(model, bytes) else model.encode())
        (tmp_path / "evidence").write_text(evidence or "")
        return read_network(tmp_path / "model", None if evidence is None else tmp_path / "evidence")

    return read


def test_the_last_variable_changes_fastest(read):
    assert read(UAI).log_probability(np.array([0, 2])) == pytest.approx(math.log(0.4 * 0.7))
    assert read(UAI).log_probability(np.array([1, 2])) == -math.inf


@pytest.mark.parametrize(
    "text",
    [
        BIF,
        JAVABAYES,
        BIF.replace("(no)", "default"),
        "\ufeffc a comment\r\n" + UAI.replace("\n", " # more\r\n").lower(),
        UAI.replace("BAYES", "MARKOV").replace("\n", "\t"),
        *(module.compress(text.encode()) for module, text in [(gzip, UAI), (bz2, BIF), (lzma, UAI)]),
    ],
    ids=range(8),
)
def test_every_spelling_is_the_same_network(read, text):
    assert read(text).digest == read(UAI).digest


def test_what_is_written_is_read_back(tmp_path):
    for network in map(small_network, range(30)):
        for written, found in zip(network.factors, read_network(uai(tmp_path / "n", network)).factors, strict=True):
            assert found == pytest.approx(written)


@pytest.mark.parametrize("text", ["2 1 2 0 1", "2\n0 1\n1 2\n", "1\n2 0 1 1 2\n", "rain = YES\n\nroad=wet/icy"])
def test_evidence_layouts(read, text):
    assert read(BIF, text).question.evidence == ((0, 1), (1, 2))


@pytest.mark.parametrize(("name", "state"), [("c", "yes"), ("c reactive protein", "yes"), ("rain", "no#2")])
def test_no_observation_is_taken_for_a_comment(read, name, state):
    model = f'variable "{name}" {{ type discrete [2] {{ no, {state} }}; }} probability ("{name}") {{ table 1 0; }}'
    assert read(model, f"c a remark\n# a=b\n{name} = {state}  # seen").question.evidence == ((0, 1),)


def test_more_evidence_keeps_what_a_network_has(read):
    assert with_evidence(read(BIF, "rain=yes"), {"road": "dry"}).question.evidence == ((0, 1), (1, 0))


@pytest.mark.parametrize(("text", "expected"), [("0", ()), ("1\n0", ()), ("1 1 0", ((1, 0),))])
def test_short_evidence(read, text, expected):
    assert read(UAI, text).question.evidence == expected


def test_evidence_beside_a_member_of_a_set_changes_its_digest(tmp_path):
    (path := tmp_path / "x.uai.gz").write_bytes(gzip.compress(UAI.encode()))
    (tmp_path / "x.uai.evid").write_text("1 0 1")
    assert read_instance(path).question.evidence == ((0, 1),)
    assert read_instance(path).digest != read_network(path).digest


@pytest.mark.parametrize(
    ("model", "evidence", "message"),
    [
        ("", None, "it is empty"),
        ("p cnf 1 1\n1 0", None, "line 1: expected a UAI network .* starts with 'p'"),
        (UAI.replace("0.2", "-0.2"), None, "line 12: -0.2 is negative"),
        (UAI.replace("0.2", "nan"), None, "line 12: nan is not a number"),
        (UAI.replace("0.2", "1e-400"), None, "line 12: 1e-400 is not a number in the range"),
        (UAI.replace("0.2", "0,2"), None, "line 12: expected a number, not '0,2'"),
        (UAI.replace("\n6", "\n5"), None, "line 11: table 1 declares 5 entries, but its scope needs 6"),
        (UAI[:-3], None, "line 13: the file is cut short"),
        (UAI + "1", None, "line 14: 1 more numbers"),
        (UAI.replace("2 0 1", "2 0 2"), None, "line 6: expected a variable of a scope, from 0 to 1, not 2"),
        (UAI.replace("2 0 1", "2 1 1"), None, "line 6: .* same variable twice"),
        ("MARKOV 2 100000 100000 1 2 0 1 1e10", None, "too large"),
        ("MARKOV 99999999999", None, "from 1 to 1,000,000"),
        (BIF.replace("0.2, ", ""), None, "line 7: expected 3 probabilities for road, but found 2"),
        (BIF.replace("0.2", "x"), None, "line 7: expected a number"),
        (BIF.replace("(no)", "(maybe)"), None, "line 7: 'maybe' is not a value of rain"),
        (BIF.replace("(no)", "(yes)"), None, "line 7: road has a second row"),
        (BIF.replace("(no) 0.1, 0.2, 0.7;", ""), None, r"line 5: road has no row for \(no\)"),
        (BIF.replace("[ 3 ]", "[ 4 ]"), None, "line 3: road declares 4 values"),
        (BIF.replace("| rain", "| snow"), None, "line 5: 'snow' is not a declared"),
        (BIF[:-3], None, "line 5: expected .* whole and closed"),
        (DECLARATIONS, None, "line 3: road has no probability block"),
        (UAI, "1\n1 3", "evidence, line 2: variable 1: there is no value 3"),
        (UAI, "1 2 0", "there is no variable 2"),
        (UAI, "2 0 0 0 1", "impossible: it gives variable 0 two values"),
        (UAI, "2 0 1", "declares 2 observed variables, but 2 numbers"),
        (UAI, "2\n1 0 0\n1 0 1", "2 samples"),
        (BIF, "rian=yes", "did you mean 'rain'"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_errors_name_the_line_and_the_cause(read, model, evidence, message):
    with pytest.raises(InputError, match=message):
        read(model, evidence)


def test_an_empty_evidence_file_gets_a_warning(read):
    with pytest.warns(SatzillaWarning, match="is empty"):
        assert read(UAI, "").question.evidence == ()


def test_a_row_that_is_no_distribution_gets_a_warning(read):
    with pytest.warns(SatzillaWarning, match="line 5: a row of road adds up to 1.5"):
        read(BIF.replace("0.2", "0.7"))


def test_damaged_files_are_read_or_refused(read):
    rng, outcomes = random.Random(0), []
    pieces = [*'{}();,|"-.=\n\0 019', "", "1e308", "99999999999999999999", "/*", "//", "table", "default", "é"]
    warnings.simplefilter("ignore", SatzillaWarning)
    for _ in range(600):
        texts = [rng.choice([UAI, BIF, JAVABAYES]), rng.choice(["1 0 1", "1\n1 1 2", "rain=no"])]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text := texts[which := rng.random() < 0.25]) + 1)
            texts[which] = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 8]) :]
        with contextlib.suppress(InputError):
            factors = read(*texts).factors
            outcomes.append(len(factors.values) == factors.offsets[-1] and (factors.values < np.inf).all())
    assert len(outcomes) > 10 and all(outcomes)
