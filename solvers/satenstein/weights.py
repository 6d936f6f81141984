"""Clause weights that rise and fall by 1, as in PAWS, gNovelty+ and Sparrow."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_unit
from satzilla.solvers.satenstein.parameters import GNOVELTY_WEIGHTS, PAWS, PAWS_WEIGHTS, SPARROW_WEIGHTS
from satzilla.solvers.satenstein.problem import Problem, variable_of
from satzilla.solvers.satenstein.rules import Rules
from satzilla.solvers.satenstein.scores import (
    FALSE_COUNT,
    HEAVY_COUNT,
    RISES,
    TWO_TRUE,
    VARIABLE_BITS,
    Scores,
    nominate,
)


@inlined
def add_weight(problem: Problem, state: Scores, clause: int, change: int, threshold: int, barred: int) -> None:
    """Change a clause's weight, and nominate the variables other than `barred` whose score is then high enough."""
    state.weights[clause] += change
    word = state.words[clause]
    if not word:
        for index in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
            _add_score(state, variable_of(problem.literals[index]), change, threshold, barred)
    elif word < TWO_TRUE:
        state.breaks[word & VARIABLE_BITS] += change
        _add_score(state, word & VARIABLE_BITS, -change, threshold, barred)


@inlined
def _add_score(state: Scores, variable: int, change: int, threshold: int, barred: int) -> None:
    state.scores[variable] += change
    if state.scores[variable] > threshold and variable != barred:
        nominate(state, variable)


@inlined
def reweigh(problem: Problem, state: Scores, rules: Rules, rng: np.ndarray, barred: int) -> None:
    """At a local minimum: false clauses gain weight, and now and then heavy clauses lose some."""
    scheme = PAWS_WEIGHTS if rules.step == PAWS else rules.weighting
    if scheme == PAWS_WEIGHTS:
        falls = state.counters[RISES] >= rules.paws_period
        state.counters[RISES] = 0 if falls else state.counters[RISES] + 1
    else:
        falls = random_unit(rng) < rules.smoothing_probability
    if scheme == GNOVELTY_WEIGHTS and rules.smoothing_probability == 1:
        return  # every rise would be taken back at once
    if not (falls and scheme == SPARROW_WEIGHTS):
        for place in range(state.counters[FALSE_COUNT]):
            clause = state.false[place]
            state.heavy[np.uint64(state.counters[HEAVY_COUNT])] = clause
            state.counters[HEAVY_COUNT] += state.weights[clause] == 1
            add_weight(problem, state, clause, 1, 0, barred)
    if falls:
        kept = np.uint64(0)
        for place in range(state.counters[HEAVY_COUNT]):
            clause = state.heavy[place]
            if scheme != SPARROW_WEIGHTS or state.words[clause]:
                add_weight(problem, state, clause, -1, 0, barred)
            state.heavy[kept] = clause
            kept += np.uint64(state.weights[clause] > 1)
        state.counters[HEAVY_COUNT] = kept
