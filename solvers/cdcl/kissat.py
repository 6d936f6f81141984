"""Kissat, through the C interface that python-sat's extension module exports."""

import ctypes

from satzilla.solvers.base import Answer, Engine, Task
from satzilla.solvers.cdcl import library
from satzilla.solvers.cdcl.kissat_options import OPTIONS
from satzilla.solvers.cdcl.library import BOOL, HANDLE, INT, TEXT, function
from satzilla.solvers.formula import Formula


class _File(ctypes.Structure):
    """Kissat's `struct file`."""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("close", BOOL),
        ("reading", BOOL),
        ("compressed", BOOL),
        ("path", TEXT),
        ("bytes", ctypes.c_uint64),
    )


def new_solver(task: Task) -> int:
    solver = function("kissat_init", HANDLE)()
    for name, value in {**task.settings, "seed": task.seed % library.MAX_SEED, "quiet": 1}.items():
        function("kissat_set_option", INT, HANDLE, TEXT, INT)(solver, name.encode(), value)
    return solver


def load(solver: int, formula: Formula) -> None:
    function("kissat_reserve", None, HANDLE, INT)(solver, formula.variables)
    library.load("kissat_add", solver, formula)


def search(task: Task) -> Answer:
    solver = new_solver(task)
    if task.proof:
        path = task.proof.encode(errors="surrogateescape")
        proof = _File(function("fopen", ctypes.c_void_p, TEXT, TEXT)(path, b"w"), path=path)
        function("kissat_init_proof", None, HANDLE, ctypes.c_void_p, BOOL)(solver, ctypes.addressof(proof), False)
    load(solver, task.formula)
    status = function("kissat_solve", INT, HANDLE)(solver)
    if task.proof:
        function("kissat_release_proof", None, HANDLE)(solver)
        if function("fclose", INT, ctypes.c_void_p)(proof.stream):
            raise OSError("the proof could not be written")
    return library.answer(status, "kissat_value", solver, task.formula)


ENGINE = Engine(
    "kissat",
    "Kissat 4.0.4, CDCL with inprocessing",
    search,
    identity=lambda: f"kissat, {library.version()}",
    complete=True,
    parameters=OPTIONS,
    prepare=library.loading("kissat_add"),
    proves=True,
)
