"""PAWS's sideways step (Thornton, Pham, Bain and Ferreira, 2004)."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_below
from satzilla.solvers.satenstein.problem import Problem, variable_of
from satzilla.solvers.satenstein.scores import FALSE_COUNT, Scores


@inlined
def flat_pick(problem: Problem, state: Scores, rng: np.ndarray) -> int:
    """A variable of score 0, drawn in proportion to the false clauses that hold it, or 0 if there is none."""
    chosen = seen = 0
    for place in range(state.counters[FALSE_COUNT]):
        clause = state.false[place]
        for index in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
            variable = variable_of(problem.literals[index])
            if state.scores[variable] == 0:
                seen += 1
                if random_below(rng, seen) == 0:
                    chosen = variable
    return chosen
