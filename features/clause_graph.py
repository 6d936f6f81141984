"""Degrees and clustering in the graph that joins two clauses if one holds a literal and the other its negation."""

from typing import NamedTuple

import numpy as np

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import affordable, spread
from satzilla.features.summaries import binned_entropy, integer_stats, stats
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, seeded

# A step reads one literal or occurrence. Every clause is measured if that looks like taking at most EXACT_STEPS.
EXACT_STEPS = 20_000_000
SAMPLE_STEPS, SAMPLE_STEPS_PER_LITERAL = 3_000_000, 2
MOST_CLAUSES = 30_000
MOST_NEIGHBOURS = 512  # among more, the edges are counted in a random subset of this size
WORD = 64


class _Scratch(NamedTuple):
    seen_from: np.ndarray  # by clause: the last clause that found it as a neighbour
    neighbours: np.ndarray  # of the clause in hand
    holders: np.ndarray  # by literal: a bit for each of up to 64 neighbours that holds it
    rng: np.ndarray


def measure(formula: Reduced, seed: int) -> Measured:
    count = len(formula.lengths)
    chosen = spread(count, MOST_CLAUSES, seed)
    holders = np.zeros(2 * formula.variables + 2, np.uint64)
    scratch = _Scratch(np.full(count, -1, np.int32), np.empty(count + 1, np.int32), holders, seeded(seed))
    degrees, clustering = np.empty(len(chosen), np.int64), np.empty(len(chosen))
    limits = affordable(formula, SAMPLE_STEPS, SAMPLE_STEPS_PER_LITERAL), EXACT_STEPS, MOST_NEIGHBOURS
    done = _measure_clauses(formula.clauses, formula.occurrences, chosen, limits, scratch, degrees, clustering)
    return Measured(
        [*integer_stats(degrees[:done], count), *stats(clustering[:done]), binned_entropy(clustering[:done])]
    )


@kernel
def _measure_clauses(
    clauses: Rows,
    occurrences: Rows,
    chosen: np.ndarray,
    limits: tuple[int, int, int],
    scratch: _Scratch,
    degrees: np.ndarray,
    clustering: np.ndarray,
) -> int:
    """Returns how many of the chosen clauses were measured."""
    budget, exact_steps, most_neighbours = limits
    steps = 0
    for index, clause in enumerate(chosen):
        if steps > budget and steps / index * len(scratch.seen_from) > exact_steps:
            return index
        degree = 0
        for literal in clauses.items[span(clauses, clause)]:
            opposed = occurrences.items[span(occurrences, literal ^ 1)]
            steps += len(opposed)
            for other in opposed:
                scratch.neighbours[degree] = other
                degree += scratch.seen_from[other] != clause
                scratch.seen_from[other] = clause
        kept = min(degree, most_neighbours)
        if kept < degree:
            for place in range(kept):
                pick = place + random_below(scratch.rng, degree - place)
                scratch.neighbours[place], scratch.neighbours[pick] = (
                    scratch.neighbours[pick],
                    scratch.neighbours[place],
                )
        edges, cost = _count_edges(clauses, scratch.neighbours[:kept], scratch.holders)
        steps += cost
        triangles = edges * (degree * (degree - 1) / (kept * (kept - 1)) if kept < degree else 1.0)
        degrees[index] = degree
        clustering[index] = 2.0 * (degree + triangles) / ((degree + 1) * degree) if degree else 0.0
    return len(chosen)


@inlined
def _count_edges(clauses: Rows, nodes: np.ndarray, holders: np.ndarray) -> tuple[int, int]:
    """The edges among these clauses, and the steps taken. One read of a clause tests it against 64 earlier ones."""
    edges = steps = 0
    for first in range(0, len(nodes), WORD):
        for place, node in enumerate(nodes[first:]):
            own_bit = np.uint64(1) << np.uint64(place) if place < WORD else np.uint64(0)
            adjacent = np.uint64(0)
            literals = clauses.items[span(clauses, node)]
            for literal in literals:
                adjacent |= holders[literal ^ 1]
                holders[literal] |= own_bit
            edges += _bit_count(adjacent)
            steps += len(literals)
        for node in nodes[first : first + WORD]:
            for literal in clauses.items[span(clauses, node)]:
                holders[literal] = 0
    return edges, steps


@inlined
def _bit_count(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count
