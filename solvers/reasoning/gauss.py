"""The `gauss` engine: recover XOR constraints and solve them as a linear system."""

import numpy as np

from satzilla.solvers.base import Answer, Engine, Outcome, Task
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import fingerprint
from satzilla.solvers.propagation import TRUE, propagated, remaining_clauses
from satzilla.solvers.reasoning.decoding import decode, prepare_decoding
from satzilla.solvers.reasoning.elimination import eliminate, empty_echelon, substitute
from satzilla.solvers.reasoning.xors import recover_xors

MAX_LITERALS = 2_000_000
# The limits on the matrix's bits and on word operations. A formula of XORs alone is sure of an answer, so it gets more.
PURE_LIMITS = (2**32, 2**36)
MIXED_LIMITS = (2**26, 2**24)


def search(task: Task) -> Answer:
    formula = task.formula
    if len(formula.literals) > MAX_LITERALS:
        return Answer(Outcome.UNKNOWN, detail="too large")
    if (state := propagated(formula)) is None:
        return Answer(Outcome.UNSAT)
    clauses = remaining_clauses(state)
    xors, equation_of = recover_xors(clauses)
    is_pure = (equation_of >= 0).all()
    if not is_pure and not len(xors.parities):
        return Answer(Outcome.UNKNOWN, detail="no XOR constraints")
    counts = np.bincount(xors.variables.items)
    variables = np.flatnonzero(counts)
    variables = variables[np.argsort(counts[variables], kind="stable")]  # the rarest first, for the least fill-in
    max_bits, budget = PURE_LIMITS if is_pure else MIXED_LIMITS
    if len(xors.parities) * len(variables) > max_bits or not eliminate(
        xors, echelon := empty_echelon(xors, variables), budget
    ):
        return Answer(Outcome.UNKNOWN, detail="too many XOR constraints")
    if echelon.contradictory:
        return Answer(Outcome.UNSAT)
    model = np.zeros(formula.variables + 1, bool)
    substitute(echelon, model)
    forced = state.values[::2] == TRUE
    if formula.is_satisfied_by(model | forced) or decode(clauses, xors, equation_of, model, task.seed):
        return Answer(Outcome.SAT, np.where(state.values[::2], forced, model))
    return Answer(Outcome.UNKNOWN, detail="the XOR constraints do not decide the formula")


def prepare() -> None:
    search(Task(Formula.from_clauses([[1, 2], [-1, -2]]), {}))
    prepare_decoding()


ENGINE = Engine(
    name="gauss",
    description="Gaussian elimination on XOR constraints; gives up at once on other formulas",
    search=search,
    identity=lambda: fingerprint(search),
    complete=False,
    prepare=prepare,
)
