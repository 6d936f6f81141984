"""SATzilla with random forests: a censored hardness model for each solver, or a classifier for each pair."""

import math
from typing import NamedTuple

import numpy as np

from satzilla.policy.ensembles import PairwiseVotes, TreeSums, duels_lost, margins
from satzilla.policy.model import Model
from satzilla.policy.trees import Forest
from satzilla.selectors.censoring import imputed, log_costs
from satzilla.selectors.satzilla import Candidates, Satzilla
from satzilla.selectors.training import Training
from satzilla.selectors.trees import Grower, Growth, bootstrap, joined, leaf_means

EDGES = 63  # for each feature; the search for the best cut takes time in proportion to them


class Group(NamedTuple):
    """Trees whose leaves add up to one prediction."""

    forest: Forest
    leaf_values: np.ndarray
    offset: float = 0.0


def tree_sums(groups: list[Group]) -> TreeSums:
    forests, leaf_values, offsets = zip(*groups, strict=True)
    return TreeSums(forest=joined(forests), leaf_values=np.concatenate(leaf_values), offsets=np.array(offsets))


class Bagging:
    """Bootstrapped forests on one table of features."""

    def __init__(self, values: np.ndarray, trees: int, growth: Growth, rng: np.random.Generator) -> None:
        self._grower, self._growth = Grower(values, rng, EDGES), growth
        self._draws = bootstrap(rng, trees, len(values))

    def fit(self, target: np.ndarray, weights: np.ndarray | None = None) -> tuple[Group, np.ndarray]:
        """A forest and its out-of-bag predictions. With weights, the target is a sign and each tree casts a vote."""
        drawn, unseen = self._draws * (1.0 if weights is None else weights), self._draws == 0
        forest, leaves = self._grower.grow(target, drawn, self._growth)
        means = leaf_means(forest, leaves, drawn, target)
        if weights is not None:
            means = np.sign(means)
        counts = unseen.sum(axis=0)
        out_of_bag = np.where(counts, (means[leaves] * unseen).sum(axis=0) / np.maximum(counts, 1), target.mean())
        return Group(forest, means / len(drawn)), out_of_bag


class CensoredForest(Satzilla):
    """A regression forest of log runtime for each solver (Hutter, Xu, Hoos and Leyton-Brown, 2014)."""

    def __init__(self, trees: int = 30, max_solvers: int = 12, seed: int = 0) -> None:
        self.trees = trees
        self.max_solvers = max_solvers
        self.seed = seed

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        bagging = Bagging(values, self.trees, Growth(math.ceil(values.shape[1] / 3), 2, False), rng)
        bounds, censored, most = log_costs(training)
        fits = [
            bagging.fit(imputed(lambda target: bagging.fit(target)[1], *columns, most, rounds=2))
            for columns in zip(bounds.T, censored.T, strict=True)
        ]
        validation = np.column_stack([out_of_bag for _, out_of_bag in fits])
        return Candidates(lambda subset: validation[:, subset], lambda subset: tree_sums([fits[s][0] for s in subset]))


class Pairwise(Satzilla):
    """SATzilla-11: a cost-weighted classification forest for each pair of solvers, and a vote."""

    def __init__(self, trees: int = 99, max_solvers: int = 12, seed: int = 0) -> None:
        self.trees = trees
        self.max_solvers = max_solvers
        self.seed = seed

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        bagging = Bagging(values, self.trees, Growth(int(math.log2(values.shape[1])) + 1, 1, False), rng)
        solvers = training.costs.shape[1]
        groups, votes = {}, []
        for first, second in zip(*np.triu_indices(solvers, 1), strict=True):
            lead = training.costs[:, second] - training.costs[:, first]
            groups[first, second], out_of_bag = bagging.fit(np.sign(lead), np.abs(lead))
            votes.append(out_of_bag)
        table = margins(np.column_stack(votes), solvers)

        def model(subset: np.ndarray) -> Model:
            duels = tree_sums([group for pair, group in groups.items() if set(pair) <= set(subset)])
            return PairwiseVotes(duels=duels, solvers=len(subset))

        return Candidates(lambda subset: duels_lost(table[:, subset[:, None], subset]), model)


class Satzilla12(Pairwise):
    """Adds a forest that foresees when the features would take too long."""

    def _feature_time(self, values: np.ndarray, log_seconds: np.ndarray, rng: np.random.Generator) -> Model:
        return tree_sums([Bagging(values, self.trees, Growth(2, 2, False), rng).fit(log_seconds)[0]])
