import numpy as np
import pytest

from satzilla.solvers.errors import InputError, SatzillaWarning
from satzilla.tables.csv_tables import csv_line, read_features, read_tables, write_csv

INF = np.inf
CLEAN = "instance,p,q\na,1.5,1200.25\nb,timeout,3\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="runs.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , ").replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("instance", ""),
        "My runs,,\nCutoff,2000\n\n" + CLEAN + ",,\n  \n",
        "# measured on Monday, Tuesday, and Friday\n" + CLEAN,
        "\ufeffsep=;\r\nInstance;p;q\r\na;1,5;1.200,25\r\nb;T/O;3\r\n",
        'instance,p,q\na,1.5,"1,200.25"\nb,>2000,3\n',
        "instance,p,q,Notes\na,1.5,1200.25,rerun\nb,-,3,\n",
        ",p,instance,q\n0,1.5,a,1200.25\n1,2000,b,3\n",
        "instance,p,q\na,1.5,1200.25\ninstance,p,q\nb,,3\n",
        "instance,solver,runtime\na,p,1.5\na,q,1200.25\nb,p,inf\nb,q,3\n",
        "Algorithm;Status;CPU time (s);Instance_ID\np;SAT;1,5;a\nq;ok;1200,25;a\np;crash;0,1;b\nq;UNSAT;3;b\n",
    ],
)
def test_one_table_however_it_is_saved(saved, text):
    scenario = read_tables(saved(text), cutoff=2000)
    assert (scenario.instances, scenario.solvers) == (("a", "b"), ("p", "q"))
    assert scenario.runtimes.tolist() == [[1.5, 1200.25], [INF, 3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "a,1,2\n", "line 4: duplicate instance 'a', first on line 2"),
        (CLEAN + "c,1\n", "line 4: 2 columns"),
        (CLEAN + "c,1,5,2\n", "line 4: 4 columns"),
        (CLEAN + "c,fast,2\n", "line 4: column 'p': 'fast' is not a number"),
        (CLEAN + "c,-1,2\n", "line 4: .*negative"),
        (CLEAN + 'c,"1,5",2\n', "line 4: .*decimal mark"),
        (CLEAN + ",1,2\n", "line 4: no name"),
        (CLEAN + "Total,1.5,1203.25\n", "line 4: .*summary"),
        ("instance;p\na;1,234\n", "line 2: .*decimals or thousands"),
        ("instance,p,p\na,1,2\n", "line 1: duplicate column"),
        ("instance,,q\na,1,2\n", "line 2: .*no heading"),
        ("a,1,timeout\nb,2,3\n", "line 1: the header is missing"),
        ("p,q\na,1,2\nb,2,3\n", "line 2: 3 columns"),
        ("instance,p,q\n", "no numbers"),
        ("", "no table"),
        ("instance,solver,time\na,p,1\na,p,2\n", "line 3: duplicate"),
        ("instance,solver,score\na,p,1\n", "needs the columns"),
        ("instance,solver,time,status\na,p,1,fine\n", "line 2: unknown status"),
        ("instance,solver,time,status\na,p,1,SAT\na,q,1,UNSAT\n", "line 3: .*UNSAT here, but SAT above"),
    ],
)
def test_bad_tables_name_the_line_and_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_tables(saved(text), cutoff=2000)


def test_the_cutoff_is_never_guessed(saved):
    with pytest.raises(InputError, match=r"--cutoff .*1200\.25"):
        read_tables(saved(CLEAN))


def test_labels_and_the_virtual_best_are_not_solvers(saved):
    with pytest.warns(SatzillaWarning, match="virtual best"):
        scenario = read_tables(saved("instance,family,result,fold,p,VBS\na,x,sat,10,1,1\nb,y,?,9,2,2\n"), cutoff=5)
    assert (scenario.solvers, scenario.families, scenario.answers) == (("p",), ("x", "y"), ("SAT", ""))
    assert scenario.folds.tolist() == [2, 1]


@pytest.mark.parametrize("text", ["id,n,m\nz,0,0\nb,2,NA\na,-1,5\n", "id,feature,value\nb,n,2\nb,m,?\na,m,5\na,n,-1\n"])
def test_features_are_joined_by_name(saved, text):
    scenario = read_tables(saved(CLEAN), saved(text, "features.csv"), 2000)
    assert scenario.feature_names == ("n", "m")
    np.testing.assert_equal(scenario.features, [[-1, 5], [2, np.nan]])
    assert scenario.step_costs.tolist() == [[0], [0]]


def test_instances_without_features(saved):
    with pytest.warns(SatzillaWarning, match="'a'"):
        scenario = read_tables(saved(CLEAN), saved("instance,n\nb,2\n", "features.csv"), 2000)
    np.testing.assert_equal(scenario.features, [[np.nan], [2]])
    with pytest.raises(InputError, match="no instance is named"):
        read_tables(saved(CLEAN), saved("instance,n\nb.cnf,2\n", "features.csv"), 2000)


def test_written_names_stay_text_and_read_back(tmp_path):
    names = ("=1+1", "'=x", "-v", "@a", 'say "hi", twice', "two\nlines", "a\rb", "007", "NA", "a;b", "#1", "é")
    values = np.random.default_rng(0).normal(size=(len(names), 2))
    values[3, 1] = np.nan
    write_csv(
        tmp_path / "f.csv", ["instance", "+n", "m"], [[name, *row] for name, row in zip(names, values, strict=True)]
    )
    table = read_features(tmp_path / "f.csv")
    assert (table.instances, table.names) == (names, ("+n", "m"))
    np.testing.assert_equal(table.values, values)
    assert csv_line(["=1+1", -2.0, None, 3]) == "'=1+1,-2,,3\n"


def test_names_from_another_system_are_joined(tmp_path):
    (tmp_path / "runs").write_text("instance,x\nd/caf\xe9 1,1\nd/b,2\n")
    (tmp_path / "features").write_text("instance,f\n./d/b,7\nd\\cafe\u0301\xa01,5\n")
    assert read_tables(tmp_path / "runs", tmp_path / "features", 9).features.tolist() == [[5], [7]]
