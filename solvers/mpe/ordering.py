"""Elimination orders, by greedy play on the graph in which variables that share a factor are neighbours."""

import math
from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import Factors, Incidence, integers
from satzilla.solvers.mpe.tournament import set_key, tournament, winner
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, seeded

MAX_CLIQUE = 48  # more neighbours than this are not joined: no table could hold them anyway
TOO_LARGE = 1e12  # added to the key of a variable whose table exceeds the limit
USED, DIRTY = range(2)  # the fields of `counts`


class Order(NamedTuple):
    variables: np.ndarray
    entries: float  # of all the joint tables that exact elimination would go through
    work: int  # that finding it took


class _Graph(NamedTuple):
    heads: np.ndarray  # of each variable's list of edges; edge 0 ends a list
    links: np.ndarray
    ends: np.ndarray
    pairs: np.ndarray  # a hash set of the edges
    degrees: np.ndarray  # -1 once the variable has left
    fills: np.ndarray  # pairs of neighbours that are not joined
    logs: np.ndarray  # of the domain sizes
    weights: np.ndarray  # the logarithm of the size of the variable's joint table
    is_dirty: np.ndarray  # whether its key is out of date
    dirty: np.ndarray
    counts: np.ndarray
    near: np.ndarray
    scratch: np.ndarray


def greedy_order(
    factors: Factors,
    rng: np.random.Generator,
    *,
    size_weight: float = 0.01,
    bias: np.ndarray | None = None,
    limit: float = math.inf,
    fixing: bool = False,
) -> Order:
    """Always the variable with the least fill + `size_weight` × log table size + `bias`, ties going by chance.

    No joint table gets more than `limit` entries. Where that blocks all variables the order ends, unless `fixing`
    allows to leave random ones out, as if their values were given.
    """
    count, lengths = len(factors.sizes), np.diff(factors.starts)
    edges = min(int(lengths @ (lengths - 1)) // 2 + min(16 * count, 1 << 22) + 2000, count * count // 2 + 2)
    logs = np.log(factors.sizes)
    graph = _Graph(
        links=np.empty(2 * edges + 2, np.int32),
        ends=np.empty(2 * edges + 2, np.int32),
        pairs=integers(2 << edges.bit_length()),
        logs=logs,
        weights=logs.copy(),
        is_dirty=np.ones(count, bool),
        dirty=np.arange(count),
        counts=np.array([1, count]),
        **{name: integers(count) for name in ("heads", "degrees", "fills", "near", "scratch")},
    )
    keys, order, entries = 0.001 * rng.random(count) + (0 if bias is None else bias), integers(count), np.zeros(1)
    rules = float(size_weight), math.log(limit) + 1e-9, int(fixing)
    length = _play(factors, graph, tournament(count), keys, *rules, seeded(int(rng.integers(2**62))), order, entries)
    return Order(order[:length], float(entries[0]), 100_000 + 200 * int(graph.counts[USED]) + 300 * count)


def sweep_levels(factors: Factors, start: int) -> np.ndarray:
    """Each variable's distance from a far end of the graph. Grids and chains are best eliminated in such a sweep."""
    incidence, (levels, queue) = Incidence.of(factors), integers(2, len(factors.sizes))
    for _ in range(2):
        levels[:] = 0
        _breadth_first(factors, incidence, start, levels, queue)
        start = int(levels.argmax())
    return levels


@kernel
def _breadth_first(factors: Factors, incidence: Incidence, start: int, levels: np.ndarray, queue: np.ndarray) -> None:
    queue[0], levels[start], done, count = start, 1, 0, 1
    while done < count:
        variable = queue[done]
        done += 1
        for factor in incidence.factors[incidence.starts[variable] : incidence.starts[variable + 1]]:
            for other in factors.variables[factors.starts[factor] : factors.starts[factor + 1]]:
                if not levels[other]:
                    levels[other], queue[count] = levels[variable] + 1, other
                    count += 1


@kernel
def _play(
    factors: Factors,
    graph: _Graph,
    tree: np.ndarray,
    bias: np.ndarray,
    size_weight: float,
    limit: float,
    fixing: int,
    rng: np.ndarray,
    order: np.ndarray,
    entries: np.ndarray,
) -> int:
    for factor in range(len(factors.starts) - 1):
        _join_all(graph, factors.variables[factors.starts[factor] : factors.starts[factor + 1]])
    length = 0
    for _ in range(len(order)):
        for variable in graph.dirty[: graph.counts[DIRTY]]:
            graph.is_dirty[variable], weight = False, graph.weights[variable]
            key = graph.fills[variable] + size_weight * weight + bias[variable] + TOO_LARGE * (weight > limit)
            set_key(tree, variable, key if graph.degrees[variable] >= 0 else np.inf)
        graph.counts[DIRTY] = 0
        variable = winner(tree)
        near = graph.near[: _list_neighbours(graph, variable, graph.near)]
        if graph.weights[variable] <= limit:
            order[length] = variable
            length += 1
            entries[0] += math.exp(min(graph.weights[variable], 100.0))
            if len(near) <= MAX_CLIQUE and graph.fills[variable]:
                _join_all(graph, near)
        elif not fixing:
            break
        elif len(near):
            one, other = near[random_below(rng, len(near))], near[random_below(rng, len(near))]
            variable = one if graph.degrees[one] > graph.degrees[other] else other
        _remove(graph, variable)
    return length


@kernel
def _join_all(graph: _Graph, variables: np.ndarray) -> None:
    for place in range(len(variables)):
        for other in variables[:place]:
            one = variables[place]
            slot = _slot(graph, one, other)
            if graph.pairs[slot] or graph.counts[USED] + 2 > len(graph.links):
                continue
            common = _common(graph, one, other, 1)
            graph.pairs[slot] = _pair(one, other)
            for here, there in ((one, other), (other, one)):
                edge = graph.counts[USED]
                graph.counts[USED] += 1
                graph.links[edge], graph.ends[edge], graph.heads[here] = graph.heads[here], there, edge
                graph.fills[here] += graph.degrees[here] - common
                graph.degrees[here] += 1
                graph.weights[here] += graph.logs[there]
                _touch(graph, here)


@inlined
def _remove(graph: _Graph, variable: int) -> None:
    near = graph.near[: _list_neighbours(graph, variable, graph.near)]
    for other in near:
        common = _common(graph, variable, other, 0) if graph.fills[variable] else len(near) - 1
        graph.fills[other] -= graph.degrees[other] - 1 - common
        graph.degrees[other] -= 1
        graph.weights[other] -= graph.logs[variable]
        _touch(graph, other)
    graph.degrees[variable] = -1
    _touch(graph, variable)


@kernel
def _common(graph: _Graph, one: int, other: int, joining: int) -> int:
    """How many neighbours the two share. If they are being joined, each of those has a pair less to fill."""
    if graph.degrees[one] > graph.degrees[other]:
        one, other = other, one
    count = 0
    for third in graph.scratch[: _list_neighbours(graph, one, graph.scratch)]:
        if graph.pairs[_slot(graph, third, other)]:
            count += 1
            graph.fills[third] -= joining
            _touch(graph, third)
    return count


@inlined
def _list_neighbours(graph: _Graph, variable: int, found: np.ndarray) -> int:
    """Returns how many. Edges to variables that have left are unlinked on the way."""
    count, before, edge = 0, 0, graph.heads[variable]
    while edge:
        if graph.degrees[graph.ends[edge]] >= 0:
            found[count], before = graph.ends[edge], edge
            count += 1
        elif before:
            graph.links[before] = graph.links[edge]
        else:
            graph.heads[variable] = graph.links[edge]
        edge = graph.links[edge]
    return count


@inlined
def _pair(one: int, other: int) -> int:
    return (max(one, other) << 24 | min(one, other)) + 1


@inlined
def _slot(graph: _Graph, one: int, other: int) -> int:
    """Where the edge is, or would go."""
    pair, mask = _pair(one, other), len(graph.pairs) - 1
    slot = (pair * 0x1E3779B97F4A7C15 >> 32) & mask
    while graph.pairs[slot] and graph.pairs[slot] != pair:
        slot = (slot + 1) & mask
    return slot


@inlined
def _touch(graph: _Graph, variable: int) -> None:
    if not graph.is_dirty[variable]:
        graph.is_dirty[variable], graph.dirty[graph.counts[DIRTY]] = True, variable
        graph.counts[DIRTY] += 1
