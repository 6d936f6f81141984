"""How many clauses a CDCL search learns in each window of decisions, and how long they are."""

import math

import numpy as np

from satzilla.features import cdcl
from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable
from satzilla.features.summaries import quantiles, stats
from satzilla.solvers.base import Answer, Outcome

WINDOW = 5000  # decisions
STEPS = 12_000_000
_MISSING = (math.nan,) * 18


def measure(formula: Reduced, seed: int) -> Measured:
    budget = affordable(formula, STEPS)
    search = cdcl.new_search(formula.clauses, formula.variables, budget)
    counts, sizes = list[float](), [0.0]
    before = search.counters.copy()
    while before[cdcl.STEPS] < budget:
        result = cdcl.advance(search, before[cdcl.DECISIONS] + WINDOW, budget)
        if result == cdcl.REFUTED:
            return Measured(_MISSING, Answer(Outcome.UNSAT))
        if result == cdcl.SATISFIED:
            return Measured(_MISSING, Answer(Outcome.SAT, search.is_true[::2]))
        decisions, learnt, literals = (search.counters - before)[[cdcl.DECISIONS, cdcl.LEARNT, cdcl.LEARNT_LITERALS]]
        if decisions == WINDOW or not counts:  # an unfinished window counts, scaled up, only if there is no other
            counts.append(learnt * WINDOW / decisions)
            sizes.append(literals / learnt if learnt else sizes[-1])
        before = search.counters.copy()
    series = np.array(counts), np.array(sizes[1:])
    return Measured([value for values in series for value in (*stats(values), *quantiles(values))])
