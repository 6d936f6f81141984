"""Short runs of SAPS or GSAT, whose progress describes a formula."""

from typing import Literal, NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows
from satzilla.solvers.native.rng import seeded
from satzilla.solvers.satenstein.climb import Limits, climb
from satzilla.solvers.satenstein.history import Memory
from satzilla.solvers.satenstein.parameters import PARAMETERS
from satzilla.solvers.satenstein.problem import Problem, start_odds
from satzilla.solvers.satenstein.rules import rules_for
from satzilla.solvers.satenstein.scores import FALSE_COUNT, WORK, Scores


class Runs(NamedTuple):
    """An entry for each run. A cost is a number of false clauses, and step 1 is the random assignment."""

    start_cost: np.ndarray
    best_cost: np.ndarray
    best_step: np.ndarray  # the first to reach the best cost
    minimum_cost: np.ndarray  # of the first local minimum; 0 if the run reached none
    minimum_step: np.ndarray  # likewise
    model: np.ndarray | None  # if the last run found one


def probe(
    clauses: Rows,
    variables: int,
    algorithm: Literal["saps", "gsat"],
    *,
    stall: int,
    work: int,
    runs: int = 10_000,
    steps: int = 100_000,
    seed: int = 0,
) -> Runs:
    """Up to `runs` runs on normalised clauses (at least one, and none empty), stopping at the first model.

    A run ends at step `steps`, or once it is more than `stall` steps past its best cost. All runs together visit about
    `work` list entries, at a few nanoseconds each. The run that this cuts short counts only if it is the first.
    """
    problem = Problem.of(clauses, variables)
    settings = {parameter.name: parameter.default for parameter in PARAMETERS} | {"step": algorithm, "ties": "random"}
    if algorithm == "gsat":
        settings["walk_probability"] = 0.0
    state, memory = Scores.blank(problem), Memory.blank(variables, problem.longest_clause, seeded(seed))
    rules, log = rules_for(settings, problem), np.zeros((runs, 5), np.int64)
    count = climb(problem, state, memory, rules, start_odds(problem, "random"), Limits(steps, stall, work), log)
    solved = state.counters[FALSE_COUNT] == 0
    if count > 1 and not solved and state.counters[WORK] >= work:
        count -= 1
    return Runs._make([*log[:count].T, state.values if solved else None])
