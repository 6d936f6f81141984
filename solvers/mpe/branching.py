"""Depth-first branch and bound with the mini-bucket heuristic, on the AND/OR tree (Marinescu and Dechter, 2009).

Variables are assigned in reverse elimination order. Below a variable, the parts of the network that no longer touch
are solved one by one, and each part's result is kept under the values that it depends on, its *context*.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.buckets import Buckets, entry_of, stride_of
from satzilla.solvers.mpe.layout import Factors, integers, starts_of
from satzilla.solvers.mpe.partition import Plan
from satzilla.solvers.mpe.pseudotree import Tree, pseudotree
from satzilla.solvers.native import inlined, kernel

SLICE = 2_000_000
CACHE_BITS = range(14, 24)
TIE = 1e-11  # no branch is entered for a smaller gain
RETRACE = 1e-7  # relative: how far below a part's known optimum the search for its assignment starts
NODE, TOP, FRESH = range(3)  # the fields of `cursor`


class _State(NamedTuple):
    """By node, since each is on the stack at most once."""

    assignment: np.ndarray
    choices: np.ndarray  # the best value so far
    pending: np.ndarray  # the place in `Tree.children` of the next child to solve, or -1 if a value is to be chosen
    keys: np.ndarray  # in the cache
    needs: np.ndarray  # the score to beat
    bests: np.ndarray  # the best score that did, or -inf
    misses: np.ndarray  # the highest bound of a value that did not
    hopes: np.ndarray  # the bound of the current value
    shares: np.ndarray  # the node's part in its parent's hope
    optima: np.ndarray  # its part in its parent's best
    slots: np.ndarray  # where each node's `bounds` start
    bounds: np.ndarray  # by value; -inf once it has been tried
    entries: np.ndarray  # by message: its entry for value 0 of the variable whose bucket it is in
    cache_keys: np.ndarray  # twice the key, plus 1 if the score is exact and not just a bound
    cache_scores: np.ndarray
    cursor: np.ndarray


class Branching:
    def __init__(self, buckets: Buckets, incumbent: float) -> None:
        """Looks for the best assignment that scores more than `incumbent`."""
        self._buckets, self._tree = buckets, pseudotree(buckets)
        root, slots = len(buckets.tables.sizes), starts_of(np.append(buckets.tables.sizes, 1))
        cache = 1 << int(np.clip(buckets.entries.bit_length(), CACHE_BITS[0], CACHE_BITS[-1]))
        self._state = _State(
            slots=slots,
            bounds=np.zeros(slots[-1]),
            entries=buckets.tables.offsets.copy(),
            cache_keys=integers(cache),
            cache_scores=np.empty(cache),
            cursor=np.array([root, root, 1]),
            **{name: integers(root + 1) for name in ("assignment", "choices", "pending", "keys")},
            **{name: np.zeros(root + 1) for name in ("needs", "bests", "misses", "hopes", "shares", "optima")},
        )
        self._state.needs[root] = incumbent

    def searching(self) -> Iterator[int]:
        """Yields the work done now and then, until the search is complete."""
        while self._state.cursor[NODE] >= 0:
            yield _search(self._buckets.tables, self._buckets.plan, self._tree, self._state)

    def optimum(self) -> np.ndarray | None:
        """None if nothing beats the incumbent."""
        return self._state.assignment[:-1] if self._state.bests[-1] > -np.inf else None


@kernel
def _search(tables: Factors, plan: Plan, tree: Tree, state: _State) -> int:
    """First solves the root for its score. Then solves each node again, from the top down, to fix its value."""
    node, fresh, work = state.cursor[NODE], state.cursor[FRESH], 0
    while work < SLICE:
        work += 25
        if fresh:
            work += _expand(tables, plan, tree, state, node)
            fresh = 0
        if state.pending[node] >= 0:
            child = _next_child(tables, plan, tree, state, node)
            if child >= 0:
                node, fresh = child, 1
            continue
        if _next_value(tree, state, node):
            continue
        exact = state.bests[node] > -np.inf
        if node != state.cursor[TOP]:
            score = state.bests[node] if exact else state.misses[node]
            key = state.keys[node]
            if key:
                slot = _cache_slot(state, key)
                state.cache_keys[slot], state.cache_scores[slot] = 2 * key + exact, score
            _settle(state, tree.parents[node], node, score, exact)
            node = tree.parents[node]
        elif node == len(tables.sizes) and not exact:
            node = -1
            break
        elif not exact:  # rounding has hidden the known optimum
            state.needs[node], fresh = -np.inf, 1
        else:
            state.assignment[node] = state.choices[node]
            if not tree.places[node]:
                node = -1
                break
            node = plan.order[tree.places[node] - 1]
            state.cursor[TOP] = node
            state.needs[node], fresh = state.optima[node] - RETRACE * (1 + abs(state.optima[node])), 1
    state.cursor[NODE], state.cursor[FRESH] = node, fresh
    return work


@inlined
def _expand(tables: Factors, plan: Plan, tree: Tree, state: _State, node: int) -> int:
    """Bound each value: by the tables in the node's bucket, and the messages that pass it on their way up."""
    state.bests[node] = state.misses[node] = -np.inf
    state.pending[node], state.assignment[node] = -1, 0
    bounds, passing, work = state.bounds[state.slots[node] : state.slots[node + 1]], 0.0, 0
    for child in tree.children[tree.child_starts[node] : tree.child_starts[node + 1]]:
        for message in tree.messages[tree.message_starts[child] : tree.message_starts[child + 1]]:
            work += 5
            if plan.homes[message] != node:
                passing += tables.values[state.entries[message] + state.assignment[plan.homes[message]]]
    for value in range(len(bounds)):
        bounds[value] = passing
    for table in tree.tables[tree.table_starts[node] : tree.table_starts[node + 1]]:
        entry, stride = entry_of(tables, table, state.assignment), 1
        if table < plan.made[0]:
            stride = stride_of(tables, table, node)
        state.entries[table] = entry
        work += 20
        for value in range(len(bounds)):
            bounds[value] += tables.values[entry + value * stride]
    return work


@inlined
def _next_value(tree: Tree, state: _State, node: int) -> bool:
    """Take the most promising value, unless none can beat the need."""
    bounds, best = state.bounds[state.slots[node] : state.slots[node + 1]], 0
    for value in range(1, len(bounds)):
        if bounds[value] > bounds[best]:
            best = value
    if bounds[best] <= state.needs[node] + TIE:
        state.misses[node] = max(state.misses[node], bounds[best])
        return False
    state.assignment[node], state.hopes[node], state.pending[node] = best, bounds[best], tree.child_starts[node]
    bounds[best] = -np.inf
    return True


@inlined
def _next_child(tables: Factors, plan: Plan, tree: Tree, state: _State, node: int) -> int:
    """The child that has to be searched next, or -1 if this step needed no search."""
    if state.pending[node] == tree.child_starts[node + 1]:
        state.bests[node] = state.needs[node] = state.hopes[node]
        state.choices[node], state.pending[node] = state.assignment[node], -1
        for child in tree.children[tree.child_starts[node] : tree.child_starts[node + 1]]:
            state.optima[child] = state.shares[child]
        return -1
    child, share = tree.children[state.pending[node]], 0.0
    state.pending[node] += 1
    for message in tree.messages[tree.message_starts[child] : tree.message_starts[child + 1]]:
        share += tables.values[state.entries[message] + state.assignment[plan.homes[message]]]
    state.shares[child], state.needs[child] = share, state.needs[node] - (state.hopes[node] - share)
    if tree.exact[child]:
        return -1
    key = 0
    if tree.first_keys[child]:
        for variable in tree.contexts[child, : tree.context_lengths[child]]:
            key = key * tables.sizes[variable] + state.assignment[variable]
        key += tree.first_keys[child]
        slot = _cache_slot(state, key)
        exact, score = state.cache_keys[slot] & 1, state.cache_scores[slot]
        if state.cache_keys[slot] >> 1 == key and (exact or score <= state.needs[child] + TIE):
            _settle(state, node, child, score, exact)
            return -1
    state.keys[child] = key
    return child


@inlined
def _settle(state: _State, node: int, child: int, score: float, exact: bool) -> None:
    """Put the child's score in the place of its bound, and give up the node's value if that is its end."""
    state.hopes[node] += score - state.shares[child]
    state.shares[child] = score
    if not exact or state.hopes[node] <= state.needs[node]:
        state.misses[node], state.pending[node] = max(state.misses[node], state.hopes[node]), -1


@inlined
def _cache_slot(state: _State, key: int) -> int:
    return (key * 0x1E3779B97F4A7C15 >> 36) & (len(state.cache_keys) - 1)
