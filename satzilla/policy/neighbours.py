"""The model behind `auto`: a forest finds training instances like a new one, and their runs give its schedule."""

import numpy as np

from satzilla.policy.model import Model, Situation, Turns, require, require_indices, require_numbers
from satzilla.policy.planning import Runs, plan_turns
from satzilla.policy.trees import Forest, ranked

SAMPLE = 128  # examples behind one schedule
SHARPNESS = 1.6  # a power on the weights, or distant hard examples would outweigh close easy ones
STRANGER_SHARE = 0.75  # of the time goes to the general solver on an instance unlike any example


class Neighbours(Model):
    """Without a cutoff there are no `runs`, and `costs` holds qualities."""

    UNIT = "expected PAR10"
    READS_GAPS = True

    forest: Forest
    starts: np.ndarray  # node n holds the examples members[starts[n]:starts[n + 1]]
    members: np.ndarray
    prior: float  # the share of the weight that all examples get alike
    costs: np.ndarray  # by solver and example
    runs: Runs | None
    ranks: np.ndarray  # of the examples' features
    strange: tuple[float, float]  # between these distances from the nearest example, an instance becomes a stranger

    def weights(self, leaves: np.ndarray, without: int | None = None) -> np.ndarray:
        """Each example's weight for an instance in these leaves. `without` leaves out one that is in them all."""
        examples, first = self.costs.shape[1], self.starts[leaves].astype(np.int64)
        sizes = self.starts[leaves + 1] - first
        members = self.members[np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)]
        shared = np.bincount(members, np.repeat(1 / np.maximum(sizes - (without is not None), 1), sizes), examples)
        near = shared**SHARPNESS
        counted = np.arange(examples) != without
        return counted * (near * ((1 - self.prior) / max(near @ counted, 1e-9)) + self.prior / examples)

    def predict(self, values: np.ndarray) -> np.ndarray:
        return np.array([self.costs @ self.weights(leaves) for leaves in self.forest.leaves(values)])

    def advise(self, values: np.ndarray, situation: Situation) -> tuple[np.ndarray, list[Turns] | None]:
        weights = np.array([self.weights(leaves) for leaves in self.forest.leaves(values)])
        distances = np.array([distances_to(self.ranks, row).min() for row in ranked(values, self.forest.edges)])
        return self.advise_like(weights, distances, situation)

    def advise_like(
        self, weights: np.ndarray, distances: np.ndarray, situation: Situation
    ) -> tuple[np.ndarray, list[Turns] | None]:
        """`advise`, given for each instance the examples' weights and the distance to the nearest."""
        if self.runs is None:
            return weights @ self.costs.T, None
        turns, reserved = [], np.interp(distances, self.strange, (0, STRANGER_SHARE))
        for row, left, spent, general in zip(weights, situation.left, situation.spent, reserved, strict=True):
            examples, shares = sampled(row, SAMPLE)
            turns.append(plan_turns(self.runs.among(examples), shares, left, spent, situation.resumes, general))
        return weights @ self.costs.T, turns

    def team(self, values: np.ndarray) -> np.ndarray:
        return cover(self.costs, self.weights(self.forest.leaves(values[None])[0]), len(self.costs))

    def check(self, features: int, solvers: int) -> None:
        examples = len(self.ranks)
        require(examples and 0 < self.prior <= 1 and len(self.strange) == 2 and min(self.strange) >= 0, "settings")
        self.forest.check(features)
        require_indices(self.ranks, 256, examples, features)
        require_numbers(self.costs, solvers, examples)
        require_indices(self.members, examples, len(self.members))
        require_indices(self.starts, len(self.members) + 1, len(self.forest.left) + 1)
        require((self.starts[1:] >= self.starts[:-1]).all(), "neighbourhoods")
        if self.runs is not None:
            self.runs.check(solvers, examples)


def distances_to(ranks: np.ndarray, row: np.ndarray) -> np.ndarray:
    """The mean difference in rank between each example and one instance."""
    return (np.maximum(ranks, row) - np.minimum(ranks, row)).sum(axis=1, dtype=np.int32) / len(row)


def sampled(weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Priority sampling (Duffield, Lund and Thorup, 2007): heavy examples stay, and a few light ones stand for all."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / (np.arange(1, len(weights) + 1) * 0.6180339887498949 % 1)  # evenly spread, and repeatable
    order = np.argpartition(-priorities, size)
    return order[:size], np.maximum(weights[order[:size]], priorities[order[size]])


def cover(costs: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Up to `size` rows of `costs`, each the one that most lowers the weighted minimum of those before it."""
    alone, best = costs @ weights, np.full(costs.shape[1], np.inf)
    rest, chosen = list(np.argsort(alone, kind="stable")), list[int]()
    while rest and len(chosen) < size:
        chosen.append(rest.pop(int((np.minimum(costs[rest], best) @ weights).argmin())))
        best = np.minimum(best, costs[chosen[-1]])
    return np.array(chosen, int)
