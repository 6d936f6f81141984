import numpy as np
import pytest

from satzilla.selectors.trees import Grower, Growth, joined, leaf_means


def error(targets, weights, left):
    sides = [side for side in (left, ~left) if weights[side].sum()]
    return sum(weights[s] @ ((targets[s] - np.average(targets[s], 0, weights[s])) ** 2).sum(axis=1) for s in sides)


@pytest.mark.parametrize("seed", range(10))
def test_the_root_has_the_best_split(seed):
    rng = np.random.default_rng(seed)
    values, targets, weights = rng.integers(6, size=(40, 4)) * 1.0, rng.random((40, 2)), rng.integers(3, size=40)
    values[rng.random(values.shape) < 0.1] = np.nan
    grower = Grower(values, rng)
    forest, _ = grower.grow(targets, weights[None], Growth(4, 1, False))
    best = min(error(targets, weights, ~(column > cut)) for column in values.T for cut in range(-1, 6))
    assert error(targets, weights, grower.ranks[:, forest.feature[0]] <= forest.cut[0]) == pytest.approx(best)


@pytest.mark.parametrize("random_cuts", [False, True])
def test_full_trees_fit_exactly_and_numpy_finds_the_same_leaves(random_cuts):
    rng = np.random.default_rng(0)
    values, target, weights = rng.normal(size=(60, 3)), rng.random(60), np.ones((5, 60))
    forest, leaves = Grower(values, rng).grow(target, weights, Growth(1, 1, random_cuts))
    assert leaf_means(forest, leaves, weights, target)[leaves] == pytest.approx(np.tile(target, (5, 1)))
    both = joined([forest, forest])
    both.check(3)
    assert (np.vstack([leaves, leaves + len(forest.left)]) == both.leaves(values).T).all()


def test_leaves_are_no_smaller_than_asked():
    rng = np.random.default_rng(0)
    _, leaves = Grower(rng.random((99, 3)), rng).grow(rng.random(99), np.ones((9, 99)), Growth(2, 4, True))
    assert np.unique(leaves, return_counts=True)[1].min() == 4
