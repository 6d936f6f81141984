"""Growing forests on ranked features.

scikit-learn spends about a millisecond a tree on overhead, and pairwise selection grows thousands of small trees.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satzilla.policy.trees import LEAF, Forest, ranked
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, seeded


class Growth(NamedTuple):
    """How trees are split: to minimise the weighted squared error, which for 0/1 targets is the Gini index."""

    tries: int  # features tried at a node
    min_leaf: int
    random_cuts: bool  # one random cut a feature (extremely randomised trees), not its best


class _Work(NamedTuple):
    rows: np.ndarray  # those in the tree's sample, each node's together
    features: np.ndarray
    sums: np.ndarray  # by rank: the number of rows, their weight, and each weighted target
    total: np.ndarray  # the same for the node
    stack: np.ndarray  # (node, first row, end row)
    rng: np.ndarray


def rank_edges(values: np.ndarray, count: int = 254) -> np.ndarray:
    """For each feature, `count` edges at its quantiles, each halfway between two values that occur."""
    edges = np.zeros((values.shape[1], count))
    for target, column in zip(edges, values.T, strict=True):
        known = np.sort(column[~np.isnan(column)])
        if len(known):
            below = known[((np.arange(count) + 0.5) * len(known) / count).astype(int)]
            above = known[np.minimum(known.searchsorted(below, side="right"), len(known) - 1)]
            target[:] = below / 2 + above / 2
    return edges


class Grower:
    """Grows batches of trees on one table of features, and joins them into a forest."""

    def __init__(self, values: np.ndarray, rng: np.random.Generator, edges: int = 254) -> None:
        self.edges = rank_edges(values, edges)
        self.ranks = ranked(values, self.edges)
        self._columns = np.ascontiguousarray(self.ranks.T)
        self._rng = seeded(int(rng.integers(2**63)))

    def grow(self, targets: np.ndarray, weights: np.ndarray, growth: Growth) -> tuple[Forest, np.ndarray]:
        """A tree for each row of weights, and the leaf of every instance in every tree, even where its weight is 0."""
        trees, rows = weights.shape
        targets = np.ascontiguousarray(np.column_stack([np.ones(rows), np.ones(rows), targets]))
        room = 2 * np.count_nonzero(weights) + trees
        forest = Forest(self.edges, *(np.zeros(n, t) for n, t in zip((trees, room, room, room), _TYPES, strict=True)))
        sums, stack = np.zeros((LEAF + 1, targets.shape[1])), np.zeros((rows + 1, 3), np.int64)
        work = _Work(np.arange(rows), np.arange(len(self.edges)), sums, sums[0].copy(), stack, self._rng)
        leaves = np.zeros((trees, rows), np.int32)
        used = _grow(self._columns, targets, np.ascontiguousarray(weights, float), growth, work, forest, leaves)
        return Forest(self.edges, forest.roots, *(array[:used].copy() for array in forest[2:])), leaves


_TYPES = (np.int32, np.int32, np.uint8, np.int32)


def joined(forests: Sequence[Forest]) -> Forest:
    """One forest of all the trees in their order, with compact arrays."""
    offsets = np.cumsum([0, *(len(forest.left) for forest in forests[:-1])], dtype=np.int32)
    shifted = [
        (f.roots + offset, f.feature, f.cut, f.left + offset) for f, offset in zip(forests, offsets, strict=True)
    ]
    roots, feature, cut, left = map(np.concatenate, zip(*shifted, strict=True))
    return Forest(forests[0].edges, roots, feature.astype(np.min_scalar_type(feature.max())), cut, left)


def leaf_means(forest: Forest, leaves: np.ndarray, weights: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The weighted mean of the target in each leaf; 0 in other nodes."""
    totals, mass = (np.bincount(leaves.ravel(), w.ravel(), len(forest.left)) for w in (weights * target, weights))
    return (totals / np.maximum(mass, 1e-300)).astype(np.float32)


def bootstrap(rng: np.random.Generator, trees: int, rows: int) -> np.ndarray:
    """How often each tree draws each row."""
    draws = rng.integers(rows, size=(trees, rows)) + rows * np.arange(trees)[:, None]
    return np.bincount(draws.ravel(), minlength=trees * rows).reshape(trees, rows)


@kernel
def _grow(
    columns: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    growth: Growth,
    work: _Work,
    forest: Forest,
    leaves: np.ndarray,
) -> int:
    used, rows, stack = 0, work.rows, work.stack
    for tree in range(len(weights)):
        size = 0
        for row in range(len(rows)):
            if weights[tree, row] > 0:
                rows[size] = row
                size += 1
        forest.roots[tree] = used
        stack[0, 0], stack[0, 1], stack[0, 2] = used, 0, size
        used, depth = used + 1, 1
        while depth:
            depth -= 1
            node, first, end = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            feature, cut = _best_split(columns, targets, weights[tree], rows[first:end], growth, work)
            forest.feature[node], forest.cut[node], forest.left[node] = feature, cut, node
            if cut != LEAF:
                middle = first
                for i in range(first, end):
                    row = rows[i]
                    rows[i], rows[middle] = rows[middle], row
                    middle += columns[feature, row] <= cut
                forest.left[node] = used
                stack[depth, 0], stack[depth, 2] = used, middle
                stack[depth + 1, 0], stack[depth + 1, 1], stack[depth + 1, 2] = used + 1, middle, end
                used, depth = used + 2, depth + 2
        for row in range(len(rows)):
            node = forest.roots[tree]
            while forest.cut[node] != LEAF:
                node = forest.left[node] + (columns[forest.feature[node], row] > forest.cut[node])
            leaves[tree, row] = node
    return used


@kernel
def _best_split(
    columns: np.ndarray, targets: np.ndarray, weights: np.ndarray, rows: np.ndarray, growth: Growth, work: _Work
) -> tuple[int, int]:
    """A feature and a cut, which is LEAF if the node is pure or too small."""
    best, best_feature, best_cut = -1.0, 0, LEAF
    sums, total, features = work.sums, work.total, work.features
    if len(rows) < 2 * growth.min_leaf or _pure(targets, rows):
        return best_feature, best_cut
    for k in range(len(total)):
        total[k] = 0
    for row in rows:
        _add(total, targets[row], weights[row])
    tried = 0
    for position in range(len(features)):
        if tried >= growth.tries and best_cut != LEAF:
            break
        other = position + random_below(work.rng, len(features) - position)
        features[position], features[other] = features[other], features[position]
        column = columns[features[position]]
        low = high = np.int64(column[rows[0]])
        for row in rows:
            low, high = min(low, np.int64(column[row])), max(high, np.int64(column[row]))
        if low == high:
            continue
        tried += 1
        if growth.random_cuts:
            low += random_below(work.rng, high - low)
            high = low + 1
        for row in rows:
            if column[row] < high:
                _add(sums[max(low, np.int64(column[row]))], targets[row], weights[row])
        score, cut = _best_cut(sums, total, low, high, growth.min_leaf)
        if score > best:
            best, best_feature, best_cut = score, features[position], cut
    return best_feature, best_cut


@inlined
def _best_cut(sums: np.ndarray, total: np.ndarray, low: int, high: int, min_leaf: int) -> tuple[float, int]:
    """The best score and cut among the ranks from `low` up to `high`, whose sums are cleared on the way."""
    best, best_cut, below, rank = -1.0, LEAF, sums[low], low
    while rank < high:
        following = rank + 1
        while following < high and sums[following, 0] == 0:
            following += 1
        if below[0] >= min_leaf and total[0] - below[0] >= min_leaf:
            score = _score(below, total)
            if score > best:
                best, best_cut = score, (rank + following - 1) // 2
        for k in range(len(below)):
            below[k] = below[k] + sums[following, k] if following < high else 0.0
            sums[following, k] = 0
        rank = following
    return best, best_cut


@inlined
def _add(sums: np.ndarray, target: np.ndarray, weight: float) -> None:
    sums[0] += 1
    for k in range(1, len(sums)):
        sums[k] += weight * target[k]


@inlined
def _score(below: np.ndarray, total: np.ndarray) -> float:
    """The fall in squared error, times the node's weight."""
    share, spread = below[1] / total[1], 0.0
    for k in range(2, len(total)):
        spread += (below[k] - share * total[k]) ** 2
    return spread / max(share * (1 - share), 1e-12)


@inlined
def _pure(targets: np.ndarray, rows: np.ndarray) -> bool:
    for row in rows:
        for k in range(2, targets.shape[1]):
            if targets[row, k] != targets[rows[0], k]:
                return False
    return True
