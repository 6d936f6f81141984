"""Models that add up the leaves of many trees."""

import numpy as np

from satzilla.policy.model import Model, require, require_numbers
from satzilla.policy.trees import Forest


class TreeSums(Model):
    """Hardness models: the trees stand in equal groups, one a solver, and a group's leaves add up to a log cost."""

    UNIT = "predicted log seconds"

    forest: Forest
    leaf_values: np.ndarray
    offsets: np.ndarray  # by group

    def predict(self, values: np.ndarray) -> np.ndarray:
        reached = self.leaf_values[self.forest.leaves(values)]
        return reached.reshape(len(values), len(self.offsets), -1).sum(axis=2) + self.offsets

    def check(self, features: int, solvers: int) -> None:
        self.forest.check(features)
        require_numbers(self.leaf_values, len(self.forest.left))
        require_numbers(self.offsets, solvers)
        require(len(self.forest.roots) % solvers == 0, "number of trees")


class PairwiseVotes(Model):
    """A group of trees for each pair of solvers, in the order of `np.triu_indices`; above 0, the first one wins."""

    UNIT = "duels lost"

    duels: TreeSums
    solvers: int

    def predict(self, values: np.ndarray) -> np.ndarray:
        return duels_lost(margins(self.duels.predict(values), self.solvers))

    def check(self, features: int, solvers: int) -> None:
        require(self.solvers == solvers > 1, "number of solvers")
        self.duels.check(features, solvers * (solvers - 1) // 2)


def margins(by_pair: np.ndarray, solvers: int) -> np.ndarray:
    """By how much each solver beats each other one, for each instance."""
    table = np.zeros((len(by_pair), solvers, solvers))
    first, second = np.triu_indices(solvers, 1)
    table[:, first, second] = by_pair
    return table - table.transpose(0, 2, 1)


def duels_lost(table: np.ndarray) -> np.ndarray:
    """Each solver's lost duels. Fractions settle ties: by the duels among the tied solvers, then by the margins."""
    lost = table < 0
    counts, solvers = lost.sum(axis=2), table.shape[1]
    among_tied = (lost & (counts[:, :, None] == counts[:, None, :])).sum(axis=2)
    return counts + (among_tied + (1 - np.tanh(table.mean(axis=2))) / 2) / (10 * solvers)
