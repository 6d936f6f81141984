"""Recover the cardinality constraints that a formula spells out as clauses.

If each k of a group of n literals are a clause, then at most k - 1 of them are false. With k = 2 the group is a clique
of binary clauses, and such cliques also add up to the ladder and commander encodings of at-most-one.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, concatenated, occurrences, span
from satzilla.solvers.native import kernel


class Constraints(NamedTuple):
    """At least `bounds[i]` of the literals in row i are true."""

    literals: Rows
    bounds: np.ndarray  # int64


class _Growth(NamedTuple):
    """The group that is growing from one clause, its seed. Only clauses of the seed's size count."""

    clauses: Rows
    occurrences: Rows
    inside: np.ndarray  # by clause: how many of its literals are members
    covered: np.ndarray  # by clause: whether a finished group implies it
    member_for: np.ndarray  # by literal: the last seed whose group it joined
    votes: np.ndarray  # by literal: the clauses that consist of it and members
    votes_for: np.ndarray  # by literal: the seed to which its votes belong


def recover_constraints(clauses: Rows, variables: int, budget: int) -> Constraints | None:
    """The groups found in about `budget` clause visits, and the clauses that they leave. None if there is no group."""
    clauses = distinct(clauses)
    count, codes = len(clauses.sizes), 2 * variables + 2
    by_clause = np.zeros(count, np.int32), np.zeros(count, bool)
    by_literal = np.full(codes, -1, np.int32), np.zeros(codes, np.int32), np.full(codes, -1, np.int32)
    growth = _Growth(clauses, occurrences(clauses, variables), *by_clause, *by_literal)
    room = Rows(np.empty(len(clauses.items) + codes, np.int32), np.zeros(count + 1, np.int32))
    groups = Constraints(room, np.empty(count, np.int64))
    if not (found := _find_groups(growth, groups, budget)):
        return None
    rest = clauses.select(~growth.covered)
    literals = concatenated(Rows(room.items[: room.starts[found]], room.starts[: found + 1]), rest)
    return Constraints(literals, np.append(groups.bounds[:found], np.ones(len(rest.sizes), int)))


def distinct(clauses: Rows) -> Rows:
    """No clause twice, so that they can be counted. To lose one to a collision of hashes is sound."""
    kept = np.zeros(len(clauses.sizes), bool)
    _mark_first(clauses, np.zeros(2 << len(kept).bit_length(), np.uint64), kept)
    return clauses if kept.all() else clauses.select(kept)


@kernel
def _mark_first(clauses: Rows, table: np.ndarray, is_first: np.ndarray) -> None:
    for clause in range(len(is_first)):
        key = np.uint64(0)
        for code in clauses.items[span(clauses, clause)]:
            mixed = np.uint64(code) * np.uint64(0x9E3779B97F4A7C15)
            key += (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
        slot = np.int64(key >> np.uint64(32)) & (len(table) - 1)
        while table[slot] and table[slot] != key:
            slot = (slot + 1) & (len(table) - 1)
        is_first[clause] = table[slot] != key
        table[slot] = key


@kernel
def _find_groups(growth: _Growth, groups: Constraints, budget: int) -> int:
    """Grow a group greedily from each clause that none covers yet. Returns how many got larger than their seeds."""
    found = 0
    for seed in range(len(growth.covered)):
        start = groups.literals.starts[found]
        if budget < 0 or start > len(growth.clauses.items):
            break
        if growth.covered[seed]:
            continue
        literals, members = growth.clauses.items[span(growth.clauses, seed)], groups.literals.items[start:]
        size, count, subsets, literal = len(literals), 0, 0, np.int64(literals[0])
        while literal:
            members[count] = literal
            count += 1
            if count >= size:
                subsets = size if count == size else subsets * count // (count - size + 1)  # of size - 1 members
            literal = _join(growth, seed, literal, subsets)
            if count < size:
                literal = np.int64(literals[count])
        for member in members[:count]:
            visited = growth.occurrences.items[span(growth.occurrences, member)]
            budget -= len(visited)
            for clause in visited:
                growth.covered[clause] |= count > size and growth.inside[clause] == size
                growth.inside[clause] = 0
        if count > size:
            groups.bounds[found] = count - size + 1
            found += 1
            groups.literals.starts[found] = start + count
    return found


@kernel
def _join(growth: _Growth, seed: int, literal: int, subsets: int) -> int:
    """Make `literal` a member. Returns a literal that forms a clause with each of the members' `subsets`, or 0."""
    starts = growth.clauses.starts
    size = starts[seed + 1] - starts[seed]
    growth.member_for[literal] = seed
    elected = 0
    for clause in growth.occurrences.items[span(growth.occurrences, literal)]:
        if starts[clause + 1] - starts[clause] != size:
            continue
        growth.inside[clause] += 1
        if growth.inside[clause] == size - 1:
            for other in growth.clauses.items[span(growth.clauses, clause)]:
                if growth.member_for[other] != seed:
                    growth.votes[other] = growth.votes[other] + 1 if growth.votes_for[other] == seed else 1
                    growth.votes_for[other] = seed
                    if growth.votes[other] == subsets:
                        elected = other
    return elected
