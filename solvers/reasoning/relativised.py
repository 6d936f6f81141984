"""Refute a pigeonhole principle in two steps: each pigeon takes a seat, and each taken seat leads to a hole.

Clique colouring is one (the clique's members take vertices, which take colours), and no sum of cardinality constraints
refutes it. The structure is guessed by probing, and then proved by unit propagation, so a wrong guess does no harm.
"""

import random
from collections import deque
from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import rows_of_sizes, span
from satzilla.solvers.native import kernel
from satzilla.solvers.propagation import ASSIGNED, FREE, STEPS, Propagator, assume, propagator, undo
from satzilla.solvers.reasoning.cardinality import distinct

MAX_SEATS = 2000  # of all pigeons together; the proof takes a step for each two of them
MAX_CLASHES = 200  # between two seats: one for each hole, and room for others
PROBING_STEPS = 1_000_000


class Seating(NamedTuple):
    """The claim that a true literal in `seats` makes one of its `holes` true, which no other pigeon can then have."""

    seats: np.ndarray  # the literals of some clauses, the pigeons, one after the other
    pigeons: np.ndarray  # by seat
    holes: np.ndarray  # by seat and hole: a literal


def has_too_few_holes(state: Propagator, budget: int) -> bool:
    """Whether the clauses hold such a principle, with pigeons as long as the longest clause. Nothing is assigned."""
    pigeons = np.zeros(len(state.unfalsified), np.int64)
    first = int(state.unfalsified.argmax())
    if state.unfalsified[first] > MAX_SEATS or not _count_rivalries(state, first, pigeons, PROBING_STEPS):
        return False
    pigeons[first] = state.unfalsified[first]
    clauses = distinct(state.clauses.select(pigeons == pigeons[first]))
    if len(clauses.sizes) < 3 or len(clauses.items) > MAX_SEATS:
        return False
    seats, owners = clauses.items.astype(np.int64), np.repeat(np.arange(len(clauses.sizes)), clauses.sizes)
    holes = _guess_holes(state, seats, owners)
    if holes is None or holes.shape[1] >= len(clauses.sizes):
        return False
    return _proves(state, Seating(seats, owners, holes), budget)


def prepare_proof() -> None:
    state = propagator(rows_of_sizes(np.array([2, 4]), np.array([2])), 2)
    _clashes(state, 2, 4)
    _proves(state, Seating(np.array([2]), np.array([0]), np.array([[4]])), 0)


def _guess_holes(state: Propagator, seats: np.ndarray, pigeons: np.ndarray) -> np.ndarray | None:
    """Two seats, taken together, leave a binary clause for each hole. So the holes of one seat name the other's."""
    samples = [clashes for seat in seats[pigeons == 1][:3] if (clashes := _clashes(state, seats[0], seat))]
    if len(samples) < 2 or not (first_holes := sorted(samples[0].keys() & samples[1].keys())):
        return None
    rng = random.Random(0)
    holes, waiting, failures = {0: first_holes}, deque(rng.sample(range(1, len(seats)), len(seats) - 1)), 0
    while waiting and failures < 8 + 4 * len(holes):
        anchor, index = rng.choice(list(holes)), waiting.popleft()
        clashes = _clashes(state, seats[anchor], seats[index])
        if all(hole in clashes for hole in holes[anchor]):
            holes[index] = [clashes[hole] for hole in holes[anchor]]
            if len(holes) in (2, 16):  # a wrong guess shows early
                known = list(holes)
                sample = Seating(seats[known], pigeons[known], np.array(list(holes.values())))
                if not _proves(state, sample, 10 * PROBING_STEPS):
                    return None
        else:  # a seat says nothing about those that it excludes, so wait for another
            waiting.append(index)
            failures += 1
    return None if waiting else np.array([holes[index] for index in range(len(seats))])


def _clashes(state: Propagator, seat: int, other: int) -> dict[int, int]:
    """The literals that exclude each other when both seats are taken, but not when one is."""
    is_new = np.ones(len(state.unfalsified), bool)
    for literal in (seat, other):
        undo(state, 0)
        consistent = assume(state, literal)
        is_new &= state.unfalsified > 2
    is_new &= consistent and assume(state, seat)
    shortened = np.flatnonzero(is_new & (state.unfalsified == 2))
    clashes = {}
    for clause in shortened if len(shortened) <= MAX_CLASHES else ():
        literals = state.clauses.items[state.clauses.starts[clause] : state.clauses.starts[clause + 1]]
        if len(free := (literals[state.values[literals] == FREE] ^ 1).tolist()) == 2:
            clashes[free[0]], clashes[free[1]] = free[1], free[0]
    undo(state, 0)
    return clashes


@kernel
def _count_rivalries(state: Propagator, pigeon: int, rivalries: np.ndarray, budget: int) -> bool:
    """For each clause, how many of the pigeon's first seats, in a row, each falsify one of its literals."""
    limit = state.counters[STEPS] + budget
    for index, seat in enumerate(state.clauses.items[span(state.clauses, pigeon)]):
        assume(state, np.int64(seat))
        for literal in state.trail[: state.counters[ASSIGNED]]:
            for clause in state.occurrences.items[span(state.occurrences, literal ^ 1)]:
                rivalries[clause] += rivalries[clause] == index
        undo(state, np.int64(0))
        if state.counters[STEPS] > limit:
            return False
    return True


@kernel
def _proves(state: Propagator, seating: Seating, budget: int) -> bool:
    """Whether unit propagation proves the claim within `budget` steps."""
    seats, pigeons, holes = seating
    limit = state.counters[STEPS] + budget
    proved = True
    for index in range(len(seats)):
        if proved and assume(state, seats[index]):
            proved = _needs_one(state, holes[index])
            for other in range(index):
                if proved and pigeons[other] != pigeons[index]:
                    proved = _never_shares(state, holes[index], seats[other], holes[other])
        undo(state, np.int64(0))
        proved &= state.counters[STEPS] <= limit
    return proved


@kernel
def _needs_one(state: Propagator, holes: np.ndarray) -> bool:
    mark = state.counters[ASSIGNED]
    refuted = False
    for hole in holes:
        refuted = refuted or not assume(state, hole ^ 1)
    undo(state, mark)
    return refuted


@kernel
def _never_shares(state: Propagator, holes: np.ndarray, other_seat: int, other_holes: np.ndarray) -> bool:
    mark = state.counters[ASSIGNED]
    shares = False
    if assume(state, other_seat):
        seated = state.counters[ASSIGNED]
        for hole in range(len(holes)):
            shares |= assume(state, holes[hole]) and assume(state, other_holes[hole])
            undo(state, seated)
    undo(state, mark)
    return not shares
