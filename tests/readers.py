"""A small valid input for every reader of users' files, and ways to damage one."""

import gzip
import re
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satzilla.collection.answers import read_answers
from satzilla.hydra.scenarios.instance_lists import read_instance_list
from satzilla.hydra.scenarios.scenario_file import read_scenario
from satzilla.hydra.spaces.sources import read_space
from satzilla.portfolio import Portfolio
from satzilla.solvers.catalog import load_catalog
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solvers.external.output import Output
from satzilla.solvers.formula import Formula
from satzilla.solvers.instances import Instance, find_instances
from satzilla.tables.aslib import read_aslib
from satzilla.tables.csv_tables import read_tables

KEY = "@RELATION r\n@ATTRIBUTE instance_id STRING\n@ATTRIBUTE repetition NUMERIC\n"
FILES = {
    "a.cnf": "c note\np cnf 3 3\n1 -2 0\n2 3 0\n-1 0\n",
    "b c.cnf": "p cnf 1 1\n1 0\n",
    "wide.csv": "instance,alpha,beta,family,fold\na.cnf,1.5,timeout,x,1\nb c.cnf,20.25,2.75,y,2\n",
    "long.csv": "instance;solver;time;status;seed\na;x;1,5;sat;1\na;y;9;timeout;1\nb;x;2;unsat;1\nb;y;0,5;ok;1\n",
    "features.csv": "instance,size,ratio\na.cnf,1200,4.25\nb c.cnf,?,0.5\n",
    "answers.csv": "file,answer\na.cnf,SAT\nb c.cnf,UNSAT\n",
    "list.txt": "# formulas\na.cnf\nb c.cnf\n",
    "seeded.txt": '7 a.cnf SAT\n8 "b c.cnf"\n',
    "space.pcs": "k {a, b} [a] # kind\nn [1, 99] [5]il\nx real [0, 1] [0.5]\no ordinal {lo, hi} [lo]\n"
    "x | k == a && n > 3 || o > lo\nn | k in {a, b}\n{k=b, o=hi}\n",
    "formulas.pcs": "p integer [1, 9] [2]\nq real [0.1, 9] [3] log\nk categorical {a, b} [a]\n{ p > q && k == b }\n",
    "irace.txt": 'k "--k " c (a, "b")\nn "--n " i,log (1, 99)\nm "-m" i (1, "n * 2")\n'
    'x "--x=" r (0.5, 1) | k %in% c("a") & n > 3\n[forbidden]\nk == "b" & abs(n) > 50\n[global]\ndigits = 2\n',
    "scenario.txt": 'algo = sh "my wrapper.sh"\nparamfile = space.pcs\ninstance_file = seeded.txt\nrun_obj = runtime\n'
    "overall_obj = mean10\ncutoff_time = 5\ncutoff_length = max\nruncount_limit = 9 # runs\noutdir = out\n",
    "mine.pcs": "depth [1, 9] [2]i\n",
    "solvers.toml": '[solvers.mine]\ncommand = ["sh", "--seed={seed}", "{instance}"]\npcs = "mine.pcs"\n'
    'complete = false\nproof = ["{proof}"]\n[solvers.deep]\nbase = "mine"\nsettings = { depth = 3 }\n',
    "output.txt": "c note\ns SATISFIABLE\nv 1 -2\nv 3 0\n",
    "aslib/description.txt": "scenario_id: s\nperformance_measures: [runtime]\nmaximize: [false]\n"
    "performance_type: runtime\nalgorithm_cutoff_time: 10\ndefault_steps: [one]\n"
    "feature_steps:\n  one:\n    provides: [f]\n  two:\n    provides:\n    - g\n    requires: [one]\n",
    "aslib/algorithm_runs.arff": KEY + "@ATTRIBUTE algorithm STRING\n@ATTRIBUTE runtime NUMERIC\n"
    "@ATTRIBUTE runstatus {ok, timeout}\n@DATA\na,1,x,1.5,ok\na,1,y,10,timeout\n'b c',1,x,2,ok\n'b c',1,y,0.5,ok\n",
    "aslib/feature_values.arff": KEY + "@ATTRIBUTE f NUMERIC\n@ATTRIBUTE g INTEGER\n@DATA\na,1,0.5,?\n'b c',1,2,3\n",
    "aslib/cv.arff": KEY + "@ATTRIBUTE fold NUMERIC\n@DATA\na,1,1\n'b c',1,2\na,2,2\n",
    "aslib/satzilla.json": '{"version": 1, "stopped_at": true, "gave_up": true, "incomplete": ["y"], "resumes": true,'
    ' "solver_definitions": {"x": {"engine": "kissat", "settings": {}}}}\n',
}
PORTFOLIO = Path(__file__).with_name("fixtures") / "format-1.portfolio"
WORDS = (
    *"\0\r\n\t \"'\\,;:=|&{}[]()<>#%@!?*~$-+._/é\u2028\ufeff²٣\x1a",
    *("-1", "0", "1e999", "1e308", "1e-320", "nan", "inf", "9" * 30, "9" * 5000, "2147483648", "[]", "{}", "null"),
    *(
        "true",
        "~no-such-user/x",
        "\\u0000",
        "\\ud800",
        "2027-13-45",
        "!!set",
        "&a [*a]",
        "[" * 2000,
        "x" * 300,
        "@data",
    ),
)


class Reader(NamedTuple):
    file: str
    read: Callable[[Path], object]  # the result, in a form that can be compared
    pack: Callable[[bytes], bytes] = bytes  # applied after the damage


def write_samples(folder):
    (folder / "aslib").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (folder / "a.cnf.gz").write_bytes(gzip.compress(FILES["a.cnf"].encode(), mtime=0))
    (folder / "header.json").write_bytes(PORTFOLIO.read_bytes().split(b"\n")[1])
    shutil.copy(PORTFOLIO, folder / "p")


def _table(scenario):
    costs = scenario.with_solvers(scenario.solvers).costs().tolist()
    return scenario.instances, scenario.solvers, costs, scenario.feature_names, repr(scenario.features.tolist())


def _space(path):
    space = read_space(path)
    return [space.settings(point) for point in (space.default, *space.sample(3, np.random.default_rng(0)))]


def _scenario(path):
    scenario = read_scenario(path)
    return scenario.target, scenario.budget, scenario.scoring, scenario.instances


def _solvers(path):
    return {name: (solver.key(), solver.engine.complete) for name, solver in load_catalog(path).declared.items()}


def _answers(path):
    return read_answers(path, [Instance(str(path.with_name(name)), name) for name in ("a.cnf", "b c.cnf")])


def _output(path):
    output = Output()
    output.read(path.read_bytes().splitlines())
    return output.answer(10, Formula.from_clauses([[1], [-2], [3]])).outcome


def _portfolio(path):
    portfolio = Portfolio.load(path)
    for name, definition in portfolio.solver_definitions.items():
        load_catalog().restore(name, definition)
    return portfolio.policy.plan(np.ones(len(portfolio.policy.feature_names)), 10)


def _confined(content):
    """No path may lead out of the samples' folder."""
    return re.sub(rb"(?<![\w.])(?:[/\\]|\.\.|~(?!no-such-user))+", b"", content)


def _sealed(header):
    body = header + b"\n" + PORTFOLIO.read_bytes().split(b"\n", 2)[2]
    return b"satzilla-portfolio 1 %08x\n" % zlib.crc32(body) + body


READERS = [
    *(Reader(name, lambda path: list(read_dimacs(path).clauses())) for name in ("a.cnf", "a.cnf.gz")),
    *(Reader(name, lambda path: _table(read_tables(path, cutoff=100))) for name in ("wide.csv", "long.csv")),
    Reader("features.csv", lambda path: _table(read_tables(path.with_name("wide.csv"), path, 100))),
    Reader("answers.csv", _answers),
    Reader("list.txt", lambda path: [Path(file).name for file in find_instances(path)], _confined),
    Reader("seeded.txt", lambda path: read_instance_list(path, formulas=True).pairs, _confined),
    *(Reader(name, _space) for name in ("space.pcs", "formulas.pcs", "irace.txt")),
    Reader("scenario.txt", _scenario, _confined),
    Reader("solvers.toml", _solvers, _confined),
    Reader("output.txt", _output),
    *(Reader(name, lambda path: _table(read_aslib(path.parent))) for name in FILES if name.startswith("aslib/")),
    Reader("p", _portfolio),
    Reader("header.json", _portfolio, _sealed),
]


def damaged(content, rng):
    """With a few words replaced, added, dropped or moved, a line doubled, or the end cut off."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        words = re.findall(rb"[\w.]+|.", content, re.DOTALL) or [b""]
        at, word = rng.randrange(len(words)), rng.choice(WORDS).encode()
        match rng.randrange(9):
            case 0 | 1 | 2:
                words[at] = word
            case 3:
                words.insert(at, word)
            case 4:
                del words[at : at + rng.choice((1, 3, 9))]
            case 5 | 6:
                words[at] = rng.choice(words)
            case 7:
                words.insert(at, b"\n" + rng.choice(content.splitlines() or [b""]) + b"\n")
            case 8:
                words[at:] = [rng.randbytes(rng.randrange(3))]
        content = b"".join(words)
    return content
