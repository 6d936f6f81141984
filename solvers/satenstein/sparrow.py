"""Sparrow (Balint and Fröhlich, 2010): draw a variable of the clause by its score and its age."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_unit
from satzilla.solvers.satenstein.history import FLIPPED_AT, Memory
from satzilla.solvers.satenstein.problem import variable_of
from satzilla.solvers.satenstein.probsat import roulette
from satzilla.solvers.satenstein.rules import LOWEST_SCORE, Rules


@inlined
def sparrow_pick(clause: np.ndarray, scores: np.ndarray, memory: Memory, rules: Rules, step: int) -> int:
    total = 0.0
    for index in range(len(clause)):
        variable = variable_of(clause[index])
        age = step - memory.history[variable, FLIPPED_AT]
        total += score_term(scores[variable], rules.chances) * age_term(age, rules.sparrow_c2, rules.sparrow_c3)
        memory.sums[index] = total
    return variable_of(clause[roulette(memory.sums, len(clause), random_unit(memory.rng))])


@inlined
def score_term(score: int, chances: np.ndarray) -> float:
    return chances[np.uint64(-min(max(score, LOWEST_SCORE), 0))]


@inlined
def age_term(age: int, c2: int, c3: float) -> float:
    ratio, power = age / c3, 1.0
    while c2:
        power *= ratio if c2 & 1 else 1.0
        ratio *= ratio
        c2 >>= 1
    return 1 + power
