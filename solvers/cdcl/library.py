"""Direct calls into python-sat's extension module, whose own binding takes a Python list for each clause."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import kernel

HANDLE, INT, TEXT, BOOL = ctypes.c_int64, ctypes.c_int, ctypes.c_char_p, ctypes.c_bool
MAX_SEED = 2 * 10**9


@functools.cache
def function(symbol: str, result: Any, *arguments: Any) -> Any:
    import pysolvers

    return ctypes.CFUNCTYPE(result, *arguments)((symbol, ctypes.CDLL(pysolvers.__file__)))


def version() -> str:
    import pysat

    return f"python-sat {pysat.__version__}"


@kernel
def _add_clauses(add: Any, solver: int, literals: np.ndarray, offsets: np.ndarray) -> None:
    for clause in range(len(offsets) - 1):
        for at in range(offsets[clause], offsets[clause + 1]):
            add(solver, literals[at])
        add(solver, 0)


@kernel
def _read_model(value: Any, solver: int, model: np.ndarray) -> None:
    for variable in range(1, len(model)):
        model[variable] = value(solver, variable, True) > 0


def load(add_symbol: str, solver: int, formula: Formula) -> None:
    add = function(add_symbol, None, HANDLE, INT)
    _add_clauses.for_steps(2 * len(formula.literals))(add, solver, formula.literals, formula.offsets)


def answer(status: int, value_symbol: str, solver: int, formula: Formula) -> Answer:
    """From the SAT competition's status code."""
    if status != 10:
        return Answer(Outcome.UNSAT if status == 20 else Outcome.UNKNOWN)
    model = np.zeros(formula.variables + 1, bool)
    # Only CaDiCaL's `val` has the third argument. The C calling conventions let the others ignore it.
    _read_model.for_steps(2 * len(model))(function(value_symbol, INT, HANDLE, INT, BOOL), solver, model)
    return Answer(Outcome.SAT, model)


def loading(symbol: str) -> Callable[[], None]:
    """An engine's `prepare`."""

    def prepare() -> None:
        nothing = Formula.from_clauses([])
        load(symbol, 0, nothing)
        answer(10, symbol, 0, nothing)

    return prepare
