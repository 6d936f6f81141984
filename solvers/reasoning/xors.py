"""Recover the XOR constraints that a formula spells out as clauses."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import Rows, concatenated, occurrences, rows_of_sizes, span
from satzilla.solvers.native import kernel

LONGEST = 20  # variables in one XOR, which takes half a million clauses


class Xors(NamedTuple):
    """Equation i: the variables in row i sum to `parities[i]`, modulo 2."""

    variables: Rows
    parities: np.ndarray  # bool

    def select(self, chosen: np.ndarray) -> "Xors":
        return Xors(self.variables.select(chosen), self.parities[chosen])


def recover_xors(clauses: Rows) -> tuple[Xors, np.ndarray]:
    """The equations, and for each clause the index of the equation of which it is a part, or -1.

    An XOR of k variables is the 2^(k-1) clauses on them whose numbers of negations have one parity.
    """
    sizes = clauses.sizes
    buckets = np.zeros(len(sizes), np.int32)
    bucket_sizes = np.zeros(2 << len(sizes).bit_length(), np.int32)
    promising = np.zeros(len(sizes), bool)
    _mark_promising(clauses, buckets, bucket_sizes, promising)
    equation_of = np.full(len(sizes), -1)
    lengths: list[np.intp]
    variables, lengths, parities = [np.zeros(0, np.int32)], [], []
    for size in np.flatnonzero(np.bincount(sizes[promising])):
        members = np.flatnonzero(promising & (sizes == size))
        codes = np.sort(clauses.items[clauses.starts[members, None] + np.arange(size)])
        patterns = (codes & 1) @ (1 << np.arange(size))
        keys = np.column_stack([codes >> 1, ~np.bitwise_count(patterns) & 1])
        order = np.lexsort((patterns, *keys.T))
        members, keys, patterns = members[order], keys[order], patterns[order]
        opens_group = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
        group = np.cumsum(opens_group) - 1
        is_distinct = opens_group | (np.diff(patterns, prepend=-1) != 0)
        complete = np.bincount(group[is_distinct]) == 1 << (size - 1)
        equation_of[members] = np.where(complete, len(lengths) + np.cumsum(complete) - 1, -1)[group]
        found = keys[opens_group][complete]
        variables.append(found[:, :-1].ravel())
        parities += found[:, -1].tolist()
        lengths += [size] * len(found)
    return Xors(rows_of_sizes(np.concatenate(variables), np.array(lengths, int)), np.array(parities, bool)), equation_of


def with_exactly_ones(xors: Xors, clauses: Rows, variables: int) -> Xors:
    """Also an equation for each clause whose literals exclude each other: exactly one is an odd number."""
    binary = clauses.select(clauses.sizes == 2)
    exclusive = np.zeros(len(clauses.sizes), bool)
    _mark_exclusive(clauses, binary, occurrences(binary, variables), np.zeros(2 * variables + 2, np.int64), exclusive)
    found = clauses.select(exclusive)
    has_even_negations = np.bitwise_xor.reduceat(found.items & 1, found.starts[:-1]) == 0
    members = concatenated(xors.variables, Rows(found.items >> 1, found.starts))
    return Xors(members, np.append(xors.parities, has_even_negations))


@kernel
def _mark_exclusive(clauses: Rows, binary: Rows, occurring: Rows, excluded_by: np.ndarray, found: np.ndarray) -> None:
    budget = 8 * len(clauses.items)
    for clause in range(len(found)):
        literals = clauses.items[span(clauses, clause)]
        found[clause] = len(literals) > 2 and budget > 0
        for place in range(1, len(literals)):
            if not found[clause]:
                break
            literal, pairs = literals[place], occurring.items[span(occurring, literals[place] ^ 1)]
            budget -= len(pairs)
            for pair in pairs:
                excluded_by[binary.items[2 * pair] ^ binary.items[2 * pair + 1] ^ literal] = literal
            for other in literals[:place]:
                found[clause] &= excluded_by[other] == literal


@kernel
def _mark_promising(clauses: Rows, buckets: np.ndarray, bucket_sizes: np.ndarray, promising: np.ndarray) -> None:
    """Spare most clauses the sorting: those whose variables and parity hash to a bucket with too few clauses."""
    for clause in range(len(buckets)):
        key = parity = 0
        for code in clauses.items[span(clauses, clause)]:
            scrambled = (code >> 1) * 0x9E3779B1 & 0x7FFFFFFF
            key += scrambled * scrambled >> 24
            parity ^= code & 1
        buckets[clause] = (key + parity) & (len(bucket_sizes) - 1)
        bucket_sizes[buckets[clause]] += 1
    for clause in range(len(buckets)):
        size = clauses.starts[clause + 1] - clauses.starts[clause]
        promising[clause] = size <= LONGEST and 2 * bucket_sizes[buckets[clause]] >= 1 << size
