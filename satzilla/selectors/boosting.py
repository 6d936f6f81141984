"""SATzilla with XGBoost hardness models."""

import json
from typing import Any

import numpy as np

from satzilla.policy.trees import LEAF, Forest, ranked
from satzilla.selectors.censoring import log_costs
from satzilla.selectors.forests import EDGES, Group, tree_sums
from satzilla.selectors.satzilla import Candidates, Satzilla, out_of_fold
from satzilla.selectors.training import Training
from satzilla.selectors.trees import rank_edges


class Boosting(Satzilla):
    """An accelerated-failure-time model for each solver, which takes a stopped run as a lower bound."""

    def __init__(
        self, rounds: int = 50, depth: int = 4, learning_rate: float = 0.15, max_solvers: int = 12, seed: int = 0
    ) -> None:
        self.rounds = rounds
        self.depth = depth
        self.learning_rate = learning_rate
        self.max_solvers = max_solvers
        self.seed = seed

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        import xgboost

        edges = rank_edges(values, EDGES)
        ranks = ranked(values, edges)
        targets, censored, _ = log_costs(training)
        timed = training.scenario.cutoff is not None
        settings = {
            "max_depth": self.depth,
            "eta": self.learning_rate,
            "colsample_bytree": 0.5,
            "nthread": 1,
            "seed": int(rng.integers(2**31)),
            "base_score": float(timed),  # a margin of 0 under either objective
            **({"objective": "survival:aft", "aft_loss_distribution_scale": 1.5} if timed else {}),
        }

        def fit(rows: np.ndarray) -> list[Group]:
            data, groups = xgboost.DMatrix(ranks[rows], nthread=1), []
            for target, bound in zip(targets[rows].T, censored[rows].T, strict=True):
                centred = target - target.mean()
                if timed:
                    lower = np.exp(centred)
                    data.set_info(label_lower_bound=lower, label_upper_bound=np.where(bound, np.inf, lower))
                else:
                    data.set_label(centred)
                groups.append(flattened(xgboost.train(settings, data, self.rounds), edges, target.mean()))
            return groups

        validation = out_of_fold(lambda seen, unseen: tree_sums(fit(seen)).predict(values[unseen]), len(values), rng, 2)
        groups = fit(np.ones(len(values), bool))
        return Candidates(lambda subset: validation[:, subset], lambda subset: tree_sums([groups[s] for s in subset]))


def flattened(booster: Any, edges: np.ndarray, offset: float) -> Group:
    """The trees of a booster that was trained on ranks. XGBoost goes left below a condition, and right to left + 1."""
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    sizes = [len(tree["left_children"]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    left, feature, condition = (
        np.concatenate([tree[key] for tree in trees]) for key in ("left_children", "split_indices", "split_conditions")
    )
    leaf = left < 0
    left = np.where(leaf, np.arange(len(left)), left + np.repeat(roots, sizes)).astype(np.int32)
    cut = np.where(leaf, LEAF, np.ceil(condition) - 1).astype(np.uint8)
    forest = Forest(edges, roots, np.where(leaf, 0, feature), cut, left)
    return Group(forest, np.where(leaf, condition, 0).astype(np.float32), offset)
