"""Solving one formula."""

import math
import numbers
import os
import time
from collections.abc import Iterable, Mapping

from satzilla.portfolio import Portfolio
from satzilla.solvers.dimacs import FormulaLike, as_formula
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.running.launcher import call_in_launcher
from satzilla.solving.driver import check_proof_path, solve_here
from satzilla.solving.solution import Request, Solution

_OWN_STREAMS = ("/dev/stdin", "/dev/fd/", "/proc/self/")  # which would mean other files in the helper process


def solve(
    formula: FormulaLike,
    portfolio: Portfolio | StrPath | None = None,
    *,
    solver: str | None = None,
    parameters: Mapping[str, object] | None = None,
    assumptions: Iterable[int] = (),
    timeout: float | None = None,
    jobs: int = 1,
    seed: int = 0,
    proof: StrPath | None = None,
    memory: int | None = None,
    solver_file: StrPath | None = None,
    ignore_header: bool = False,
) -> Solution:
    """Solve a DIMACS file, a list of clauses or a PySAT `CNF`.

    It uses `portfolio` (by default the shipped one), or else the one `solver` with `parameters`. `assumptions` are
    literals that hold for this call, as unit clauses would. `timeout` is in wall seconds and `memory` in megabytes.
    `jobs` solvers run at once. On UNSAT, `proof` receives DRAT.

    The work is done in a helper process that is kept between calls, so only the first call pays for starting it.
    It is safe to call from several threads.
    """
    started = time.monotonic()
    check_limits(timeout, memory, jobs, seed)
    request = Request(portfolio, solver, parameters, timeout, int(jobs), int(seed), proof, memory, solver_file)
    file = os.fspath(formula) if isinstance(formula, str | os.PathLike) else None
    check_proof_path(request, file)
    if file is None or file == "-" or file.startswith(_OWN_STREAMS):
        formula = as_formula(formula, ignore_header)
    return call_in_launcher(_solve, formula, list(assumptions), ignore_header, request, started)


def check_limits(timeout: float | None, memory: int | None, jobs: int, seed: int) -> None:
    if timeout is not None and not 0 < timeout <= math.inf:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout}")
    if memory is not None and not memory > 0:
        raise InputError(f"memory must be a positive number of megabytes, not {memory}")
    for name, value, least in (("jobs", jobs, 1), ("seed", seed, 0)):
        if not isinstance(value, numbers.Integral) or not least <= int(value) < 2**31:
            raise InputError(f"{name} must be an integer from {least} to 2^31 - 1, not {value!r}")


def _solve(formula: FormulaLike, assumed: list[int], ignore_header: bool, request: Request, started: float) -> Solution:
    return solve_here(lambda: as_formula(formula, ignore_header).assuming(assumed), request, started)
