"""Find a model where a dense linear system is all that makes a formula hard, as in parity learning.

Without that system the *relaxed* formula is easy. If its models agree on most of the variables that it shares with the
system, then a model of both is a solution of the system close to their consensus. That is a decoding problem, which
Prange's method solves: let the consensus decide a random basis of the system, and hope that it is right on all of it.
"""

import itertools
import random
from typing import Any

import numpy as np

from satzilla.solvers.clauses import Rows, rows_of_sizes
from satzilla.solvers.native import kernel
from satzilla.solvers.native.rng import random_below, seeded
from satzilla.solvers.reasoning.elimination import Echelon, eliminate, empty_echelon, substitute
from satzilla.solvers.reasoning.xors import Xors

MAX_CLAUSES = 20_000  # in the relaxed formula
MAX_SHARED = 128  # variables
MIN_CHECKS = 12  # with fewer equations on the shared variables, clause learning does well enough
SAMPLES = 25  # models of the relaxed formula; odd, for a majority
CONFLICTS = 20_000  # for all calls of the CDCL solver together
WORD_OPERATIONS = 2**24  # for one elimination
CANDIDATES = 50  # solutions of the system to try in the relaxed formula
BASES = 30_000  # to try for one candidate


def decode(clauses: Rows, xors: Xors, equation_of: np.ndarray, model: np.ndarray, seed: int) -> bool:
    """Try to make `model` satisfy the clauses, whose `xors` must have a solution."""
    visible = _visible_variables(clauses.select(equation_of < 0), xors, len(model))
    is_dropped = ~np.logical_and.reduceat(visible[xors.variables.items], xors.variables.starts[:-1])
    system = xors.select(is_dropped)
    variables = np.flatnonzero(np.bincount(system.variables.items))
    hidden, shared = variables[~visible[variables]], variables[visible[variables]]
    is_relaxed = ~np.append(is_dropped, False)[equation_of]
    if not MIN_CHECKS <= len(shared) <= MAX_SHARED or is_relaxed.sum() > MAX_CLAUSES:
        return False
    echelon = empty_echelon(system, np.concatenate([hidden, shared]))
    if not eliminate(system, echelon, WORD_OPERATIONS):
        return False
    checks = echelon.projection(len(hidden))
    if len(checks.parities) < MIN_CHECKS:
        return False

    from pysat.solvers import Glucose4

    relaxed = clauses.select(is_relaxed)
    literals = np.where(relaxed.items & 1, -(relaxed.items >> 1), relaxed.items >> 1).tolist()
    with Glucose4(literals[start:end] for start, end in itertools.pairwise(relaxed.starts.tolist())) as solver:
        if not _search(solver, checks, shared, model, seed):
            return False
    substitute(echelon, model)
    return True


def prepare_decoding() -> None:
    checks, model = Xors(rows_of_sizes(np.array([1]), np.array([1])), np.array([True])), np.zeros(2, bool)
    _find_close_solution(checks, empty_echelon(checks, np.array([1])), model.copy(), 1, model, seeded(0))


def _visible_variables(others: Rows, xors: Xors, size: int) -> np.ndarray:
    """The variables of the clauses that are no part of an XOR, and those that they fix through a few XORs in turn."""
    visible = np.zeros(size, bool)
    visible[others.items >> 1] = True
    members = xors.variables
    for _ in range(16):
        unknowns = np.add.reduceat(~visible[members.items], members.starts[:-1], dtype=int)
        if not (unknowns == 1).any():
            break
        visible[members.select(unknowns == 1).items] = True
    return visible


def _search(solver: Any, checks: Xors, shared: np.ndarray, model: np.ndarray, seed: int) -> bool:
    """Make `model` satisfy both the solver's clauses and the checks."""
    if not _solve(solver, [], model):
        return False
    rng = seeded(seed)
    wishes = random.Random(seed)
    samples: list[np.ndarray] = []
    for _ in range(SAMPLES):
        _wander(solver, shared.tolist(), model, wishes)
        samples.append(model[shared])
        if len(samples) == 5 and np.var(samples, axis=0, ddof=1).mean() > 0.22:  # fair coins have 0.25
            return False
    consensus = np.zeros_like(model)
    consensus[shared] = np.mean(samples, axis=0) > 0.5
    radius = (samples != consensus[shared]).sum(axis=1).max()
    echelon = empty_echelon(checks, shared)
    for _ in range(CANDIDATES):
        if not _find_close_solution(checks, echelon, consensus, radius, model, rng):
            break
        if _solve(solver, np.where(model[shared], shared, -shared).tolist(), model):
            return True
    return False


def _wander(solver: Any, variables: list[int], model: np.ndarray, rng: random.Random) -> None:
    """Go from one model to a random other: each variable in turn takes a random value if it still can."""
    kept: list[int] = []
    for variable in rng.sample(variables, len(variables)):
        if rng.random() < 0.5:
            _solve(solver, [*kept, -variable if model[variable] else variable], model)
        kept.append(variable if model[variable] else -variable)


def _solve(solver: Any, assumptions: list[int], model: np.ndarray) -> bool:
    conflicts_left = CONFLICTS - solver.accum_stats()["conflicts"]
    solver.conf_budget(conflicts_left)
    if conflicts_left <= 0 or not solver.solve_limited(assumptions):
        return False
    literals = np.array(solver.get_model())
    model[np.abs(literals)] = literals > 0
    return True


@kernel
def _find_close_solution(
    checks: Xors, echelon: Echelon, consensus: np.ndarray, radius: int, model: np.ndarray, rng: np.ndarray
) -> bool:
    """Make `model` a solution of the checks that differs from the consensus on at most `radius` of their variables."""
    order = echelon.variables
    for _ in range(BASES):
        for column in range(len(order)):
            other = random_below(rng, column + 1)
            order[column], order[other] = order[other], order[column]
            model[order[other]] = consensus[order[other]]
        eliminate(checks, echelon, np.int64(WORD_OPERATIONS))
        substitute(echelon, model)
        distance = 0
        for variable in order:
            distance += model[variable] != consensus[variable]
        if distance <= radius:
            return True
    return False
