"""Look ahead on both values of 32 variables at once, with one bit of a word for each of these 64 *lanes*.

Lane 2i assumes that candidate i is true, and lane 2i + 1 that it is false. A literal's word says in which lanes it is
false, so one pass over the clauses takes a step of unit propagation in all of them. What a failed lane proves is set in
every lane, and the passes just go on: no lane ever starts again.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.lookahead.frames import Frames, clause_at, looked_up
from satzilla.solvers.lookahead.weights import Weights
from satzilla.solvers.native import inlined, kernel

CANDIDATES = 32
EVEN_LANES = 0x5555555555555555
# The top six bits of its product with a power of two are different for each.
DE_BRUIJN = 0x03F79D71B4CB0A89
LANE_OF = np.argsort([(DE_BRUIJN << lane) % 2**64 >> 58 for lane in range(64)])


class Lanes(NamedTuple):
    false_in: np.ndarray  # int64, by literal: the lanes in which it is false
    candidates: np.ndarray  # int64: variables, or 0 for an unused pair of lanes; and one spare entry
    ranks: np.ndarray  # float32, by variable
    scores: np.ndarray  # float32, by lane
    passes: int  # over the clauses, after which a lookahead ends as soon as no more lanes fail


@kernel
def rank(weights: Weights, ranks: np.ndarray) -> int:
    """Rank each variable by how heavy it is on both sides. Returns how many occur: those that rank above 0."""
    occurring = 0
    for variable in range(len(ranks)):
        positive, negative = weights.total[2 * variable], weights.total[2 * variable + 1]
        ranks[variable] = positive * negative + np.float32(1e-3) * (positive + negative)
        occurring += ranks[variable] > 0
    return occurring


@kernel
def preselect(lanes: Lanes) -> None:
    """Make candidates of the variables that rank highest."""
    keys = lanes.ranks.view(np.int32)  # in the same order as the ranks, and about their logarithms
    high = np.int32(0)
    for variable in range(len(keys)):
        high = max(high, keys[variable])
    low = np.int32(max(high - (8 << 23), 0))  # type: ignore[arg-type]  # a rank 256 times smaller
    for _ in range(7):  # bisect for the rank of the last candidate, which is faster than sorting
        middle, above = np.int32((low + high) >> 1), np.int32(0)
        for variable in range(len(keys)):
            above = np.int32(above + (keys[variable] > middle))
        low, high = (middle, high) if above > CANDIDATES else (low, middle)
    count = 0
    for least, most in ((high, np.int32(2**31 - 1)), (low, high)):
        for variable in range(len(keys)):
            lanes.candidates[count] = variable
            count += (least < keys[variable]) & (keys[variable] <= most) & (count < CANDIDATES)
    for place in range(count, CANDIDATES):
        lanes.candidates[place] = 0


@kernel
def look_ahead(lanes: Lanes, frames: Frames, level: int) -> int:
    """Propagate in all lanes. Returns those that have not failed, or none if both of a candidate have."""
    false_in = lanes.false_in
    for literal in range(len(false_in)):
        false_in[literal] = 0
    for lane in range(2 * CANDIDATES):
        if lanes.candidates[lane >> 1]:
            false_in[2 * lanes.candidates[lane >> 1] + (~lane & 1)] = 1 << lane
    alive, checksum = -1, 0
    for step in range(lanes.passes + CANDIDATES + 1):
        propagate(frames, level, false_in, np.int64(4))
        failed, previous, checksum = failed_lanes(false_in), checksum, 0
        for literal in range(len(false_in)):
            checksum += false_in[literal] & alive
        if failed & (failed >> 1) & EVEN_LANES:
            return 0
        if failed & alive:
            proved = ((failed & EVEN_LANES) << 1) | ((failed >> 1) & EVEN_LANES)
            alive = ~failed
            for literal in range(len(false_in)):
                false_in[literal] |= -1 if false_in[literal] & proved else 0
        elif checksum == previous or step >= lanes.passes:  # only here is no living lane in conflict
            break
    return alive


@kernel
def best_lane(lanes: Lanes, weights: Weights, alive: int) -> int:
    """The lighter lane of the candidate whose lanes both shorten the most, or -1 if all candidates are fixed."""
    for lane in range(2 * CANDIDATES):
        lanes.scores[lane] = 1e-3
    for literal in range(len(lanes.false_in)):
        remaining = lanes.false_in[literal] & alive
        if remaining != alive:
            weight = weights.beyond_binary[literal]
            while remaining:
                lowest = remaining & -remaining
                lanes.scores[LANE_OF[(lowest * DE_BRUIJN >> 58) & 63]] += weight
                remaining ^= lowest
    best, highest = -1, 0.0
    for lane in range(0, 2 * CANDIDATES, 2):
        product = float(lanes.scores[lane]) * lanes.scores[lane + 1]
        if lanes.candidates[lane >> 1] and (alive >> lane) & 3 == 3 and product > highest:
            best, highest = lane + (lanes.scores[lane + 1] < lanes.scores[lane]), product
    return best


@kernel
def failed_lanes(false_in: np.ndarray) -> int:
    failed = 0
    for variable in range(len(false_in) // 2):
        failed |= false_in[2 * variable] & false_in[2 * variable + 1]
    return failed


@kernel
def propagate(frames: Frames, level: int, false_in: np.ndarray, longest: int) -> None:
    """One pass over the level's clauses of up to `longest` literals."""
    _propagate(frames, level, 2, false_in)
    _propagate(frames, level, 3, false_in)
    if longest >= 4:
        _propagate(frames, level, 4, false_in)
    if longest >= 5:
        _propagate(frames, level, 5, false_in)
    if longest >= 6:
        _propagate(frames, level, 6, false_in)
        _propagate(frames, level, 7, false_in)


@inlined
def _propagate(frames: Frames, level: int, size: int, false_in: np.ndarray) -> None:
    start, stop = frames.ends[level - 1, size], frames.ends[level, size]
    following = clause_at(frames.literals, start)
    while start < stop:
        start += size
        clause, following = following, clause_at(frames.literals, start)
        words = looked_up(false_in, clause, size)
        for place in range(size):
            others_false = -1
            for other in range(size):
                others_false &= words[other] if other != place else -1
            false_in[clause[place] ^ np.uint32(1)] |= others_false
