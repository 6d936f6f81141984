"""A small CDCL search for the clause-learning probe: CaDiCaL and Kissat report no clause sizes within a step budget.

It has two watched literals, first-UIP learning with local minimisation, move-to-front decisions, saved phases and
regular restarts. It never deletes a clause: the probe ends long before that would pay.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

RUNNING, SATISFIED, REFUTED = range(3)
# The entries of `Search.counters`. A step visits a clause or reads a literal.
ASSIGNED, PROPAGATED, LEVEL, USED, CURSOR, STEPS, DECISIONS, LEARNT, LEARNT_LITERALS = range(9)
# A clause in the arena: the next clauses on the watch lists of its first two literals, its size, then the literals.
SIZE, HEADER = 2, 3
RESTART_CONFLICTS = 100


class Search(NamedTuple):
    arena: np.ndarray  # each literal's first watching clause, then the clauses. A clause is its place here, 0 is none
    is_true: np.ndarray  # by literal
    trail: np.ndarray
    learnt: np.ndarray  # the clause being derived
    # By variable:
    level: np.ndarray
    reason: np.ndarray  # a clause whose first literal is the implied one
    phase: np.ndarray  # the sign bit that it last had
    seen: np.ndarray
    older: np.ndarray  # a ring through variable 0, in order of the last part in a conflict
    newer: np.ndarray
    age: np.ndarray  # rises towards the newer end. No variable newer than the cursor is free
    counters: np.ndarray


def new_search(clauses: Rows, variables: int, steps: int) -> Search:
    """For clauses of two or more literals, with room for whatever `steps` steps can learn."""
    literals = 2 * variables + 2
    size = literals + len(clauses.items) + HEADER * len(clauses.starts) + steps + variables
    if size >= 2**31:
        raise MemoryError("the clauses do not fit in an arena with 32-bit places")
    trail, learnt, level, reason = np.zeros((4, variables + 1), np.int32)
    phase, seen = np.zeros((2, variables + 1), np.uint8)
    age = np.arange(variables + 1, dtype=np.int32)
    counters = np.zeros(9, np.int64)
    counters[USED], counters[CURSOR] = literals, variables
    arena, is_true, ring = np.zeros(size, np.int32), np.zeros(literals, bool), (np.roll(age, 1), np.roll(age, -1))
    state = Search(arena, is_true, trail, learnt, level, reason, phase, seen, *ring, age, counters)
    _load(state, clauses)
    return state


@kernel
def advance(state: Search, decisions: int, steps: int) -> int:
    """Search until the counters reach either limit, or the formula is decided."""
    counters = state.counters
    while counters[STEPS] < steps:
        conflict = _propagate(state)
        if conflict:
            if not counters[LEVEL]:
                return REFUTED
            _learn(state, _minimise(state, _derive(state, conflict)))
        elif counters[ASSIGNED] == len(state.level) - 1:
            return SATISFIED
        elif counters[DECISIONS] == decisions:
            break
        else:
            _decide(state)
    return RUNNING


@kernel
def _load(state: Search, clauses: Rows) -> None:
    for clause in range(len(clauses.starts) - 1):
        _store(state, clauses.items[span(clauses, clause)])


@inlined
def _store(state: Search, literals: np.ndarray) -> int:
    arena, clause = state.arena, state.counters[USED]
    state.counters[USED] += HEADER + len(literals)
    arena[clause + SIZE] = len(literals)
    for index, literal in enumerate(literals):
        arena[clause + HEADER + index] = literal
        if index < 2:
            arena[clause + index], arena[literal] = arena[literal], clause
    return clause


@inlined
def _literals(state: Search, clause: int) -> slice:
    return slice(clause + HEADER, clause + HEADER + state.arena[clause + SIZE])


@inlined
def _assign(state: Search, literal: int, reason: int) -> None:
    state.is_true[literal] = True
    state.level[literal >> 1], state.reason[literal >> 1] = state.counters[LEVEL], reason
    state.trail[state.counters[ASSIGNED]] = literal
    state.counters[ASSIGNED] += 1


@inlined
def _decide(state: Search) -> None:
    variable = state.counters[CURSOR]
    while state.is_true[2 * variable] or state.is_true[2 * variable + 1]:
        variable = state.older[variable]
        state.counters[STEPS] += 1
    state.counters[CURSOR] = variable
    state.counters[LEVEL] += 1
    state.counters[DECISIONS] += 1
    _assign(state, 2 * variable + state.phase[variable], np.int64(0))


@inlined
def _propagate(state: Search) -> int:
    """Returns a false clause, or 0."""
    arena, is_true = state.arena, state.is_true
    while state.counters[PROPAGATED] < state.counters[ASSIGNED]:
        link = false = state.trail[state.counters[PROPAGATED]] ^ 1
        state.counters[PROPAGATED] += 1
        state.counters[STEPS] += 1
        while arena[link]:
            clause = np.int64(arena[link])
            first = clause + HEADER
            if arena[first] == false:
                arena[first], arena[first + 1] = arena[first + 1], false
                arena[clause], arena[clause + 1] = arena[clause + 1], arena[clause]
            state.counters[STEPS] += 1
            if not is_true[arena[first]]:
                at, end = first + 2, first + arena[clause + SIZE]
                while at < end and is_true[arena[at] ^ 1]:
                    at += 1
                state.counters[STEPS] += at - first - 2
                if at < end:  # watch that literal instead
                    watched = arena[at]
                    arena[first + 1], arena[at] = watched, false
                    arena[link] = arena[clause + 1]
                    arena[clause + 1], arena[watched] = arena[watched], clause
                    continue
                if is_true[arena[first] ^ 1]:
                    return int(clause)
                _assign(state, np.int64(arena[first]), clause)
            link = clause + 1
    return 0


@inlined
def _derive(state: Search, clause: int) -> int:
    """Resolve a false clause up to the first UIP, which becomes `learnt[0]`. The other literals stay seen."""
    size, unresolved, pivot, place = 1, 0, 0, state.counters[ASSIGNED]
    while True:
        state.counters[STEPS] += state.arena[clause + SIZE]
        for literal in state.arena[_literals(state, clause)]:
            variable = literal >> 1
            if literal != pivot and not state.seen[variable] and state.level[variable]:
                state.seen[variable] = True
                _move_to_front(state, variable)
                if state.level[variable] == state.counters[LEVEL]:
                    unresolved += 1
                else:
                    state.learnt[size] = literal
                    size += 1
        place -= 1
        while not state.seen[state.trail[place] >> 1]:
            place -= 1
        pivot = state.trail[place]
        state.seen[pivot >> 1] = False
        unresolved -= 1
        if not unresolved:
            state.learnt[0] = pivot ^ 1
            return size
        clause = state.reason[pivot >> 1]


@inlined
def _move_to_front(state: Search, variable: int) -> None:
    older, newer = state.older, state.newer
    newer[older[variable]], older[newer[variable]] = newer[variable], older[variable]
    state.age[variable] = max(state.age[variable], state.age[older[0]]) + 1
    older[variable], newer[variable] = older[0], 0
    newer[older[0]] = variable
    older[0] = variable


@inlined
def _minimise(state: Search, size: int) -> int:
    """Drop each literal that the others imply through its reason alone. Returns the new size."""
    learnt, kept = state.learnt, 1
    for index in range(1, size):
        reason = np.int64(state.reason[learnt[index] >> 1])
        is_needed = not reason
        if reason:
            for literal in state.arena[_literals(state, reason)]:
                state.counters[STEPS] += 1
                if not state.seen[literal >> 1] and state.level[literal >> 1]:
                    is_needed = True
                    break
        if is_needed:
            learnt[kept], learnt[index] = learnt[index], learnt[kept]
            kept += 1
    for literal in learnt[1:size]:
        state.seen[literal >> 1] = False
    return kept


@inlined
def _learn(state: Search, size: int) -> None:
    """Store the derived clause, and jump back to where it is a unit, or to a restart."""
    learnt, counters = state.learnt, state.counters
    for index in range(2, size):
        if state.level[learnt[index] >> 1] > state.level[learnt[1] >> 1]:
            learnt[1], learnt[index] = learnt[index], learnt[1]
    counters[LEARNT] += 1
    counters[LEARNT_LITERALS] += size
    counters[STEPS] += HEADER + size  # which bounds the arena's growth
    restarts = size > 1 and counters[LEARNT] % RESTART_CONFLICTS == 0
    unit_level = state.level[learnt[1] >> 1] if size > 1 else 0
    counters[LEVEL] = 0 if restarts else unit_level
    while counters[ASSIGNED] and state.level[state.trail[counters[ASSIGNED] - 1] >> 1] > counters[LEVEL]:
        counters[ASSIGNED] -= 1
        literal = state.trail[counters[ASSIGNED]]
        state.is_true[literal], state.phase[literal >> 1] = False, literal & 1
        if state.age[literal >> 1] > state.age[counters[CURSOR]]:
            counters[CURSOR] = literal >> 1
    counters[PROPAGATED] = counters[ASSIGNED]
    clause = _store(state, learnt[:size]) if size > 1 else np.int64(0)
    if counters[LEVEL] == unit_level:
        _assign(state, np.int64(learnt[0]), clause)
