"""Solvers that behave alike. Twins hide each other's marginal contribution, so they are also removed together."""

import numpy as np
from scipy.cluster import hierarchy


def rank_correlations(costs: np.ndarray) -> np.ndarray:
    """Spearman's ρ for each pair of columns, with tied ranks averaged. It is 0 beside a constant column."""
    ranks = np.empty(costs.shape[::-1])
    for row, column in zip(ranks, costs.T, strict=True):  # scipy.stats takes longer to import than all this to run
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        row[:] = (counts.cumsum() - (counts + len(column)) / 2)[level]
        row /= np.linalg.norm(row) or 1
    correlations = np.clip(ranks @ ranks.T, -1, 1)
    np.fill_diagonal(correlations, 1)
    return correlations


def find_clusters(correlations: np.ndarray, similarity: float) -> tuple[list[list[int]], list[int]]:
    """Merge groups while their mean correlation reaches `similarity`.

    Returns the groups, by their first column, and an order of the columns that keeps similar ones together.
    """
    if len(correlations) == 1:
        return [[0]], [0]
    tree = hierarchy.linkage(1 - correlations[np.triu_indices(len(correlations), 1)], "average")
    groups: dict[int, list[int]] = {}
    for column, label in enumerate(hierarchy.fcluster(tree, 1 - similarity + 1e-12, "distance")):
        groups.setdefault(label, []).append(column)
    return list(groups.values()), hierarchy.leaves_list(tree).tolist()
