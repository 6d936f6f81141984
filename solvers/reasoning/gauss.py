"""The `gauss` engine: recover XOR constraints and solve them as a linear system."""

import numpy as np

from satzilla.solvers.base import Answer, Engine, Outcome, Task
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import fingerprint
from satzilla.solvers.propagation import TRUE, propagated, remaining_clauses
from satzilla.solvers.reasoning.decoding import decode, prepare_decoding
from satzilla.solvers.reasoning.elimination import Echelon, eliminate, empty_echelon, substitute
from satzilla.solvers.reasoning.xors import Xors, recover_xors, with_exactly_ones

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
    limits = PURE_LIMITS if (equation_of >= 0).all() else MIXED_LIMITS
    if (echelon := _echelon(xors, *limits)) is None:
        return Answer(Outcome.UNKNOWN, detail="too many XOR constraints")
    if echelon.contradictory:
        return Answer(Outcome.UNSAT)
    model = state.values[::2] == TRUE
    substitute(echelon, model)
    if formula.is_satisfied_by(model) or (len(xors.parities) and decode(clauses, xors, equation_of, model, task.seed)):
        return Answer(Outcome.SAT, np.where(state.values[::2], state.values[::2] == TRUE, model))
    extended = with_exactly_ones(xors, clauses, formula.variables)
    if (
        len(extended.parities) > len(xors.parities)
        and (echelon := _echelon(extended, *limits))
        and echelon.contradictory
    ):
        return Answer(Outcome.UNSAT)
    return Answer(Outcome.UNKNOWN, detail="XOR constraints do not decide the formula")


def _echelon(xors: Xors, max_bits: int, budget: int) -> Echelon | None:
    counts = np.bincount(xors.variables.items)
    variables = np.flatnonzero(counts)
    if len(xors.parities) * len(variables) > max_bits:
        return None
    echelon = empty_echelon(xors, variables[np.argsort(counts[variables], kind="stable")])  # the least fill-in first
    return echelon if eliminate(xors, echelon, budget) else None


def prepare() -> None:
    search(Task(Formula.from_clauses([[1, 2]]), {}))
    prepare_decoding()


ENGINE = Engine(
    name="gauss",
    description="Gaussian elimination on XOR constraints; gives up at once on other formulas",
    search=search,
    identity=lambda: fingerprint(search),
    complete=False,
    prepare=prepare,
)
