"""Models that go by distance between feature vectors."""

import numpy as np

from satzilla.policy.linear import Scaling
from satzilla.policy.model import Model, Situation, Turns, require, require_numbers


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (points**2).sum(axis=1)[:, None] - 2 * points @ others.T + (others**2).sum(axis=1)


class Clusters(Model):
    """ISAC: the costs in the nearest cluster, or over all instances if no cluster is near."""

    UNIT = "mean cost in the cluster"

    scaling: Scaling
    centres: np.ndarray
    radii: np.ndarray
    costs: np.ndarray  # by cluster and solver; the last row is for all instances

    def predict(self, values: np.ndarray) -> np.ndarray:
        distances = squared_distances(self.scaling.apply(values), self.centres)
        nearest = distances.argmin(axis=1)
        return self.costs[np.where(distances.min(axis=1) <= self.radii[nearest] ** 2, nearest, -1)]

    def check(self, features: int, solvers: int) -> None:
        require(len(self.radii), "number of clusters")
        self.scaling.check(features)
        require_numbers(self.radii, len(self.radii))
        require_numbers(self.centres, len(self.radii), features)
        require_numbers(self.costs, len(self.radii) + 1, solvers)


class Sunny(Model):
    """SUNNY: time for a few solvers that solve the nearest instances, in proportion to how many each solves."""

    UNIT = "mean cost on the neighbours"

    scaling: Scaling
    points: np.ndarray
    costs: np.ndarray  # by example and solver
    solved: np.ndarray | None  # likewise; None without a cutoff
    neighbours: int
    max_solvers: int

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.costs[self._nearest(values)].mean(axis=1)

    def advise(self, values: np.ndarray, situation: Situation) -> tuple[np.ndarray, list[Turns] | None]:
        nearest = self._nearest(values)
        costs = self.costs[nearest].mean(axis=1)
        if self.solved is None:
            return costs, None
        rows = zip(self.solved[nearest] > 0, costs, situation.left.tolist(), strict=True)
        return costs, [self._turns(*row) for row in rows]

    def _nearest(self, values: np.ndarray) -> np.ndarray:
        distances = squared_distances(self.scaling.apply(values), self.points)
        return np.argsort(distances, axis=1, kind="stable")[:, : self.neighbours]

    def _turns(self, solved: np.ndarray, costs: np.ndarray, left: float) -> Turns:
        order, open_rows, slots = np.argsort(costs, kind="stable"), np.ones(len(solved), bool), dict[int, int]()
        while len(slots) < self.max_solvers and solved[open_rows].any():
            solver = int(order[solved[open_rows][:, order].sum(axis=0).argmax()])
            slots[solver] = int(solved[:, solver].sum())
            open_rows &= ~solved[:, solver]
        slots[0] = slots.get(0, 0) + int(open_rows.sum())  # the backup solver stands in for the unsolved neighbours
        return [(s, left * slots[s] / sum(slots.values())) for s in order.tolist() if slots.get(s)]

    def check(self, features: int, solvers: int) -> None:
        require(len(self.points) and isinstance(self.neighbours, int), "neighbourhood")
        require(self.neighbours > 0 and self.max_solvers > 0, "neighbourhood")
        self.scaling.check(features)
        require_numbers(self.points, len(self.points), features)
        for table in (self.costs, self.costs if self.solved is None else self.solved):
            require_numbers(table, len(self.points), solvers)
