"""The fast search, for heuristics that need only break counts.

Mispredicted branches and stores are what a flip costs, so it has few of either:

- A clause has one word: the sum of `2 * (base + v)` over its true variables v, where `base` is above every variable.
  Half the word is 0 if the clause is false, `base + v` if v alone satisfies it, and at least `2 * base` otherwise.
- `tallies` counts the clauses by half their word, so entry `base + v` is v's break. The other entries mean nothing:
  they are there to take the updates that a branch would have skipped.
- A clause that becomes true stays in the list of false ones until it is drawn, and is dropped then. The draw is still
  uniform, and needs no index into the list. The word's lowest bit says that the clause is listed.
- A flip only appends to the list. So the next draw among the older entries is made before the flip, and its cache
  misses overlap with the flip's. It is used if a draw over the whole new list lands among those entries.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_bits
from satzilla.solvers.satenstein.history import Memory, record_flip
from satzilla.solvers.satenstein.parameters import CLAUSE, PROBSAT, VW2
from satzilla.solvers.satenstein.problem import Problem, assign_at_random, occurrence_range, variable_of
from satzilla.solvers.satenstein.probsat import probsat_pick
from satzilla.solvers.satenstein.rules import Rules
from satzilla.solvers.satenstein.walksat import walksat_pick

LISTED, FLIPS, _PEEKED = range(3)  # the entries of `Walk.counters`
# One pass over the occurrences beats two if they are this few, and a tally for every word fits the cache.
_FEW_OCCURRENCES, _FEW_TALLIES = 60, 2**17
_SHORT_LIST = 32  # the clauses of a list this short are in the cache already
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
    base, tally_count = problem.variables + 1, _tally_count(problem)
    one_pass = tally_count <= _FEW_TALLIES and len(problem.literals) <= _FEW_OCCURRENCES * 2 * base
    words, listed, touched = (np.zeros(problem.clause_count + 1, np.uint32) for _ in range(3))
    tallies = np.zeros(tally_count if one_pass else 2 * base, np.uint32)
    state = Walk(np.zeros(base, bool), words, tallies, listed, touched, np.zeros(3, np.int64), one_pass)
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
    longest = len(memory.sums)
    width = longest if longest * (len(problem.clause_starts) - 1) == len(problem.literals) else 0
    early_place = early_length = np.uint64(0)
    peeked = 0
    while listed and flips < flip_limit:
        bits = random_bits(memory.rng)
        place = _scaled(bits, listed)
        place = early_place if place < early_length else place
        index = state.listed[place]
        listed, early_length = listed - _ONE, np.uint64(0)
        state.listed[place] = state.listed[listed]
        state.words[index] -= 1
        if state.words[index]:
            continue
        flips += 1
        start, size = _extent(problem, index, width)
        if rules.heuristic == PROBSAT:
            literal = np.uint64(probsat_pick(problem.literals, start, size, breaks, rules, memory.sums, bits))
        else:
            clause = problem.literals[start : start + size]
            literal = np.uint64(walksat_pick(clause, breaks, memory, rules, rules.noise, flips))
            record_flip(memory, literal >> _ONE, flips, rules.vw_smoothing)
        if listed > _SHORT_LIST:
            early_place, early_length = _scaled(random_bits(memory.rng), listed), listed
            peeked += _peek(problem, state, breaks, state.listed[early_place], width)
        state.values[literal >> _ONE] = not literal & _ONE
        if state.one_pass:
            listed = _flip_in_one_pass(problem, state, literal, base, listed)
        else:
            listed = _flip_in_two_passes(problem, state, literal, base, listed)
    state.counters[LISTED], state.counters[FLIPS], state.counters[_PEEKED] = listed, flips, peeked
    return listed == 0


@inlined
def _scaled(bits: np.uint64, bound: np.uint64) -> np.uint64:
    """Uniform below `bound`, from the highest of the random bits."""
    return ((bits >> np.uint64(32)) * bound) >> np.uint64(32)


@inlined
def _extent(problem: Problem, clause: int, width: int) -> tuple[int, int]:
    """Where the clause starts, and its size. `width` is the size of every clause, or 0 if they differ."""
    if width:
        return clause * width, width
    start = problem.clause_starts[clause]
    return start, int(np.int64(problem.clause_starts[clause + 1] - start))


@inlined
def _peek(problem: Problem, state: Walk, breaks: np.ndarray, clause: int, width: int) -> np.int64:
    """Bring into the cache what a step on this clause reads first. The result only keeps the loads alive."""
    start, size = _extent(problem, clause, width)
    total = np.int64(state.words[clause])
    for offset in (0, size >> 1, size - 1):
        literal = problem.literals[np.uint64(start + offset)]
        total += np.int64(problem.occurrence_starts[literal]) + breaks[literal >> 1]
    return total


@inlined
def _flip_in_one_pass(
    problem: Problem, state: Walk, literal: np.uint64, base: np.uint64, listed: np.uint64
) -> np.uint64:
    """Make the literal true. Returns the list's new length."""
    half, made = base + (literal >> _ONE), 0
    index, end = occurrence_range(problem, literal)
    opposite_index, opposite_end = occurrence_range(problem, literal ^ _ONE)
    while True:  # the literal occurs at least in the clause that was drawn
        clause = problem.occurrences[index]
        word = np.uint64(state.words[clause])
        state.words[clause] = word + half + half
        state.tallies[word >> _ONE] -= 1
        made += int(word <= _ONE)
        index += _ONE
        if index >= end:
            break
    while opposite_index < opposite_end:
        clause = problem.occurrences[opposite_index]
        opposite_index += _ONE
        listed = _settle(state, clause, np.uint64(state.words[clause]) - half - half, listed)
    state.tallies[half] = made
    return listed


@inlined
def _flip_in_two_passes(
    problem: Problem, state: Walk, literal: np.uint64, base: np.uint64, listed: np.uint64
) -> np.uint64:
    """The same, but sifting out first the few clauses that no other two variables satisfy."""
    half, made = base + (literal >> _ONE), 0
    safe, count = np.uint64(4) * base, np.uint64(0)
    index, end = occurrence_range(problem, literal)
    while index < end:  # a tenth faster than `for`
        clause = problem.occurrences[index]
        index += _ONE
        word = np.uint64(state.words[clause])
        state.words[clause] = word + half + half
        state.touched[count] = word
        count += np.uint64(word < safe)
    for place in range(count):
        state.tallies[state.touched[place] >> _ONE] -= 1
        made += state.touched[place] <= 1
    count = np.uint64(0)
    index, end = occurrence_range(problem, literal ^ _ONE)
    while index < end:
        clause = problem.occurrences[index]
        index += _ONE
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
