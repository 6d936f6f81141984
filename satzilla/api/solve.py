"""Solving one formula."""

import math
import os
import time
from collections.abc import Iterable, Mapping

from satzilla.portfolio import Portfolio
from satzilla.solvers.dimacs import FormulaLike, as_formula
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.running.launcher import call_in_launcher
from satzilla.solving.driver import solve_here
from satzilla.solving.solution import Request, Solution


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
    if (timeout is not None and not 0 < timeout <= math.inf) or jobs < 1 or seed < 0:
        raise InputError(f"expected timeout > 0, jobs >= 1 and seed >= 0, not {timeout}, {jobs} and {seed}")
    if not isinstance(formula, str | os.PathLike) or formula == "-":
        formula = as_formula(formula, ignore_header)
    request = Request(portfolio, solver, parameters, timeout, jobs, seed, proof, memory, solver_file)
    return call_in_launcher(_solve, formula, list(assumptions), ignore_header, request, started)


def _solve(formula: FormulaLike, assumed: list[int], ignore_header: bool, request: Request, started: float) -> Solution:
    return solve_here(lambda: as_formula(formula, ignore_header).assuming(assumed), request, started)
