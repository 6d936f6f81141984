"""The formula's size, before and after unit propagation."""

import math

from satzilla.features.reduction import Measured, Reduced
from satzilla.solvers.base import Answer, Outcome


def measure(formula: Reduced, seed: int) -> Measured:
    declared = max(formula.original.declared_variables, formula.original.variables)
    written = formula.original.clause_count
    variables, clauses = formula.variables, len(formula.lengths)
    sizes = [declared, written, variables, clauses]
    if not clauses:
        return Measured([*sizes, math.nan, math.nan], Answer(Outcome.SAT if formula.simplified else Outcome.UNSAT))
    return Measured([*sizes, (declared - variables) / variables, (written - clauses) / clauses])
