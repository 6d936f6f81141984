"""Captain Jack (Tompkins, Balint and Hoos, 2011): each step draws the properties by which it judges variables."""

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.native.rng import random_unit
from satzilla.solvers.satenstein.history import FLIPPED_AT, FLIPS, PASSED, Memory, latest_flip
from satzilla.solvers.satenstein.parameters import JACK_DIVERSE, JACK_GREEDY, JACK_LENGTHS, JACK_STEPS
from satzilla.solvers.satenstein.problem import Problem, variable_of
from satzilla.solvers.satenstein.probsat import roulette
from satzilla.solvers.satenstein.rules import Rules
from satzilla.solvers.satenstein.scores import Scores
from satzilla.solvers.satenstein.sparrow import age_term, score_term

# Positions in JACK_STEPS, JACK_GREEDY and JACK_DIVERSE.
_GREEDY_STEP, _DIVERSE_STEP = range(2)
_SCORE, _MAKE, _BREAK, _RELATIVE, _RATIO, _SPARROW_SCORE = range(6)
_FLAT, _RANDOM, _AGE, _SPARROW_AGE, _NOT_NEWEST, _FLIPS, _PASSED = range(7)
# Where the parts of `Rules.jack` start, after the weights of the steps.
_STEP_KINDS = len(JACK_STEPS)
_MAXIMA = len(JACK_LENGTHS) * _STEP_KINDS
_GREEDY = 2 * _MAXIMA
_DIVERSE = _GREEDY + len(JACK_GREEDY)
_END = _DIVERSE + len(JACK_DIVERSE)


@inlined
def captain_jack_pick(
    clause: np.ndarray, problem: Problem, state: Scores, memory: Memory, rules: Rules, step: int
) -> int:
    size, merits = len(clause), memory.sums
    row = _STEP_KINDS * ((size > 2) + (size > 3) + (size > 9))
    kind = _draw(rules.jack, row, row + _STEP_KINDS, memory.rng)
    greedy = _draw(rules.jack, _GREEDY, _DIVERSE, memory.rng)
    diverse = _FLAT if kind == _GREEDY_STEP else _draw(rules.jack, _DIVERSE, _END, memory.rng)
    lowest = 0.0
    for index in range(size):
        merits[index] = 1.0 if kind == _DIVERSE_STEP else _greed(greedy, clause[index], problem, state, rules.chances)
        lowest = min(lowest, merits[index])
    latest = latest_flip(clause, memory) if diverse == _NOT_NEWEST else 0
    total, best, chosen = 0.0, -1.0, 0
    for index in range(size):
        variable = variable_of(clause[index])
        merit = (merits[index] - lowest) * _diversity(diverse, variable, memory, rules, step, latest)
        merit += 1e-15 * random_unit(memory.rng)  # breaks ties, and makes a draw among zeros a fair one
        if merit > best:
            best, chosen = merit, variable
        total += merit
        merits[index] = total
        memory.history[variable, PASSED] += 1
    if random_unit(memory.rng) < rules.jack[_MAXIMA + row + kind]:
        return chosen
    return variable_of(clause[roulette(merits, size, random_unit(memory.rng))])


@inlined
def _draw(weights: np.ndarray, start: int, end: int, rng: np.ndarray) -> int:
    """An offset from `start`, in proportion to the weights up to `end`. If all are 0, the last."""
    total = 0.0
    for index in range(start, end):
        total += weights[index]
    left, offset = total * random_unit(rng), 0
    for index in range(start, end - 1):
        left -= weights[index]
        offset += left >= 0
    return offset


@inlined
def _greed(kind: int, literal: int, problem: Problem, state: Scores, chances: np.ndarray) -> float:
    score, broken = state.scores[variable_of(literal)], state.breaks[variable_of(literal)]
    if kind == _SPARROW_SCORE:
        return score_term(score, chances)
    if kind == _RELATIVE:
        starts, opposite = problem.occurrence_starts, literal ^ 1
        opposed = max(np.int64(starts[opposite + 1] - starts[opposite]), 1)
        return (score + broken) / (starts[literal + 1] - starts[literal]) - broken / opposed
    if kind == _RATIO:
        return (score + broken) / (score + 2 * broken)
    return score if kind == _SCORE else score + broken if kind == _MAKE else -broken


@inlined
def _diversity(kind: int, variable: int, memory: Memory, rules: Rules, step: int, latest: int) -> float:
    flipped_at = memory.history[variable, FLIPPED_AT]
    if kind == _SPARROW_AGE:
        return age_term(step - flipped_at, rules.sparrow_c2, rules.sparrow_c3)
    if kind == _RANDOM:
        return random_unit(memory.rng)
    if kind == _AGE:
        return step - flipped_at
    if kind == _NOT_NEWEST:
        return flipped_at != latest
    if kind == _FLIPS:
        return 1 / (1 + memory.history[variable, FLIPS])
    return 1 + memory.history[variable, PASSED] if kind == _PASSED else 1
