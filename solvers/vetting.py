"""The test that a solver passes before its UNSAT answers are believed: formulas built around a known model."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import DOMAINS, built_in
from satzilla.solvers.executor import RunExecutor, as_finished
from satzilla.solvers.formula import Formula
from satzilla.solvers.running.runner import Limits, run_solver
from satzilla.solvers.store import RunStore

LIMITS = Limits(seconds=0.25)  # for each formula; running out of time is no failure
Clauses = list[list[int]]


def passes_vetting(solver: Solver, executor: RunExecutor, store: RunStore) -> bool:
    """Whether the solver is a built-in one, or calls none of the satisfiable formulas unsatisfiable."""
    key, domain = solver.key(), DOMAINS[solver.engine.domain]
    if solver.name in domain.solvers and key == built_in(solver.name).key():
        return True
    formulas = {formula.digest: formula for formula in domain.function("satisfiable")()}
    # A crash shows nothing, and its cause may have been mended.
    done = {d for d in formulas if (run := store.run(key, d, seed=0)) and run.outcome != Outcome.CRASH}
    runs = ((d, executor.submit(run_solver, solver, f, LIMITS)) for d, f in formulas.items() if d not in done)
    for digest, run in as_finished(runs, executor):
        store.add_run(key, digest, 0, run)
    return store.refuted_by(key).isdisjoint(formulas)


@functools.cache
def satisfiable_formulas() -> list[Formula]:
    """Tightly constrained, so that an unsound step is likely to cut off every model."""
    rng = np.random.default_rng(0)
    shapes = [
        *(_planted(rng, n, k, int(ratio * n)) for n, k, ratio in [(20, 3, 9), (120, 3, 5), (180, 3, 4.6), (40, 5, 24)]),
        *(_parities(rng, n) for n in (12, 30)),
        *(_assignment(rng, n) for n in (5, 7)),
        *(_circuit(rng, n) for n in (60, 400, 3000)),
    ]
    return [_around_random_model(rng, list(clauses)) for clauses in shapes]


# Each generator's clauses hold when every variable is true.


def _planted(rng: np.random.Generator, variables: int, length: int, clauses: int) -> Iterator[list[int]]:
    for _ in range(clauses):
        clause = (rng.choice(variables, length, replace=False) + 1) * rng.choice([-1, 1], length)
        if 0 < (clause > 0).sum() < length:  # dropping the all-true ones too hides the model
            yield clause.tolist()


def _parities(rng: np.random.Generator, variables: int) -> Iterator[list[int]]:
    for _ in range(variables + 2):
        scope = rng.choice(variables, 3, replace=False) + 1
        yield from ((scope * signs).tolist() for signs in itertools.product((1, -1), repeat=3) if np.prod(signs) > 0)


def _assignment(rng: np.random.Generator, size: int) -> Iterator[list[int]]:
    """As many pigeons as holes."""
    sits = np.arange(1, size * size + 1).reshape(size, size) * (2 * np.eye(size, dtype=int)[rng.permutation(size)] - 1)
    yield from sits.tolist()
    yield from ([-a, -b] for hole in sits.T.tolist() for a, b in itertools.combinations(hole, 2))


def _circuit(rng: np.random.Generator, gates: int) -> Iterator[list[int]]:
    """AND gates, of which the last tenth have their outputs fixed."""
    for gate in range(gates // 5, gates + 1):
        a, b = ((rng.choice(gate - 1, 2, replace=False) + 1) * rng.choice([-1, 1], 2, p=[0.3, 0.7])).tolist()
        output = gate if a > 0 and b > 0 else -gate
        yield from ([-output, a], [-output, b], [output, -a, -b])
        if gate > 0.9 * gates:
            yield [gate]


def _around_random_model(rng: np.random.Generator, clauses: Clauses) -> Formula:
    formula = Formula.from_clauses(clauses)
    signs = rng.choice(np.array([-1, 1], np.int32), formula.variables + 1)
    return Formula.from_arrays(formula.literals * signs[np.abs(formula.literals)], formula.offsets)
