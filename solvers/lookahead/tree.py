"""Depth-first search, with a lookahead at each node."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.lookahead.batches import Batches, refutes
from satzilla.solvers.lookahead.frames import FREE, Assignment, Frames, assign, has_room_above, simplify
from satzilla.solvers.lookahead.lanes import Lanes, best_lane, look_ahead, preselect, rank
from satzilla.solvers.lookahead.weights import Weights, weigh
from satzilla.solvers.native import kernel


class Branches(NamedTuple):
    """The stack of branches still to visit. Entry 0 is a sentinel."""

    marks: np.ndarray  # the length of the trail where the branch forks off
    levels: np.ndarray  # the level that its clauses will take
    ends: np.ndarray  # where its literals end, which start where those of the entry below end
    literals: np.ndarray  # its assumption, and as many of the consequences as there was room for


@kernel
def explore(
    frames: Frames, assignment: Assignment, weights: Weights, lanes: Lanes, branches: Branches, batches: Batches
) -> int:
    """The number of nodes visited: positive if the assignment now satisfies all clauses, negative if none does."""
    level, depth, nodes = np.int64(2), np.int64(0), 0
    while True:
        nodes += 1
        alive = np.int64(0)
        if simplify(frames, level, assignment):
            if _is_empty(frames, level):
                return nodes
            weigh(frames, level, weights)
            if not refutes(batches, frames, level, lanes.ranks, rank(weights, lanes.ranks)):
                preselect(lanes)
                alive = look_ahead(lanes, frames, level)
        if alive:
            lane = best_lane(lanes, weights, alive)
            level += has_room_above(frames, level)  # or else the nodes below start again from the same clauses
            if lane >= 0:
                depth += 1
                _postpone(branches, depth, lanes, lane ^ 1)
                branches.marks[depth], branches.levels[depth] = assignment.trail[0], level
            taken = 1 << lane if lane >= 0 else alive
            for literal in range(len(lanes.false_in)):
                if lanes.false_in[literal] & taken == taken:
                    assign(assignment, literal ^ 1)
        elif depth:
            _resume(branches, depth, assignment)
            level = branches.levels[depth]
            depth -= 1
        else:
            return -nodes


@kernel
def _is_empty(frames: Frames, level: int) -> bool:
    literals = 0
    for size in range(2, frames.ends.shape[1]):
        literals += frames.ends[level, size] - frames.ends[level - 1, size]
    return literals == 0


@kernel
def _postpone(branches: Branches, depth: int, lanes: Lanes, lane: int) -> None:
    end = branches.ends[depth - 1]
    if end + len(lanes.false_in) + len(branches.ends) < len(branches.literals):
        for literal in range(len(lanes.false_in)):
            branches.literals[end] = literal ^ 1
            end += (lanes.false_in[literal] >> lane) & 1
    else:
        branches.literals[end] = 2 * lanes.candidates[lane >> 1] + (lane & 1)
        end += 1
    branches.ends[depth] = end


@kernel
def _resume(branches: Branches, depth: int, assignment: Assignment) -> None:
    for literal in assignment.trail[branches.marks[depth] + 1 : assignment.trail[0] + 1]:
        assignment.values[literal] = assignment.values[literal ^ 1] = FREE
    assignment.trail[0] = branches.marks[depth]
    for literal in branches.literals[branches.ends[depth - 1] : branches.ends[depth]]:
        assign(assignment, literal)
