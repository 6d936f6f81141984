"""The elimination tree of some buckets, with what branch and bound needs to know of each node."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.layout import Incidence, integers, starts_of
from satzilla.solvers.mpe.partition import Plan
from satzilla.solvers.native import kernel

MAX_CONTEXT = 40  # variables; a larger context hardly ever comes back


class Tree(NamedTuple):
    """The nodes are the variables and, after them, a root with one value."""

    places: np.ndarray  # in the elimination order
    parents: np.ndarray
    child_starts: np.ndarray
    children: np.ndarray
    table_starts: np.ndarray
    tables: np.ndarray  # in the node's bucket
    message_starts: np.ndarray
    messages: np.ndarray  # from the node's subtree to buckets above it; their sum bounds the subtree's score
    exact: np.ndarray  # whether that bound is the score, as no bucket in the subtree was split
    contexts: np.ndarray  # the ancestors that share a factor with the subtree
    context_lengths: np.ndarray
    first_keys: np.ndarray  # a context's values are numbered from here; 0 if they are not cached


def pseudotree(buckets: Buckets) -> Tree:
    plan, sizes, root = buckets.plan, buckets.tables.sizes, len(buckets.tables.sizes)
    places, parents, exact = np.full(root + 1, root), np.full(root + 1, root), np.ones(root + 1, bool)
    places[plan.order], exact[plan.order] = np.arange(root), np.diff(plan.made) <= 1
    contexts, lengths = np.zeros((root + 1, MAX_CONTEXT), np.int32), integers(root + 1)
    _link(plan, Incidence.of(buckets.tables), parents, exact, contexts, lengths, np.full(root + 1, -1))
    message_starts = integers(root + 3)
    _route(plan, parents, message_starts[2:], integers(0))
    np.cumsum(message_starts, out=message_starts)
    messages = integers(message_starts[-1])
    _route(plan, parents, message_starts[1:], messages)
    combinations = np.where(np.arange(MAX_CONTEXT) < lengths[:, None], sizes[contexts], 1).prod(axis=1, dtype=float)
    # A context that holds all of the parent's comes up only once for each of those.
    cached = (lengths <= np.minimum(MAX_CONTEXT, lengths[parents])) & (combinations < 2.0**61 / (root + 1))
    first_keys = (1 + starts_of(np.where(cached, combinations, 0).astype(np.int64))[:-1]) * cached
    children, tables = _grouped(parents[:-1], root + 1), _grouped(plan.homes, root + 1)
    return Tree(places, parents, *children, *tables, message_starts, messages, exact, contexts, lengths, first_keys)


def _grouped(groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    return starts_of(np.bincount(groups, minlength=count)), np.argsort(groups, kind="stable")


@kernel
def _link(
    plan: Plan,
    incidence: Incidence,
    parents: np.ndarray,
    exact: np.ndarray,
    contexts: np.ndarray,
    lengths: np.ndarray,
    seen: np.ndarray,
) -> None:
    """A variable is in the context of each node on the way up from the buckets of its factors."""
    for variable in plan.order:
        seen[variable] = variable
        for table in incidence.factors[incidence.starts[variable] : incidence.starts[variable + 1]]:
            node = plan.homes[table]
            while seen[node] != variable:
                seen[node] = variable
                if lengths[node] < MAX_CONTEXT:
                    contexts[node, lengths[node]] = variable
                lengths[node] += 1
                if parents[node] == len(plan.order):
                    parents[node] = variable
                    exact[variable] &= exact[node]
                node = parents[node]


@kernel
def _route(plan: Plan, parents: np.ndarray, ends: np.ndarray, messages: np.ndarray) -> None:
    """Append each message to the list of every node that it leaves. Without room for them, only count."""
    for place in range(len(plan.order)):
        for message in range(plan.made[place], plan.made[place + 1]):
            node = plan.order[place]
            while node != plan.homes[message]:
                if len(messages):
                    messages[ends[node]] = message
                ends[node] += 1
                node = parents[node]
