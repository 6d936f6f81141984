"""Regression trees over parameters and instance features, which can average over the instances in one descent."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, random_bits, random_unit, seeded

BINS = 16  # a numeric column is cut into so many over its range within a node, which spares sorting
MOST_CATEGORIES = 63  # a set of them is a bit mask
COLUMN_SHARE = 5 / 6  # tried at each split
LEAF_SIZE = 2
MOST_DEPTH = 24


class Data(NamedTuple):
    inputs: np.ndarray  # a row for each column: the parameters, then the instance's features
    categories: np.ndarray  # of each column, or 0 if it is numeric; a category is an input's integer part
    features: np.ndarray  # a row for each feature, a column for each instance
    weights: np.ndarray  # of the instances


class Nodes(NamedTuple):
    """Of all the trees, their roots first."""

    column: np.ndarray  # -1 at a leaf
    threshold: np.ndarray  # inputs up to it go left
    members: np.ndarray  # the categories that go left, or 0 at a numeric split
    left: np.ndarray  # the right child follows it
    mean: np.ndarray
    weight: np.ndarray  # of the instances that can reach the node


class _Scratch(NamedTuple):
    rows: np.ndarray  # the sample, ordered by node
    instances: np.ndarray  # likewise
    stack: np.ndarray  # of nodes to split: number, rows from and to, instances from and to, depth
    values: np.ndarray  # of one column in one node
    targets: np.ndarray
    bins: np.ndarray  # count, sum, least and greatest input
    order: np.ndarray  # of the filled bins


class Forest:
    def __init__(self, data: Data, targets: np.ndarray, samples: list[np.ndarray], seed: int) -> None:
        """A tree for each row of `targets`, on the points that its sample lists."""
        rows, starts = np.concatenate(samples, dtype=np.int64), np.cumsum([0, *map(len, samples)])
        size = 2 * len(rows) // LEAF_SIZE + len(samples)
        self._trees = len(samples)
        self._nodes = Nodes(*(np.zeros(size, kind) for kind in (np.int64, float, np.int64, np.int64, float, float)))
        scratch = _Scratch(
            rows,
            np.arange(len(data.weights)),
            np.zeros((MOST_DEPTH + 2, 6), np.int64),
            np.empty(len(rows)),
            np.empty(len(rows)),
            np.empty((MOST_CATEGORIES, 4)),
            np.empty(MOST_CATEGORIES, np.int64),
        )
        _grow_all(data, targets, starts, self._nodes, scratch, seeded(seed))
        self._shares = self._nodes.weight * np.exp(self._nodes.mean)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Each tree's value for each row of parameters and features."""
        return self._sums(inputs, self._nodes.mean)

    def marginal(self, parameters: np.ndarray) -> np.ndarray:
        """For each tree and row, the log of the weighted sum over the instances of exp(value)."""
        return np.log(self._sums(parameters, self._shares))

    def _sums(self, inputs: np.ndarray, leaves: np.ndarray) -> np.ndarray:
        sums, stack = np.zeros((self._trees, len(inputs))), np.empty(MOST_DEPTH + 2, np.int64)
        _sum_leaves(self._nodes, leaves, np.ascontiguousarray(inputs, np.float32), stack, sums)
        return sums


@inlined
def _goes_left(tree: Nodes, node: int, value: float) -> bool:
    if tree.members[node]:
        return (tree.members[node] >> int(value)) & 1 == 1
    return value <= tree.threshold[node]


@kernel
def _sum_leaves(tree: Nodes, leaves: np.ndarray, inputs: np.ndarray, stack: np.ndarray, out: np.ndarray) -> None:
    """A split on a column that the inputs lack is taken both ways."""
    for cell in range(out.size):
        root, row = divmod(cell, len(inputs))
        stack[0], height, total = root, 1, 0.0
        while height:
            height -= 1
            node = stack[height]
            while tree.column[node] >= 0:
                column, child = tree.column[node], tree.left[node]
                if column >= inputs.shape[1]:
                    stack[height] = child + 1
                    height += 1
                elif not _goes_left(tree, node, inputs[row, column]):
                    child += 1
                node = child
            total += leaves[node]
        out[root, row] = total


@kernel
def _grow_all(
    data: Data, targets: np.ndarray, starts: np.ndarray, tree: Nodes, scratch: _Scratch, rng: np.ndarray
) -> None:
    nodes = len(targets)
    for root in range(len(targets)):
        _push(scratch.stack, 0, (root, starts[root], starts[root + 1], 0, len(scratch.instances), 0))
        nodes = _grow(data, targets[root], tree, nodes, scratch, rng)


@inlined
def _push(stack: np.ndarray, height: int, task: tuple[int, ...]) -> None:
    for field in range(len(task)):
        stack[height, field] = task[field]


@kernel
def _grow(data: Data, targets: np.ndarray, tree: Nodes, nodes: int, scratch: _Scratch, rng: np.ndarray) -> int:
    """Depth first, since after a split on a parameter both children share their instances. Returns the nodes in use."""
    stack, height = scratch.stack, 1
    columns, parameters = len(data.inputs), len(data.inputs) - len(data.features)
    while height:
        height -= 1
        node, start, end = stack[height, 0], stack[height, 1], stack[height, 2]
        first, last, depth = stack[height, 3], stack[height, 4], stack[height, 5]
        total = 0.0
        for i in range(start, end):
            total += targets[scratch.rows[i]]
        tree.mean[node], tree.column[node] = total / (end - start), -1
        for i in range(start, end):
            scratch.targets[i] = targets[scratch.rows[i]] - tree.mean[node]
        if end - start >= 2 * LEAF_SIZE and depth < MOST_DEPTH:
            gain, offset = 1e-12, random_below(rng, columns)
            for i in range(columns):
                if tree.column[node] < 0 or random_unit(rng) < COLUMN_SHARE:
                    gain = _try_column(data, (offset + i) % columns, tree, node, start, end, gain, scratch, rng)
        column = tree.column[node]
        if column < 0:
            for i in range(first, last):
                tree.weight[node] += data.weights[scratch.instances[i]]
            continue
        middle = _partition(tree, node, data.inputs[column], scratch.rows, start, end)
        left_last, right_first = last, first
        if column >= parameters:
            left_last = _partition(tree, node, data.features[column - parameters], scratch.instances, first, last)
            right_first = left_last
        tree.left[node] = nodes
        _push(stack, height, (nodes, start, middle, first, left_last, depth + 1))
        _push(stack, height + 1, (nodes + 1, middle, end, right_first, last, depth + 1))
        nodes, height = nodes + 2, height + 2
    return nodes


@kernel
def _partition(tree: Nodes, node: int, values: np.ndarray, items: np.ndarray, start: int, end: int) -> int:
    middle = start
    for i in range(start, end):
        if _goes_left(tree, node, values[items[i]]):
            items[i], items[middle] = items[middle], items[i]
            middle += 1
    return middle


@kernel
def _try_column(
    data: Data,
    column: int,
    tree: Nodes,
    node: int,
    start: int,
    end: int,
    best: float,
    scratch: _Scratch,
    rng: np.ndarray,
) -> float:
    """Make the column's best split the node's if it gains more than `best`. Returns the greater gain."""
    bins, order, categories = scratch.bins, scratch.order, data.categories[column]
    filled = _fill_bins(data.inputs[column], categories, start, end, scratch)
    count, total, cut = 0.0, 0.0, -1
    for i in range(filled - 1):
        count, total = count + bins[order[i], 0], total + bins[order[i], 1]
        rest = end - start - count
        gain = total * total * (end - start) / (count * rest)  # the targets are centred: the other side's sum is -total
        if min(count, rest) >= LEAF_SIZE and gain > best:
            best, cut = gain, i
    if cut < 0:
        return best
    tree.column[node], tree.members[node] = column, 0
    if categories:
        members = np.int64(random_bits(rng) >> np.uint64(1))  # categories that the node has not seen go either way
        for i in range(filled):
            members = members | (1 << order[i]) if i <= cut else members & ~(1 << order[i])
        tree.members[node] = members
    else:
        below, above = bins[order[cut], 3], bins[order[cut + 1], 2]
        tree.threshold[node] = below + 0.999 * random_unit(rng) * (above - below)
    return best


@kernel
def _fill_bins(inputs: np.ndarray, categories: int, start: int, end: int, scratch: _Scratch) -> int:
    """Returns how many are filled. They are listed in `order`: numbers ascending, categories by their mean."""
    bins, order, values = scratch.bins, scratch.order, scratch.values
    low, high = np.inf, -np.inf
    for i in range(start, end):
        values[i] = inputs[scratch.rows[i]]
        low, high = min(low, values[i]), max(high, values[i])
    if low == high:
        return 0
    count = categories if categories else min(BINS, 2 * (end - start))
    origin, scale = (0.0, 1.0) if categories else (low, (count - 0.001) / (high - low))
    for b in range(count):
        bins[b, 0], bins[b, 1], bins[b, 2], bins[b, 3] = 0.0, 0.0, np.inf, -np.inf
    for i in range(start, end):
        b = int((values[i] - origin) * scale)
        bins[b, 0] += 1
        bins[b, 1] += scratch.targets[i]
        bins[b, 2], bins[b, 3] = min(bins[b, 2], values[i]), max(bins[b, 3], values[i])
    filled = 0
    for b in range(count):
        if bins[b, 0]:
            place = filled
            while (
                categories and place and bins[order[place - 1], 1] * bins[b, 0] > bins[b, 1] * bins[order[place - 1], 0]
            ):
                order[place] = order[place - 1]
                place -= 1
            order[place] = b
            filled += 1
    return filled


def prepare() -> None:
    """Compile the kernels."""
    inputs = np.zeros((1, 1), np.float32)
    Forest(Data(inputs, np.zeros(1, np.int64), inputs[:0], np.ones(1)), np.zeros((1, 1)), [np.array([0])], 0).predict(
        inputs
    )
