"""The plan of a mini-bucket elimination: which tables go into each message, and over which variables it is."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import Factors, integers
from satzilla.solvers.native import inlined, kernel


class Plan(NamedTuple):
    """Tables are numbered with the network's factors first, and then the messages."""

    order: np.ndarray
    homes: np.ndarray  # by table: the variable whose bucket it is in, or the number of variables if there is none
    made: np.ndarray  # the bucket at place i of the order sends the messages from `made[i]` to before `made[i + 1]`
    member_starts: np.ndarray  # by table; a factor has no members
    members: np.ndarray


class _Lists(NamedTuple):
    places: np.ndarray  # of each variable in the order; past its end for those that stay
    firsts: np.ndarray  # each bucket's first table, or -1
    nexts: np.ndarray
    marks: np.ndarray  # by variable: the last message that took it in
    waiting: np.ndarray


def partition(factors: Factors, order: np.ndarray, limit: float) -> tuple[Factors, Plan]:
    """The layout of all tables, with only the factors' values, and the plan.

    A bucket is split wherever its joint table would have more than `limit` entries.
    """
    count, given = len(factors.sizes), len(factors.starts) - 1
    most = given + len(factors.variables)  # each message uses up an occurrence of a variable
    places = np.full(count + 1, count)
    places[order] = np.arange(len(order))
    room, total = 4 * len(factors.variables) + 1000, -1
    while total < 0:
        starts, offsets = (_extended(array, most + 1) for array in (factors.starts, factors.offsets))
        variables, strides = (_extended(array, room) for array in (factors.variables, factors.strides))
        plan = Plan(order, integers(most), np.full(len(order) + 1, given), integers(most + 1), integers(most))
        lists = _Lists(places, np.full(count + 1, -1), integers(most), np.full(count, -1), integers(most))
        tables = Factors(factors.sizes, starts, variables, strides, offsets, factors.values)
        total, room = _partition(tables, plan, lists, float(limit)), 4 * room
    used = starts[total]
    tables = tables._replace(starts=starts[: total + 1], variables=variables[:used], strides=strides[:used])
    return tables._replace(offsets=offsets[: total + 1]), plan._replace(homes=plan.homes[:total])


def _extended(array: np.ndarray, length: int) -> np.ndarray:
    longer = np.empty(length, array.dtype)
    longer[: len(array)] = array
    return longer


@kernel
def _partition(tables: Factors, plan: Plan, lists: _Lists, limit: float) -> int:
    """The number of tables, or -1 if the scopes need more room."""
    total = plan.made[0]
    for table in range(total):
        _file(tables, plan, lists, table)
    for place in range(len(plan.order)):
        variable, waiting = plan.order[place], 0
        table = lists.firsts[variable]
        while table >= 0:
            lists.waiting[waiting], table = table, lists.nexts[table]
            waiting += 1
        while waiting:
            if tables.starts[total] + 64 > len(tables.variables):
                return -1
            waiting = _gather(tables, plan, lists, variable, total, waiting, limit)
            entries = 1
            for at in range(tables.starts[total + 1] - 1, tables.starts[total] - 1, -1):
                tables.strides[at] = entries
                entries *= tables.sizes[tables.variables[at]]
            tables.offsets[total + 1] = tables.offsets[total] + entries
            _file(tables, plan, lists, total)
            total += 1
        plan.made[place + 1] = total
    return total


@inlined
def _gather(tables: Factors, plan: Plan, lists: _Lists, variable: int, message: int, waiting: int, limit: float) -> int:
    """Fill one mini-bucket, always with the largest table that fits. Returns how many tables still wait."""
    lists.marks[variable], joint = message, float(tables.sizes[variable])
    first = end = tables.starts[message]
    members = plan.member_starts[message]
    while True:
        chosen, largest, growth, left = -1, 0, 1.0, 0
        for table in lists.waiting[:waiting]:
            factor = 1.0
            for other in tables.variables[tables.starts[table] : tables.starts[table + 1]]:
                factor *= 1 if lists.marks[other] == message else tables.sizes[other]
            if factor == 1:
                plan.members[members] = table
                members += 1
                continue
            lists.waiting[left] = table
            left += 1
            entries = tables.offsets[table + 1] - tables.offsets[table]
            if entries > largest and (end == first or joint * factor <= limit):
                chosen, largest, growth = table, entries, factor
        waiting = left
        if chosen < 0:
            break
        joint *= growth
        for other in tables.variables[tables.starts[chosen] : tables.starts[chosen + 1]]:
            if lists.marks[other] != message:
                lists.marks[other], at = message, end
                end += 1
                while at > first and lists.places[tables.variables[at - 1]] < lists.places[other]:
                    tables.variables[at] = tables.variables[at - 1]  # the next to be eliminated changes fastest
                    at -= 1
                tables.variables[at] = other
    tables.starts[message + 1], plan.member_starts[message + 1] = end, members
    return waiting


@inlined
def _file(tables: Factors, plan: Plan, lists: _Lists, table: int) -> None:
    """Put the table into the bucket of its first variable in the order."""
    home = len(tables.sizes)
    for variable in tables.variables[tables.starts[table] : tables.starts[table + 1]]:
        if lists.places[variable] < lists.places[home]:
            home = variable
    plan.homes[table], lists.nexts[table], lists.firsts[home] = home, lists.firsts[home], table
