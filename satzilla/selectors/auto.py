"""The default selector."""

import numpy as np
from scipy.stats import rankdata

from satzilla.policy import Policy
from satzilla.policy.neighbours import Neighbours, distances_to
from satzilla.selectors.base import Selector
from satzilla.selectors.inner_validation import validated
from satzilla.selectors.preparation import affordable_steps, presolvers
from satzilla.selectors.static import static_policy
from satzilla.selectors.training import Training
from satzilla.selectors.trees import Grower, Growth, joined

COMPONENTS = 8  # of a forest's targets
NOISE = 5  # in ranks out of 255: a distance this much above the usual ones is no sign of a stranger
RANK_TREES = 0.75  # the share of the trees that predict the solvers' ranks
IN_BAG = 0.8  # the share of the examples that shape a tree; all of them fill its leaves


class Auto(Selector):
    """A schedule for each instance, from the blurred runs of the training instances that share its leaves.

    `prior` is the share of the weight that all training instances get alike. docs/selectors.md has the method.
    """

    def __init__(
        self, trees: int = 300, min_leaf: int = 2, prior: float = 0.01, max_solvers: int = 24, seed: int = 0
    ) -> None:
        self.trees = trees
        self.min_leaf = min_leaf
        self.prior = prior
        self.max_solvers = max_solvers
        self.seed = seed

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        training = training.first_solvers(self.max_solvers)
        training = training.rows(rng.permutation(len(training.costs)))  # inner validation tries the first rows
        steps = affordable_steps(training)
        names, values = training.features(steps)
        if not names or len(training.scenario.solvers) == 1:
            return validated(training, static_policy(training))
        model, unseen = self._neighbours(training, values, rng)
        policy = training.policy(steps=steps, feature_names=names, model=model, presolving=presolvers(training, steps))
        return validated(training, static_policy(training), policy, unseen)

    def _neighbours(
        self, training: Training, values: np.ndarray, rng: np.random.Generator
    ) -> tuple[Neighbours, np.ndarray]:
        """The model, and each example's leaves in the trees that it did not shape (-1 in the others)."""
        grower, (ranks, leads) = Grower(values, rng), _targets(training)
        in_bag = rng.random((self.trees, len(values))) < IN_BAG
        width, first = values.shape[1], round(RANK_TREES * self.trees)
        by_rank, _ = grower.grow(ranks, in_bag[:first], Growth(max(2, width // 8), self.min_leaf, False))
        by_lead, _ = grower.grow(leads, in_bag[first:], Growth(max(3, width // 5), self.min_leaf, True))
        forest = joined([by_rank, by_lead])
        leaves = forest.leaves(values)
        nearest = [np.partition(distances_to(grower.ranks, row), 1)[1] for row in grower.ranks[:300]]
        usual, rare = np.percentile(nearest, [95, 99])
        model = Neighbours(
            forest=forest,
            starts=np.cumsum(np.bincount(leaves.ravel() + 1, minlength=len(forest.left) + 1), dtype=np.int32),
            members=(np.argsort(leaves.ravel()) // leaves.shape[1]).astype(np.uint16),
            prior=self.prior,
            costs=np.ascontiguousarray(training.costs.T),
            runs=None if training.scenario.cutoff is None else training.runs(),
            ranks=grower.ranks,
            strange=(float(usual + NOISE), float(1.25 * rare + 2 * NOISE)),
        )
        return model, np.where(in_bag.T, -1, leaves)


def _targets(training: Training) -> list[np.ndarray]:
    """Targets, one for each forest: the solvers' ranks on an instance, and their log costs less their mean."""
    costs, cutoff = training.costs, training.scenario.cutoff
    if cutoff is not None:
        costs = np.log(np.maximum(costs, 1e-3 * cutoff))
    views = (rankdata(training.costs, axis=1), costs - costs.mean(axis=1, keepdims=True))
    centred = (view - view.mean(axis=0) for view in views)
    return [view @ np.linalg.svd(view, full_matrices=False)[2][:COMPONENTS].T for view in centred]
