"""CaDiCaL, through the C++ methods that python-sat's extension module exports."""

import ctypes

from satzilla.solvers.base import Answer, Engine, Task
from satzilla.solvers.cdcl import library
from satzilla.solvers.cdcl.cadical_options import OPTIONS
from satzilla.solvers.cdcl.library import BOOL, HANDLE, INT, TEXT, function

METHOD = "_ZN10CaDiCaL3006Solver"  # the mangled `CaDiCaL300::Solver::`
_OBJECT_BYTES = 4096  # more than sizeof(Solver), which holds only a few pointers and flags


def new_solver(task: Task) -> int:
    solver = function("calloc", HANDLE, ctypes.c_size_t, ctypes.c_size_t)(1, _OBJECT_BYTES)
    function(METHOD + "C1Ev", None, HANDLE)(solver)
    for name, value in {**task.settings, "seed": task.seed % library.MAX_SEED, "binary": 0}.items():
        if not function(METHOD + "3setEPKci", BOOL, HANDLE, TEXT, INT)(solver, name.encode(), value):
            raise ValueError(f"this CaDiCaL has no option {name}")
    return solver


def search(task: Task) -> Answer:
    solver = new_solver(task)
    if task.proof:
        path = task.proof.encode(errors="surrogateescape")
        if not function(METHOD + "11trace_proofEPKc", BOOL, HANDLE, TEXT)(solver, path):
            raise OSError("the proof could not be written")
    function(METHOD + "6resizeEi", None, HANDLE, INT)(solver, task.formula.variables)
    library.load(METHOD + "3addEi", solver, task.formula)
    status = function(METHOD + "5solveEv", INT, HANDLE)(solver)
    if task.proof:
        function(METHOD + "17close_proof_traceEb", None, HANDLE, BOOL)(solver, False)
        if status == 20 and not _has_empty_clause(task.proof):
            raise OSError("the proof was cut short: is the disk full?")
    return library.answer(status, METHOD + "3valEib", solver, task.formula)


def _has_empty_clause(proof: str) -> bool:
    """CaDiCaL ignores a failed write."""
    import mmap

    with open(proof, "rb") as file:  # noqa: PTH123
        start = file.read(2)
        if start in (b"", b"0\n"):
            return bool(start)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            return text.rfind(b"\n0\n") >= 0


ENGINE = Engine(
    "cadical",
    "CaDiCaL 3.0, CDCL with inprocessing",
    search,
    identity=lambda: f"cadical, {library.version()}",
    complete=True,
    parameters=OPTIONS,
    prepare=library.loading(METHOD + "3addEi"),
    proves=True,
)
