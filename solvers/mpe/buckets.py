"""Mini-bucket elimination (Dechter and Rish, 2003), with moment matching (Ihler, Flerova, Dechter and Otten, 2012).

It gives an upper bound, which is the optimum if no bucket was split, and a greedy assignment.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import Factors, integers
from satzilla.solvers.mpe.partition import Plan, partition
from satzilla.solvers.mpe.restriction import count_up
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below

BLOCK = 256  # entries of a joint table that are worked out at a time
SLICE = 5_000_000  # entries that are read between two pauses
TIE = 1e-11


class _Scratch(NamedTuple):
    digits: np.ndarray  # by variable
    steps: np.ndarray  # for each member: the offset of each entry of a block
    outer: np.ndarray  # the members that differ between blocks
    common: np.ndarray  # the sum of the others
    block: np.ndarray
    shifts: np.ndarray  # a row for each mini-bucket, with an entry for each value of its variable


class Buckets:
    def __init__(self, factors: Factors, order: np.ndarray, limit: float = np.inf) -> None:
        """Only plans: `entries` tells what `eliminating` would need. Every domain must have two values or more."""
        self.tables, self.plan = partition(factors, order, limit)
        self.entries = int(self.tables.offsets[-1])
        self.exact = bool((np.diff(self.plan.made) <= 1).all())

    def eliminating(self, matching: bool = True) -> Iterator[int]:
        """Compute the messages, and yield the work done now and then."""
        values, plan, sizes = np.empty(self.entries), self.plan, self.tables.sizes
        values[: len(self.tables.values)] = self.tables.values
        self.tables = self.tables._replace(values=values)
        members, domains = np.diff(plan.member_starts[plan.made]), sizes[plan.order]
        block = max(BLOCK, domains.max(initial=0))
        scratch = _Scratch(
            integers(len(sizes)),
            np.empty(((members + 1) * np.maximum(BLOCK, domains)).max(initial=0), np.uint32),
            integers(members.max(initial=0)),
            np.empty(block),
            np.empty(block),
            np.empty((np.diff(plan.made) * domains).max(initial=0)),
        )
        cursor = integers(1)
        while cursor[0] < len(plan.order):
            yield 100_000 + _eliminate(self.tables, plan, scratch, int(matching), cursor)

    def eliminate(self, matching: bool = True) -> int:
        return sum(self.eliminating(matching))

    def left_over(self) -> np.ndarray:
        """Flags the tables that are in no bucket."""
        return self.plan.homes == len(self.tables.sizes)

    def bound(self) -> float:
        """On the score, once all variables are eliminated."""
        return float(self.tables.values[self.tables.offsets[:-1][self.left_over()]].sum())

    def assign(self, rng: np.ndarray, assignment: np.ndarray | None = None) -> np.ndarray:
        """Give the eliminated variables their best values, last first. The others keep theirs."""
        sizes = self.tables.sizes
        assignment = integers(len(sizes)) if assignment is None else assignment
        _assign(self.tables, self.plan, assignment, np.empty(sizes.max(initial=0)), rng)
        return assignment


@kernel
def _eliminate(tables: Factors, plan: Plan, scratch: _Scratch, matching: int, cursor: np.ndarray) -> int:
    work = 0
    while cursor[0] < len(plan.order) and work < SLICE:
        place = cursor[0]
        cursor[0] += 1
        variable, first = plan.order[place], plan.made[place]
        size, count = tables.sizes[variable], plan.made[place + 1] - first
        shifts = scratch.shifts[: count * size]
        matched = matching and count > 1
        for at in range(len(shifts)):
            shifts[at] = -np.inf if matched else 0.0
        for measuring in range(1 if matched else 0, -1, -1):
            for row in range(count):
                work += _send(tables, plan, scratch, variable, first + row, shifts[row * size :], measuring)
            if measuring:
                equalise(shifts, size)
    return work


@inlined
def equalise(maxima: np.ndarray, size: int) -> None:
    """Turn rows of maxima by value into the shifts that make them all equal. These add up to nothing."""
    for value in range(size):
        total = 0.0
        for at in range(value, len(maxima), size):
            total += maxima[at]
        for at in range(value, len(maxima), size):
            maxima[at] = total * size / len(maxima) - maxima[at] if total > -np.inf else total


@inlined
def _send(
    tables: Factors, plan: Plan, scratch: _Scratch, variable: int, message: int, shifts: np.ndarray, measuring: int
) -> int:
    """Write the message, shifted. If `measuring`, write the joint table's maximum for each value to `shifts`."""
    scope, size = tables.variables[tables.starts[message] : tables.starts[message + 1]], tables.sizes[variable]
    split, length = len(scope), size
    while split and length * tables.sizes[scope[split - 1]] <= BLOCK:
        split -= 1
        length *= tables.sizes[scope[split]]
    common, block, outer = scratch.common[:length], scratch.block[:length], 0
    for start in range(0, length, size):
        for value in range(size):
            common[start + value] = 0.0 if measuring else shifts[value]
    for member in plan.members[plan.member_starts[message] : plan.member_starts[message + 1]]:
        steps = scratch.steps[outer * length :]
        if _lay_steps(tables, member, variable, scope[split:], steps):
            _add(common, common, tables.values[tables.offsets[member] :], steps)
        else:
            scratch.outer[outer] = member
            outer += 1
    written = tables.offsets[message]
    while written < tables.offsets[message + 1]:
        joint = common
        for row in range(outer):
            entry = entry_of(tables, scratch.outer[row], scratch.digits)
            _add(block, joint, tables.values[entry:], scratch.steps[row * length :])
            joint = block
        if measuring:
            for value in range(size):
                most = shifts[value]
                for at in range(value, length, size):
                    most = max(most, joint[np.uint64(at)])
                shifts[value] = most
        else:
            _maximise(tables.values[written : written + length // size], joint, size)
        written += length // size
        count_up(scratch.digits, scope[:split], tables.sizes)
    return (tables.offsets[message + 1] - tables.offsets[message]) * size * (outer + 2) // 2 + 4 * length + 200


@inlined
def _lay_steps(tables: Factors, member: int, variable: int, inner: np.ndarray, steps: np.ndarray) -> bool:
    """Returns whether the block holds all of the member's variables."""
    steps[0], length, found = 0, 1, 0
    for place in range(len(inner), -1, -1):
        other = variable if place == len(inner) else inner[place]
        stride = stride_of(tables, member, other)
        found += stride > 0
        for value in range(1, tables.sizes[other]):
            copy = steps[value * length :]
            for at in range(length):
                copy[at] = steps[at] + value * stride
        length *= tables.sizes[other]
    return found == tables.starts[member + 1] - tables.starts[member]


@inlined
def _add(result: np.ndarray, block: np.ndarray, values: np.ndarray, steps: np.ndarray) -> None:
    for at in range(len(result)):
        result[at] = block[at] + values[steps[at]]


@inlined
def _maximise(result: np.ndarray, joint: np.ndarray, size: int) -> None:
    if size == 2:  # the commonest case, which then runs in vector instructions
        for at in range(len(result)):
            result[at] = max(joint[2 * at], joint[2 * at + 1])
        return
    for at in range(len(result)):
        most = -np.inf
        for value in joint[at * size : at * size + size]:
            most = max(most, value)
        result[at] = most


@inlined
def stride_of(tables: Factors, table: int, variable: int) -> int:
    for place in range(tables.starts[table], tables.starts[table + 1]):
        if tables.variables[place] == variable:
            return tables.strides[place]
    return 0


@inlined
def entry_of(tables: Factors, table: int, assignment: np.ndarray) -> int:
    entry = tables.offsets[table]
    for place in range(np.uint64(tables.starts[table]), np.uint64(tables.starts[table + 1])):
        entry += tables.strides[place] * assignment[np.uint64(tables.variables[place])]
    return entry


@kernel
def _assign(tables: Factors, plan: Plan, assignment: np.ndarray, sums: np.ndarray, rng: np.ndarray) -> None:
    for place in range(len(plan.order) - 1, -1, -1):
        variable = plan.order[place]
        size, assignment[variable] = tables.sizes[variable], 0
        for value in range(size):
            sums[value] = 0.0
        for member in plan.members[plan.member_starts[plan.made[place]] : plan.member_starts[plan.made[place + 1]]]:
            entry, stride = entry_of(tables, member, assignment), stride_of(tables, member, variable)
            for value in range(size):
                sums[value] += max(tables.values[entry + value * stride], -1e30)
        best, ties = 0, 1
        for value in range(1, size):
            if sums[value] > sums[best] + TIE:
                best, ties = value, 1
            elif sums[value] >= sums[best] - TIE:
                ties += 1
                best = best if random_below(rng, ties) else value
        assignment[variable] = best
