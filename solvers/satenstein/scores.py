"""The state of the general search: false clauses, weighted scores and improving variables, kept up flip by flip.

A variable's *make* is the weight of the clauses that flipping it satisfies, its *break* the weight of those that it
falsifies, and its *score* is make less break.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined
from satzilla.solvers.satenstein.problem import Problem, occurrence_range, variable_of

# The entries of `Scores.counters`: the lengths of three lists, weight rises since the last fall, and entries visited.
FALSE_COUNT, CANDIDATE_COUNT, HEAVY_COUNT, RISES, WORK = range(5)
# A clause's word is the sum of ONE_TRUE + v over its true variables v. So below TWO_TRUE it names the only one.
ONE_TRUE, TWO_TRUE, VARIABLE_BITS = 2**32, 2**33, 2**32 - 1


class Scores(NamedTuple):
    values: np.ndarray  # bool, by variable
    scores: np.ndarray  # int64, by variable
    breaks: np.ndarray  # int64, by variable
    is_candidate: np.ndarray  # bool, by variable
    candidates: np.ndarray  # uint32: variables whose score rose above the threshold, though it may have fallen since
    words: np.ndarray  # int64, by clause
    weights: np.ndarray  # int64, by clause
    false: np.ndarray  # uint32: the false clauses
    places: np.ndarray  # uint32, by false clause: its index in `false`
    heavy: np.ndarray  # uint32: the clauses of weight above 1, except under SAPS and DDFW
    touched: np.ndarray  # uint32, scratch
    counters: np.ndarray  # int64

    @classmethod
    def blank(cls, problem: Problem) -> "Scores":
        by_variable = (np.zeros(problem.variables + 1, kind) for kind in (bool, np.int64, np.int64, bool, np.uint32))
        by_clause = (np.zeros(problem.clause_count + 1, kind) for kind in 2 * [np.int64] + 4 * [np.uint32])
        return cls._make([*by_variable, *by_clause, np.zeros(5, np.int64)])


@inlined
def recount(problem: Problem, state: Scores, weight: int, threshold: int) -> None:
    """Derive everything from `state.values`, with every clause at the same weight."""
    for counter in range(WORK):
        state.counters[counter] = 0
    state.counters[WORK] += len(problem.literals)
    for variable in range(len(state.values)):
        state.scores[variable] = state.breaks[variable] = 0
        state.is_candidate[variable] = False
    for clause in range(len(problem.clause_starts) - 1):
        word = 0
        for index in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
            literal = problem.literals[index]
            word += (state.values[variable_of(literal)] != literal & 1) * (ONE_TRUE + variable_of(literal))
        state.words[clause], state.weights[clause] = word, weight
        if not word:
            _list_as_false(state, clause)
        if word < TWO_TRUE:
            _charge(problem, state, clause, word, weight)
    for variable in range(len(state.values)):
        if state.scores[variable] > threshold:
            nominate(state, variable)


@inlined
def flip(problem: Problem, state: Scores, variable: int, threshold: int) -> None:
    """Flip the variable, and nominate the others whose score rises above the threshold."""
    literal = np.uint64(2 * variable + state.values[variable])
    state.values[variable] = not state.values[variable]
    gaining = _shift_words(problem, state, literal, ONE_TRUE + variable, np.uint64(0))
    count = _shift_words(problem, state, literal ^ np.uint64(1), -ONE_TRUE - variable, gaining)
    score, make = state.scores[variable], state.scores[variable] + state.breaks[variable]
    state.scores[variable] = -(2**62)  # it is not nominated by its own flip

    # All rises come before all falls, so that a score which dips and recovers does not count as having risen.
    falls = np.uint64(0)
    for place in range(count):
        clause = state.touched[place]
        word, weight = state.words[clause], state.weights[clause]
        if place < gaining and word >= TWO_TRUE:
            relieved = (word - variable) & VARIABLE_BITS
            state.breaks[relieved] -= weight
            _raise_score(state, relieved, weight, threshold)
        elif not word:
            _list_as_false(state, clause)
            for index in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
                _raise_score(state, variable_of(problem.literals[index]), weight, threshold)
        else:
            state.touched[falls] = clause
            falls += np.uint64(1)
    for place in range(falls):
        clause = state.touched[place]
        word, weight = state.words[clause], state.weights[clause]
        if word == ONE_TRUE + variable:
            state.counters[FALSE_COUNT] -= 1
            last = state.false[np.uint64(state.counters[FALSE_COUNT])]
            state.false[state.places[clause]] = last
            state.places[last] = state.places[clause]
            word, weight = 0, -weight
        _charge(problem, state, clause, word, weight)
    state.scores[variable], state.breaks[variable] = -score, make


@inlined
def nominate(state: Scores, variable: int) -> None:
    if not state.is_candidate[variable]:
        state.is_candidate[variable] = True
        state.candidates[np.uint64(state.counters[CANDIDATE_COUNT])] = variable
        state.counters[CANDIDATE_COUNT] += 1


@inlined
def _raise_score(state: Scores, variable: int, weight: int, threshold: int) -> None:
    before = state.scores[variable]
    state.scores[variable] = before + weight
    if np.uint64(threshold - before) < np.uint64(weight):  # it has crossed the threshold, told by one branch
        nominate(state, variable)


@inlined
def _shift_words(problem: Problem, state: Scores, literal: np.uint64, change: int, count: np.uint64) -> np.uint64:
    """Add `change` to the words of the literal's clauses, and append to `touched` those that bear on a score."""
    index, end = occurrence_range(problem, literal)
    state.counters[WORK] += np.int64(end - index)
    bound = TWO_TRUE + max(change, 0)
    while index < end:
        clause = problem.occurrences[index]
        index += np.uint64(1)
        word = state.words[clause] + change
        state.words[clause] = word
        state.touched[count] = clause
        count += np.uint64(word < bound)
    return count


@inlined
def _list_as_false(state: Scores, clause: int) -> None:
    place = np.uint64(state.counters[FALSE_COUNT])
    state.false[place], state.places[clause] = clause, place
    state.counters[FALSE_COUNT] += 1


@inlined
def _charge(problem: Problem, state: Scores, clause: int, word: int, weight: int) -> None:
    """Add to the scores what a clause contributes that has this word, which is below TWO_TRUE."""
    if word:
        state.scores[word & VARIABLE_BITS] -= weight
        state.breaks[word & VARIABLE_BITS] += weight
    else:
        for index in range(problem.clause_starts[clause], problem.clause_starts[clause + 1]):
            state.scores[variable_of(problem.literals[index])] += weight
