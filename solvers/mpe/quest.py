"""What all searches on one network share: its simplified core, the best assignment so far, and the bound."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.layout import Factors, integers
from satzilla.solvers.mpe.network import Network, slack
from satzilla.solvers.mpe.ordering import Order, greedy_order
from satzilla.solvers.mpe.restriction import Restriction, allowing, prune, restrict
from satzilla.solvers.native.rng import seeded

MAX_MESSAGE_ENTRIES = 1 << 27  # of one elimination: 1 GiB
# A search never ends by itself. It pauses often, and yields its work since the last pause, in rough nanoseconds.
Search = Iterator[int]


def conditioned(network: Network) -> Restriction | None:
    """Without the values that the evidence rules out, or None if that shows it to be impossible."""
    observed, values = np.array(network.question.evidence, np.int64).reshape(-1, 2).T
    allowed = allowing(network.factors, observed, values)
    return restrict(network.factors, allowed) if prune(network.factors, allowed) else None


class Quest:
    """Searches work on `core`, whose scores are the network's log probabilities."""

    def __init__(self, network: Network, given: Restriction, elimination_size: int, seed: int) -> None:
        """Variables whose joint table has at most `elimination_size` entries are eliminated exactly."""
        self._network, self._given = network, given
        self.rng, self.bits = np.random.default_rng(seed), seeded(seed)
        limit = min(elimination_size, MAX_MESSAGE_ENTRIES // max(1, len(given.free)))
        order = greedy_order(given.factors, self.rng, limit=limit).variables
        self._buckets = Buckets(given.factors, order, limit)
        if not self._buckets.exact:  # the order's graph ran out of room, and missed a table that is too large
            order = order[: np.argmax(np.diff(self._buckets.plan.made) > 1)]
            self._buckets = Buckets(given.factors, order)
        self._buckets.eliminate()
        allowed = allowing(given.factors, order, integers(len(order)))
        self._rest = restrict(self._buckets.tables, allowed, self._buckets.left_over())
        self.core: Factors = self._rest.factors
        self.best, self.score = self.random_assignment(), -math.inf
        self.bound = float(self.core.maxima().sum())
        self._model: np.ndarray | None = None
        self.offer(self.best)

    @cached_property
    def order(self) -> Order:
        """Of the core, by min-fill."""
        return greedy_order(self.core, self.rng)

    @property
    def goal(self) -> float:
        """The score at which the quest is over."""
        target = self._network.question.target
        goal = self.bound if target is None else min(target, self.bound)
        return goal - slack(goal)

    @property
    def over(self) -> bool:
        return self.bound == -math.inf or (self.score > -math.inf and self.score >= self.goal)

    def random_assignment(self) -> np.ndarray:
        return self.rng.integers(self.core.sizes)

    def offer(self, assignment: np.ndarray) -> None:
        if (score := self.core.score(assignment)) > self.score:
            self.best, self.score = assignment.copy(), score
            self._model = self._given.lift(self._buckets.assign(self.bits, self._rest.lift(assignment)))
            if self._network.report:
                self._network.report(self._model)

    def eliminating(self, buckets: Buckets, matching: bool = True) -> Iterator[int]:
        """Take in the bound of these buckets, and return to the caller with their messages computed."""
        yield from buckets.eliminating(matching)
        self.bound = min(self.bound, buckets.bound())

    def answer(self) -> Answer:
        return Answer(Outcome.UNSAT) if self._model is None else Answer(Outcome.SAT, self._model)


def affordable_buckets(factors: Factors, order: np.ndarray, limit: float, entries: float) -> Buckets:
    """With the limit lowered until the messages have at most so many entries, if that can be."""
    most = len(factors.values) + min(entries, MAX_MESSAGE_ENTRIES)
    while (buckets := Buckets(factors, order, limit)).entries > most and limit > 1:
        limit /= 2
    return buckets
