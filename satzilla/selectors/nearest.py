"""SUNNY and ISAC."""

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.linear import Scaling
from satzilla.policy.model import Model
from satzilla.policy.nearest import Clusters, Sunny, squared_distances
from satzilla.selectors.base import Selector
from satzilla.selectors.scaling import fit_scaling
from satzilla.selectors.training import Training

_NOT_GAUSSIAN = 1.8692  # the Anderson-Darling statistic at which G-means splits (Hamerly and Elkan, 2003)


class _ByDistance(Selector):
    """A selector whose model places the instances by their scaled default features."""

    def _model(self, training: Training, scaling: Scaling, points: np.ndarray) -> Model:
        raise NotImplementedError

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        steps = training.default_steps()
        names, values = training.features(steps)
        if not names:
            return training.policy()
        scaling = fit_scaling(values)
        model = self._model(training, scaling, scaling.apply(values))
        return training.policy(steps=steps, feature_names=names, model=model)


class SunnySelector(_ByDistance):
    """SUNNY (Amadini, Gabbrielli and Mauro, 2014), with a greedy choice of at most `max_solvers` for each instance."""

    def __init__(self, neighbours: int = 16, max_solvers: int = 3, seed: int = 0) -> None:
        self.neighbours = neighbours
        self.max_solvers = max_solvers
        self.seed = seed

    def _model(self, training: Training, scaling: Scaling, points: np.ndarray) -> Model:
        return Sunny(
            scaling=scaling,
            points=points,
            costs=training.costs,
            solved=None if training.scenario.cutoff is None else training.solved.astype(np.uint8),
            neighbours=min(self.neighbours, round(len(points) ** 0.5)),
            max_solvers=self.max_solvers,
        )


class Isac(_ByDistance):
    """ISAC (Kadioglu, Malitsky, Sellmann and Tierney, 2010): the best solver of each G-means cluster."""

    def __init__(self, min_cluster: int = 15, seed: int = 0) -> None:
        self.min_cluster = min_cluster
        self.seed = seed

    def _model(self, training: Training, scaling: Scaling, points: np.ndarray) -> Model:
        centres = g_means(points, min(self.min_cluster, max(2, len(points) // 4)))
        squares = squared_distances(points, centres)
        nearest, distances = squares.argmin(axis=1), np.sqrt(squares.min(axis=1).clip(0))
        members = [nearest == cluster for cluster in np.unique(nearest)]
        radii = np.array([distances[rows].max() + distances[rows].std() + distances.mean() for rows in members])
        costs = np.array([*(training.costs[rows].mean(axis=0) for rows in members), training.costs.mean(axis=0)])
        return Clusters(scaling=scaling, centres=centres[np.unique(nearest)], radii=radii + 1e-6, costs=costs)


def g_means(points: np.ndarray, min_cluster: int) -> np.ndarray:
    """Centres: clusters are halved while they do not look Gaussian, and those that come out too small are dropped."""
    from scipy.stats import norm
    from sklearn.cluster import KMeans

    waiting, centres = [points], []
    while waiting:
        cluster = waiting.pop()
        if len(cluster) >= 2 * min_cluster and np.ptp(cluster, axis=0).max() > 1e-6:
            halves = KMeans(2, n_init=1, random_state=0).fit(cluster)
            along = np.sort(cluster @ np.subtract(*halves.cluster_centers_))
            z, n = (along - along.mean()) / along.std(), len(along)
            statistic = -n - (np.arange(1, 2 * n, 2) * (norm.logcdf(z) + norm.logsf(z[::-1]))).mean()
            if statistic * (1 + 4 / n - 25 / n**2) > _NOT_GAUSSIAN:
                waiting += [cluster[halves.labels_ == half] for half in (0, 1)]
                continue
        if len(cluster) >= min_cluster:
            centres.append(cluster.mean(axis=0))
    return np.array(centres or [points.mean(axis=0)])
