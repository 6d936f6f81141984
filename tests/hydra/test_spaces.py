import numpy as np
import pytest

from satzilla.hydra.spaces.sources import as_space, read_space, solver_space
from satzilla.solvers.catalog import built_in
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import active_settings

PCS = """
mode categorical {a, b, c} [a]
level ordinal {lo, mid, hi} [mid]
base integer [1, 10000] [100] log
offset integer [-2, 2] [0]
tiny real [1e-10, 0.1] [1e-10] log
fixed real [3, 3] [3]
tiny | mode == a || level > lo && offset < 1
{mode=b, offset=2}
{ base > 5000 && level == hi || mode == c && offset < -1 }
"""
IRACE = """
# name  switch      type  values
rank    "--rank "   i     (1, "min(ants, 20)")  | algorithm == "ras" & !(ants %in% 1:3)
algorithm "--"      c     (" ", ras, "a #1")  # a comment
ants    "--ants="   i,log (2, 100)
alpha   "-a "       r     (0, 1)
[forbidden]
alpha == 0.5 & algorithm != 'ras'
[global]
digits = 1
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "space").write_text(text)
        return read_space(tmp_path / "space")

    return read


def drawn(space, count=1500):
    rng = np.random.default_rng(0)
    points = space.sample(count, rng)
    return [space.settings(point) for point in (*points, *space.mutated(points, rng))]


def test_draws_cover_the_domain_and_obey_every_clause(read):
    found = drawn(read(PCS))
    for s in found:
        assert ("tiny" in s) == (s["mode"] == "a" or (s["level"] != "lo" and s["offset"] < 1))
        assert (s["mode"], s["offset"]) not in (("b", 2), ("c", -2))
        assert not (s["base"] > 5000 and s["level"] == "hi")
        assert 1e-10 <= s.get("tiny", 0.1) <= 0.1 and type(s["base"]) is int and s["fixed"] == 3
    assert {s["offset"] for s in found} == {-2, -1, 0, 1, 2}
    assert 0.45 < np.mean([s["base"] <= 100 for s in found]) < 0.6


@pytest.mark.parametrize("name", ["cadical", "walksat"])
def test_a_solvers_space_agrees_with_its_table_and_round_trips(name):
    solver = built_in(name)
    space = solver_space(solver)
    assert space.settings(space.default) == solver.active_settings()
    for settings in drawn(space, 50):
        assert settings == active_settings(solver.engine.parameters, settings)
        assert settings == space.settings(space.canonical(space.point(settings)[None])[0])


def test_neighbours_change_one_active_parameter(read):
    space = read(PCS)
    point = space.point({"mode": "b", "level": "lo"})
    names = [space.parameters[column].name for column, _ in space.neighbours(point)]
    assert {name: names.count(name) for name in names} == {"mode": 2, "level": 2, "base": 9, "offset": 4}


def test_a_space_that_is_nearly_all_forbidden_still_gives_varied_points(read):
    space = read("\n".join(f"x{n} [0, 1] [0]\n{{ x{n} > 0.3 }}" for n in range(20)))
    points = space.sample(5, np.random.default_rng(0))
    assert space.legal(points).all() and len(np.unique(points, axis=0)) == 5


def test_irace(read):
    space = read(IRACE)
    assert space.legal(space.default[None])[0] and space.switches["ants"] == "--ants="
    found = drawn(space)
    for s in found:
        assert ("rank" in s) == (s["algorithm"] == "ras" and s["ants"] > 3)
        assert s.get("rank", 1) <= min(s["ants"], 20)
    assert {s["alpha"] for s in found if s["algorithm"] == "a #1"} == {n / 10 for n in range(11) if n != 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x "" r (0, 1) | y > 1', "line 1: unknown name 'y'"),
        ('x "" r (0, 1)\ny "" r (0, 1) | x >', "line 2: cannot read"),
        ('x "" r (0, 1)\ny "" r (0, 1) | system("ls")', "unknown name 'system'"),
        ('x "" r (0, 1)\ny "" r (0, 1) | ' + "-" * 500 + "x", "cannot read"),
        ('x "" r (0, 1) | y > 0\ny "" r (0, x)', "cycle"),
        ('x "" r (0, 1, 2)', "two bounds"),
        ('x "" r (0, 1)\n[forbidden]\nx >= 0', "forbidden"),
        ("x [0, 1] [1]\n{ x > 0.5 }", "line 2: the default configuration is forbidden"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_config_space():
    cs = pytest.importorskip("ConfigSpace")
    theirs = cs.ConfigurationSpace({"kind": ["u", "v", "w"], "depth": (1, 6), "rate": (0.1, 0.9), "size": (1, 9)})
    tests = (
        cs.InCondition(theirs["rate"], theirs["kind"], ["u", "w"]),
        cs.GreaterThanCondition(theirs["rate"], theirs["depth"], 4),
    )
    theirs.add(cs.OrConjunction(*tests), cs.ForbiddenLessThanRelation(theirs["size"], theirs["depth"]))
    found = drawn(as_space(theirs), 100)
    for settings in found:
        cs.Configuration(theirs, settings).check_valid_configuration()
    assert {len(settings) for settings in found} == {3, 4}
