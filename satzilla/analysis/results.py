"""What an analysis finds.

A `cost` is the mean PAR10 over the instances that some solver solves or, without a cutoff, the mean quality, negated
if it is maximised. Contributions are in the same unit, and more is better.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from satzilla.evaluation import Estimate
from satzilla.scenario import Scenario


class SolverResult(NamedTuple):
    rank: int  # by cost; ties share the better rank
    solved: Estimate
    cost: Estimate
    par2: float | None
    unique: Estimate  # how many instances no other solver solves
    marginal: Estimate  # the virtual best's cost without it, less that with it
    shapley: Estimate
    selector_marginal: Estimate | None  # a retrained selector's cost without it, less that with it
    cluster: int | None  # None if no other solver is like it
    unique_instances: tuple[str, ...]


class Cluster(NamedTuple):
    """Similar solvers, removed together."""

    cluster: int
    unique: Estimate
    marginal: Estimate
    shapley: Estimate  # the sum of its members'
    solvers: tuple[str, ...]


class Subset(NamedTuple):
    """The virtual best of the best portfolio of one size."""

    size: int
    solved: Estimate
    cost: Estimate
    closed_gap: float  # of the way from the single best solver to the virtual best of all
    solvers: tuple[str, ...]


class Share(NamedTuple):
    """One solver on a group of instances."""

    solved: int
    cost: float
    marginal: float
    shapley: float


class Group(NamedTuple):
    """The solved instances of one family, or with one answer."""

    instances: int
    single_best: str
    single_best_cost: float
    virtual_best_cost: float
    solvers: Mapping[str, Share]


class Addition(NamedTuple):
    """A new solver beside the others, taking the better result on each instance."""

    solver: str
    against: str  # "virtual best" of the others, or the trained "portfolio"
    old_cost: float
    new_cost: float
    gain: Estimate
    newly_solved: Estimate
    better_on: int
    most_like: str
    correlation: float


class StageResult(NamedTuple):
    seconds: Estimate  # the mean over instances
    time_share: float
    solved: Estimate


class Importance(NamedTuple):
    """What happens when the values are swapped for those of other instances."""

    loss: Estimate  # the rise in the portfolio's cost
    choice_changed: float  # the share of instances on which another solver gets the longest slot


class SelectorResult(NamedTuple):
    """A real portfolio: a selector out of fold, or a trained one."""

    method: str
    solved: Estimate
    cost: Estimate


@dataclass(frozen=True, eq=False)
class Analysis:
    scenario: Scenario = field(repr=False)  # only the instances that some solver solves
    left_out: int  # because no solver solves them
    virtual_best: Estimate
    solvers: Mapping[str, SolverResult]  # by falling Shapley value
    clusters: Sequence[Cluster]
    portfolios: Sequence[Subset]
    families: Mapping[str, Group]
    answers: Mapping[str, Group]
    correlations: np.ndarray = field(repr=False)  # Spearman's, between `scenario.solvers`
    similarity_order: Sequence[int] = field(repr=False)  # of those, with similar ones together
    added: Sequence[Addition] = ()
    selector: SelectorResult | None = None
    stages: Mapping[str, StageResult] = field(default_factory=dict)
    feature_steps: Mapping[str, Importance] = field(default_factory=dict)  # the most important first
    features: Mapping[str, Importance] = field(default_factory=dict)

    @property
    def single_best(self) -> str:
        return min(self.solvers, key=lambda name: self.solvers[name].rank)
