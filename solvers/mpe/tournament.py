"""The least of some keys that change: a binary tree in one array, whose second half holds the keys."""

import numpy as np

from satzilla.solvers.native import inlined


def tournament(count: int) -> np.ndarray:
    """With every key infinite. The least is at index 1."""
    return np.full(2 * max(count, 1), np.inf)


@inlined
def set_key(tree: np.ndarray, item: int, key: float) -> None:
    node = len(tree) // 2 + item
    while node and tree[node] != key:
        tree[node] = key
        key = min(key, tree[node ^ 1])
        node >>= 1


@inlined
def winner(tree: np.ndarray) -> int:
    node = 1
    while node < len(tree) // 2:
        node = 2 * node + (tree[2 * node] != tree[node])
    return node - len(tree) // 2
