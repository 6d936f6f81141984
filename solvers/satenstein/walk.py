"""The fast search, for heuristics that need only break counts.

Mispredicted branches and stores are what a flip costs, so it has few of either:

- A clause has one word: the sum of `2 * (base + v)` over its true variables v, where `base` is above every variable.
  Half the word is 0 if the clause is false, `base + v` if v alone satisfies it, and at least `2 * base` otherwise.
- `tallies` counts the clauses by half their word, so entry `base + v` is v's break. The other entries mean nothing:
  they are there to take the updates that a branch would have skipped.
- A clause that becomes true stays in the list of false ones until it is drawn, and is dropped then. The draw is still
  uniform, and needs no index into the list. The word's lowest bit says that the clause is listed.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_bits
from satzilla.solvers.satenstein.history import Memory, record_flip
from satzilla.solvers.satenstein.parameters import CLAUSE, PROBSAT, VW2
from satzilla.solvers.satenstein.problem import Problem, assign_at_random, variable_of
from satzilla.solvers.satenstein.probsat import probsat_pick
from satzilla.solvers.satenstein.rules import Rules
from satzilla.solvers.satenstein.walksat import walksat_pick

LISTED, FLIPS = range(2)  # the entries of `Walk.counters`
# One pass over the occurrences beats two if they are this few, and a tally for every word fits the cache.
_FEW_OCCURRENCES, _FEW_TALLIES = 60, 2**17
_ONE = np.uint64(1)


class Walk(NamedTuple):
    values: np.ndarray  # bool, by variable
    words: np.ndarray  # uint32, by clause
    tallies: np.ndarray  # uint32
    listed: np.ndarray  # uint32: every false clause, and some that were
    touched: np.ndarray  # uint32, scratch
    counters: np.ndarray  # int64
    one_pass: bool


def can_walk(problem: Problem, rules: Rules) -> bool:
    extras = rules.promising or rules.weighting or rules.diversify or rules.adaptive
    return rules.step == CLAUSE and rules.heuristic <= VW2 and not extras and 2 * _tally_count(problem) <= 2**32


def start_walk(problem: Problem, odds: np.ndarray, rng: np.ndarray) -> Walk:
    base, tallies = problem.variables + 1, _tally_count(problem)
    one_pass = tallies <= _FEW_TALLIES and len(problem.literals) <= _FEW_OCCURRENCES * 2 * base
    room = problem.clause_count + 1
    state = Walk(
        np.zeros(base, bool),
        *(np.zeros(size, np.uint32) for size in (room, tallies if one_pass else 2 * base, room, room)),
        np.zeros(2, np.int64),
        one_pass,
    )
    assign_at_random(state.values, odds, rng)
    _count(problem, state)
    return state


def _tally_count(problem: Problem) -> int:
    return 2 * (problem.variables + 1) * problem.longest_clause


@kernel
def _count(problem: Problem, state: Walk) -> None:
    base = len(state.values)
    for clause in range(len(problem.clause_starts) - 1):
        half = 0
        for literal in problem.literals[problem.clause_starts[clause] : problem.clause_starts[clause + 1]]:
            half += (state.values[variable_of(literal)] != literal & 1) * (base + variable_of(literal))
        state.words[clause] = 2 * half + (half == 0)
        state.tallies[half if half < 2 * base else 0] += 1
        state.listed[state.counters[LISTED]] = clause
        state.counters[LISTED] += half == 0


@kernel
def walk(problem: Problem, state: Walk, memory: Memory, rules: Rules, flip_limit: int) -> bool:
    """Go on until `state.values` is a model, which gives True, or `flip_limit` flips have been made in all."""
    base = np.uint64(len(state.values))
    breaks = state.tallies[len(state.values) :]
    listed, flips = np.uint64(state.counters[LISTED]), state.counters[FLIPS]
    while listed and flips < flip_limit:
        bits = random_bits(memory.rng)
        place = ((bits >> np.uint64(32)) * listed) >> np.uint64(32)
        index = state.listed[place]
        listed -= _ONE
        state.listed[place] = state.listed[listed]
        state.words[index] -= 1
        if state.words[index]:
            continue
        flips += 1
        clause = problem.literals[problem.clause_starts[index] : problem.clause_starts[index + 1]]
        if rules.heuristic == PROBSAT:
            unit = np.int64(bits & np.uint64(2**32 - 1)) * 2.0**-32
            literal = np.uint64(probsat_pick(clause, breaks, rules.chances, memory.sums, unit))
        else:
            literal = np.uint64(walksat_pick(clause, breaks, memory, rules, rules.noise, flips))
            record_flip(memory, literal >> _ONE, flips, rules.vw_smoothing)
        state.values[literal >> _ONE] = not literal & _ONE
        if state.one_pass:
            listed = _flip_in_one_pass(problem, state, literal, base, listed)
        else:
            listed = _flip_in_two_passes(problem, state, literal, base, listed)
    state.counters[LISTED], state.counters[FLIPS] = listed, flips
    return listed == 0


@inlined
def _flip_in_one_pass(
    problem: Problem, state: Walk, literal: np.uint64, base: np.uint64, listed: np.uint64
) -> np.uint64:
    """Make the literal true. Returns the list's new length."""
    half, starts, made = base + (literal >> _ONE), problem.occurrence_starts, 0
    for index in range(starts[literal], starts[literal + _ONE]):
        clause = problem.occurrences[np.uint64(index)]
        word = np.uint64(state.words[clause])
        state.words[clause] = word + half + half
        state.tallies[word >> _ONE] -= 1
        made += word <= _ONE
    for index in range(starts[literal ^ _ONE], starts[(literal ^ _ONE) + _ONE]):
        clause = problem.occurrences[np.uint64(index)]
        listed = _settle(state, clause, np.uint64(state.words[clause]) - half - half, listed)
    state.tallies[half] = made
    return listed


@inlined
def _flip_in_two_passes(
    problem: Problem, state: Walk, literal: np.uint64, base: np.uint64, listed: np.uint64
) -> np.uint64:
    """The same, but sifting out first the few clauses that no other two variables satisfy."""
    half, starts, made = base + (literal >> _ONE), problem.occurrence_starts, 0
    safe, count = np.uint64(4) * base, np.uint64(0)
    for index in range(starts[literal], starts[literal + _ONE]):
        clause = problem.occurrences[np.uint64(index)]
        word = np.uint64(state.words[clause])
        state.words[clause] = word + half + half
        state.touched[count] = word
        count += np.uint64(word < safe)
    for place in range(count):
        state.tallies[state.touched[place] >> _ONE] -= 1
        made += state.touched[place] <= 1
    count = np.uint64(0)
    for index in range(starts[literal ^ _ONE], starts[(literal ^ _ONE) + _ONE]):
        clause = problem.occurrences[np.uint64(index)]
        word = np.uint64(state.words[clause]) - half - half
        state.words[clause] = word
        state.touched[count] = clause
        count += np.uint64(word < safe)
    for place in range(count):
        clause = state.touched[place]
        listed = _settle(state, clause, np.uint64(state.words[clause]), listed)
    state.tallies[half] = made
    return listed


@inlined
def _settle(state: Walk, clause: int, word: np.uint64, listed: np.uint64) -> np.uint64:
    """Store the word of a clause that has lost a true literal, and list the clause if it has to be."""
    is_new = np.uint64(word == 0)
    state.words[clause] = word + is_new
    state.tallies[word >> _ONE] += 1
    state.listed[listed] = clause
    return listed + is_new
