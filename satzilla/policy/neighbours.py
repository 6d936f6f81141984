"""The model behind `auto`: a forest finds training instances like a new one, and their runs give its schedule."""

import numpy as np

from satzilla.policy.greedy import LENGTHS, Runs, expected_costs, greedy_turns
from satzilla.policy.model import Model, Situation, Turns, require, require_indices, require_numbers
from satzilla.policy.trees import Forest


class Neighbours(Model):
    """Without a cutoff there are no `runs`, and `costs` holds qualities."""

    UNIT = "expected cost"
    READS_GAPS = True

    forest: Forest
    starts: np.ndarray  # node n holds the examples members[starts[n]:starts[n + 1]]
    members: np.ndarray
    prior: float  # the share of the weight that all examples get alike
    costs: np.ndarray  # by solver and example
    runs: Runs | None

    def weights(self, leaves: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
        """Each example's weight, for each row of leaves (-1 to skip a tree). `own` is an example to leave out."""
        examples = self.costs.shape[1]
        rows, trees = np.nonzero(leaves >= 0)
        first = self.starts[leaves[rows, trees]].astype(np.int64)
        sizes = self.starts[leaves[rows, trees] + 1] - first
        positions = np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
        cells = np.repeat(rows * examples, sizes) + self.members[positions]
        shares = np.repeat(1 / np.maximum(sizes - (own is not None), 1), sizes)
        near = np.bincount(cells, shares, len(leaves) * examples).reshape(len(leaves), examples).astype(np.float32)
        if own is not None:
            near[np.arange(len(own)), own] = 0
        weights = near * ((1 - self.prior) / np.maximum(near.sum(axis=1, keepdims=True), 1e-9)) + self.prior / examples
        if own is not None:
            weights[np.arange(len(own)), own] = 0
        return weights

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.weights(self.forest.leaves(values)) @ self.costs.T

    def advise(self, values: np.ndarray, situation: Situation) -> tuple[np.ndarray, list[Turns] | None]:
        return self.advise_like(self.weights(self.forest.leaves(values)), situation)

    def advise_like(self, weights: np.ndarray, situation: Situation) -> tuple[np.ndarray, list[Turns] | None]:
        """`advise`, given the examples' weights."""
        if self.runs is None:
            return weights @ self.costs.T, None
        survival = self.runs.survival(LENGTHS * situation.horizon)
        turns = greedy_turns(self.runs, survival, weights, situation)
        return weights @ expected_costs(survival, situation.horizon).T, turns

    def team(self, values: np.ndarray) -> np.ndarray:
        return cover(self.costs, self.weights(self.forest.leaves(values[None]))[0], len(self.costs))

    def check(self, features: int, solvers: int) -> None:
        self.forest.check(features)
        require_numbers(self.costs, solvers, self.costs.shape[-1])
        require_indices(self.members, self.costs.shape[1], len(self.members))
        require_indices(self.starts, len(self.members) + 1, len(self.forest.left) + 1)
        require((self.starts[1:] >= self.starts[:-1]).all() and 0 < self.prior <= 1, "neighbourhoods")
        if self.runs is not None:
            self.runs.check(solvers)
            require(self.runs.log_times.shape == self.costs.shape, "recorded runs")


def cover(costs: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Up to `size` rows of `costs`, each the one that most lowers the weighted minimum of those before it."""
    alone, best = costs @ weights, np.full(costs.shape[1], np.inf)
    rest, chosen = list(np.argsort(alone, kind="stable")), []
    while rest and len(chosen) < size:
        chosen.append(rest.pop(int((np.minimum(costs[rest], best) @ weights).argmin())))
        best = np.minimum(best, costs[chosen[-1]])
    return np.array(chosen, int)
