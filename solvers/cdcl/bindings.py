"""The solvers that are used as their Python bindings offer them."""

import array
import functools
import importlib

import numpy as np

from satzilla.solvers.base import Answer, Engine, Outcome, Task
from satzilla.solvers.cdcl import library


def _search_pysat(name: str, task: Task) -> Answer:
    from pysat.solvers import Solver

    solver = Solver(name, bootstrap_with=task.formula.clauses())
    if solver.solve():
        return Answer(Outcome.SAT, task.formula.model_from_literals(solver.get_model()))
    return Answer(Outcome.UNSAT)


def _pysat_engine(name: str, pysat_name: str, description: str) -> Engine:
    return Engine(
        name,
        description,
        functools.partial(_search_pysat, pysat_name),
        identity=lambda: f"{pysat_name}, {library.version()}",
        complete=True,
        prepare=lambda: importlib.import_module("pysat.solvers"),
    )


def _search_cryptominisat(task: Task) -> Answer:
    import pycryptosat

    formula, solver = task.formula, pycryptosat.Solver()
    solver.add_clauses(array.array("i", np.insert(formula.literals, formula.offsets[1:], 0).tobytes()))
    satisfiable, values = solver.solve()
    if satisfiable:
        return Answer(Outcome.SAT, formula.model_from_literals(v for v, true in enumerate(values) if true))
    return Answer(Outcome.UNKNOWN if satisfiable is None else Outcome.UNSAT)


LINGELING = _pysat_engine("lingeling", "lingeling", "Lingeling, CDCL with cardinality and parity reasoning")
GLUCOSE = _pysat_engine("glucose", "glucose42", "Glucose 4.2.1, CDCL with glue-driven restarts")
MAPLECHRONO = _pysat_engine("maplechrono", "maplechrono", "MapleLCMDistChronoBT, CDCL with learning-rate branching")
MINISAT = _pysat_engine("minisat", "minisat22", "MiniSat 2.2, plain CDCL")
CRYPTOMINISAT = Engine(
    "cryptominisat",
    "CryptoMiniSat 5, CDCL with Gaussian elimination",
    _search_cryptominisat,
    identity=lambda: f"pycryptosat {importlib.import_module('pycryptosat').__version__}",
    complete=True,
    prepare=lambda: importlib.import_module("pycryptosat"),
)
