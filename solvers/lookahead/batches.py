"""Finish a small subtree by plain DPLL on 64 of its nodes at once, one in each lane.

All lanes branch on the variables in one order. That makes the subtree much larger than with lookahead, but a node costs
hundreds of times less.
"""

from typing import Any, NamedTuple

import numpy as np

from satzilla.solvers.lookahead.frames import LONGEST, Frames, clause_count
from satzilla.solvers.lookahead.lanes import failed_lanes, propagate
from satzilla.solvers.native import inlined, kernel

MAX_VARIABLES = 2000  # past this, sorting them costs more than an attempt may gain
PATIENCE = 8  # an attempt ends after this many times the steps aimed at


class Batches(NamedTuple):
    """A stack of batches, each of up to 64 nodes."""

    false_in: np.ndarray  # int64, by batch and literal: the lanes in which it is false
    alive: np.ndarray  # int64, by batch: the lanes that hold a node
    order: np.ndarray  # int64: variables, by falling rank
    threshold: np.ndarray  # one float: the density of clauses from which on a subtree is taken to be small
    steps: int  # the size of subtree to aim at, or 0 for none
    passes: int  # over the short clauses, in each step


@kernel
def refutes(batches: Batches, frames: Frames, level: int, ranks: np.ndarray, occurring: int) -> bool:
    """Try to refute the level's clauses if that looks easy, and move the threshold by how easy it was."""
    density = 0.0
    for size in range(2, LONGEST + 1):
        density += clause_count(frames, level, size) * 0.3**size / occurring
    if batches.steps == 0 or occurring > MAX_VARIABLES or density < batches.threshold[0]:
        batches.threshold[0] *= 0.9999
        return False
    count = 0
    for variable in range(len(ranks)):
        if ranks[variable] > 0:
            place = count
            while place > 0 and ranks[batches.order[place - 1]] < ranks[variable]:
                batches.order[place] = batches.order[place - 1]
                place -= 1
            batches.order[place] = variable
            count += 1
    steps = _steps_to_refute(batches, frames, level, batches.order[:count])
    if steps:
        batches.threshold[0] *= 1 + 0.002 * (steps / batches.steps - 1)
    else:
        batches.threshold[0] = 1.02 * density
    return steps > 0


@kernel
def _steps_to_refute(batches: Batches, frames: Frames, level: int, order: np.ndarray) -> int:
    """In a step, all nodes of the top batch branch and propagate. Returns 0 on running out of steps or of stack."""
    top, alive, false_in = 0, np.int64(1), batches.false_in[0]
    for literal in range(len(false_in)):
        false_in[literal] = 0
    for step in range(1, PATIENCE * batches.steps):
        if _population(alive) > 32:  # the second branches wait in a batch of their own
            if top + 1 == len(batches.false_in):
                break
            batches.alive[top] = alive
            top += 1
            waiting, false_in = false_in, batches.false_in[top]
            for literal in range(len(false_in)):
                false_in[literal] = waiting[literal]
            _decide(order, false_in, alive, waiting, alive)
        while _population(alive) <= 32:
            copies = _copy_lanes(false_in, alive)
            _decide(order, false_in, alive, false_in, copies)
            alive |= copies
        while True:
            propagate(frames, level, false_in, 4 if step & 1 else LONGEST)  # long clauses seldom matter
            for _ in range(1, batches.passes):
                propagate(frames, level, false_in, np.int64(3))
            alive &= ~failed_lanes(false_in)
            if alive:
                break
            if top == 0:
                return step
            top -= 1
            alive, false_in = batches.alive[top], batches.false_in[top]
    return 0


@kernel
def _decide(order: np.ndarray, first: np.ndarray, first_lanes: int, second: np.ndarray, second_lanes: int) -> None:
    """Make each lane's first free variable true in the first lanes, and false in the second ones, their copies."""
    for variable in order:
        first_free = first_lanes & ~(first[2 * variable] | first[2 * variable + 1])
        second_free = second_lanes & ~(second[2 * variable] | second[2 * variable + 1])
        first[2 * variable + 1] |= first_free
        second[2 * variable] |= second_free
        first_lanes ^= first_free
        second_lanes ^= second_free
        if not first_lanes:
            break


@kernel
def _copy_lanes(false_in: np.ndarray, alive: int) -> int:
    """Copy each living lane into a dead one, as many at a time as one rotation can. Returns the copies."""
    waiting, unused = alive, ~alive
    while waiting:
        best = 0
        for shift in range(1, 64):
            best = max(best, _population(_rotated(waiting, shift) & unused) << 6 | shift)
        shift = best & 63
        targets = _rotated(waiting, shift) & unused
        for literal in range(len(false_in)):
            false_in[literal] = (false_in[literal] & ~targets) | (_rotated(false_in[literal], shift) & targets)
        unused ^= targets
        waiting ^= _rotated(targets, 64 - shift)
    return ~(alive | unused)


@inlined
def _rotated(word: int, shift: int) -> Any:
    return np.int64((np.uint64(word) << np.uint64(shift)) | (np.uint64(word) >> np.uint64(64 - shift)))


@inlined
def _population(word: int) -> int:
    """The number of set bits."""
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    return (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56
