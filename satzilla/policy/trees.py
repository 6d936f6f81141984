"""Decision trees over ranked features."""

from typing import NamedTuple

import numpy as np

from satzilla.policy.model import require, require_indices

LEAF = 255  # the cut of a leaf, which no rank exceeds
_STRIDE = 4  # levels, after which those that have reached a leaf are set aside


def ranked(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each value as one more than the number of its feature's edges below it; 0 if it is missing."""
    ranks = np.empty(values.shape, np.uint8)
    for column, bounds in enumerate(edges):
        ranks[:, column] = bounds.searchsorted(values[:, column]) + 1
    ranks[np.isnan(values)] = 0
    return ranks


class Forest(NamedTuple):
    """Nodes of all trees. An instance goes to `left`, or to the next node if its rank exceeds `cut`."""

    edges: np.ndarray  # by feature, ascending
    roots: np.ndarray
    feature: np.ndarray
    cut: np.ndarray
    left: np.ndarray  # a later node; a leaf points to itself

    def leaves(self, values: np.ndarray) -> np.ndarray:
        """The node that each instance reaches in each tree."""
        ranks = ranked(values, self.edges)
        nodes = np.tile(self.roots, (len(ranks), 1))
        moving, at = np.arange(nodes.size), nodes.ravel()
        rows = moving // len(self.roots) * ranks.shape[1]  # where each one's ranks start
        while len(moving):
            for _ in range(_STRIDE):
                at = self.left.take(at) + (ranks.take(rows + self.feature.take(at)) > self.cut.take(at))
            nodes.put(moving, at)
            inner = np.flatnonzero(self.cut.take(at) != LEAF)
            moving, rows, at = moving[inner], rows[inner], at[inner]
        return nodes

    def check(self, features: int) -> None:
        nodes = len(self.left)
        require(self.edges.ndim == 2 and len(self.edges) == features and self.edges.shape[1] < LEAF, "rank edges")
        require(len(self.roots), "forest")
        require_indices(self.roots, nodes, len(self.roots))
        require_indices(self.feature, features, nodes)
        require_indices(self.cut, LEAF + 1, nodes)
        require_indices(self.left, nodes, nodes)
        ahead = self.left - np.arange(nodes, dtype=np.int32)
        inner = self.cut != LEAF
        require(
            ahead.min() >= 0 and ((ahead > 0) == inner).all() and not (inner & (self.left == nodes - 1)).any(), "tree"
        )
