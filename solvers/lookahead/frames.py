"""The clauses that remain at each level of the search, copied out by size so that a pass over them needs no tests.

Each loop over a stack is called with its size written out, so that numba compiles an unrolled version for that size.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, rows_of_sizes
from satzilla.solvers.native import inlined, kernel

LONGEST = 7  # longer clauses are split
SPARE_CLAUSES = 2**19  # of each size: room for the frames, besides three copies of the formula
# A literal's value. Summed over a clause they give its new size, or more than LONGEST if it is satisfied.
FALSE, FREE, TRUE = 0, 1, LONGEST + 1
_PLACE = tuple(np.arange(LONGEST, dtype=np.uint64))


class Frames(NamedTuple):
    """For each size a stack of clauses, in which level l has `literals[ends[l - 1, size] : ends[l, size]]`."""

    literals: np.ndarray  # uint32, which as an index needs no test for a negative value
    ends: np.ndarray  # int64, by level and size. Level 0 holds the starts of the stacks and level 1 the formula
    limits: np.ndarray  # int64, by size: a level that ends above this leaves no room for another


class Assignment(NamedTuple):
    values: np.ndarray  # uint8, by literal
    trail: np.ndarray  # int64: the number of true literals, then these in order of assignment


def split_long_clauses(clauses: Rows, variables: int) -> tuple[Rows, int]:
    """Chains of clauses of at most LONGEST literals, linked by new variables; and the new number of variables."""
    sizes = clauses.sizes
    owners = np.repeat(np.flatnonzero(sizes > LONGEST), (sizes[sizes > LONGEST] - 3) // (LONGEST - 2))
    cuts = clauses.starts[owners] + 1 + (LONGEST - 2) * (1 + np.arange(len(owners)) - np.searchsorted(owners, owners))
    items = np.insert(clauses.items, np.repeat(cuts, 2), 2 * variables + 2 + np.arange(2 * len(cuts)))
    old_starts = clauses.starts + 2 * np.searchsorted(cuts, clauses.starts)
    starts = np.sort(np.concatenate([old_starts, cuts + 2 * np.arange(len(cuts)) + 1]))
    return rows_of_sizes(items, np.diff(starts)), variables + len(cuts)


def new_frames(clauses: Rows, levels: int) -> Frames:
    """For clauses of 2 to LONGEST literals."""
    sizes = np.arange(LONGEST + 1)
    counts = np.bincount(clauses.sizes, minlength=LONGEST + 1)
    largest_frame = sizes * np.cumsum(counts[::-1])[::-1]
    room = 3 * largest_frame + sizes * SPARE_CLAUSES + LONGEST
    ends = np.zeros((levels, LONGEST + 1), np.int64)
    ends[0] = np.cumsum(room) - room
    ends[1] = ends[0] + sizes * counts
    literals = np.empty(room.sum() + LONGEST, np.uint32)
    for size in sizes:
        literals[ends[0, size] : ends[1, size]] = clauses.select(clauses.sizes == size).items
    return Frames(literals, ends, ends[0] + room - largest_frame - LONGEST)


@inlined
def clause_at(literals: np.ndarray, start: int) -> tuple:
    """The LONGEST literals from `start` on. As a tuple they stay in registers, and unused ones are never loaded."""
    at = np.uint64(start)
    a, b, c, d = literals[at], literals[at + _PLACE[1]], literals[at + _PLACE[2]], literals[at + _PLACE[3]]
    return a, b, c, d, literals[at + _PLACE[4]], literals[at + _PLACE[5]], literals[at + _PLACE[6]]


@inlined
def looked_up(table: np.ndarray, clause: tuple, size: int) -> tuple:
    """The table's entries for the first `size` literals, padded with the last of them."""
    last = size - 1
    a, b, c, d = table[clause[0]], table[clause[1]], table[clause[min(2, last)]], table[clause[min(3, last)]]
    return a, b, c, d, table[clause[min(4, last)]], table[clause[min(5, last)]], table[clause[last]]


@inlined
def clause_count(frames: Frames, level: int, size: int) -> int:
    return (frames.ends[level, size] - frames.ends[level - 1, size]) // size


@inlined
def assign(assignment: Assignment, literal: int) -> None:
    assignment.values[literal], assignment.values[literal ^ 1] = TRUE, FALSE
    assignment.trail[0] += 1
    assignment.trail[assignment.trail[0]] = literal


@kernel
def has_room_above(frames: Frames, level: int) -> bool:
    fits = level + 1 < len(frames.ends)
    for size in range(2, LONGEST + 1):
        fits &= frames.ends[level, size] <= frames.limits[size]
    return fits


@kernel
def simplify(frames: Frames, level: int, assignment: Assignment) -> bool:
    """Fill `level` with what is left of the level below, assigning units until there are none. False on a conflict."""
    assigned = -1
    while assigned < assignment.trail[0]:
        assigned = assignment.trail[0]
        for size in range(2, LONGEST + 1):
            frames.ends[level, size] = frames.ends[level - 1, size]
        if not (_copy(frames, level, assignment, 2) and _copy(frames, level, assignment, 3)):
            return False
        if not (_copy(frames, level, assignment, 4) and _copy(frames, level, assignment, 5)):
            return False
        if not (_copy(frames, level, assignment, 6) and _copy(frames, level, assignment, 7)):
            return False
    return True


@inlined
def _copy(frames: Frames, level: int, assignment: Assignment, size: int) -> bool:
    """Copy the clauses of one size. Each is fetched a turn early, so that its loads do not wait behind stores."""
    literals, ends, values = frames.literals, frames.ends[level], assignment.values
    start, stop = frames.ends[level - 2, size], frames.ends[level - 1, size]
    kept = ends[size]
    following = clause_at(literals, start)
    while start < stop:
        start += size
        clause, following = following, clause_at(literals, start)
        own = looked_up(values, clause, size)
        left = 0
        for place in range(size):
            left += own[place]
        if left == size:
            for place in range(size):
                literals[np.uint64(kept + place)] = clause[place]
            kept += size
        elif left < size:
            if left == 0:
                return False
            end = ends[np.uint64(left)] if left > 1 else 0  # a unit goes to the unused stack of size 0
            for place in range(size):
                literals[np.uint64(end)] = clause[place]
                end += own[place]
            ends[np.uint64(left)] = end
            if left == 1:
                assign(assignment, np.int64(literals[0]))
    ends[size] = kept
    return True
