"""The complete search: mini-buckets of growing size, each followed by branch and bound for about as long."""

import itertools
import math

import numpy as np

from satzilla.solvers.mpe.branching import Branching
from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.layout import Factors
from satzilla.solvers.mpe.network import slack
from satzilla.solvers.mpe.ordering import Order, greedy_order, sweep_levels
from satzilla.solvers.mpe.quest import MAX_MESSAGE_ENTRIES, Quest, Search, affordable_buckets
from satzilla.solvers.mpe.shifting import shifted, sweep_work
from satzilla.solvers.parameters import Settings

ORDERING_SHARE = 0.25  # of the work of a round's elimination
WORK_PER_ENTRY, WORK_PER_JOINT_ENTRY = 8, 2  # of a message, and of a joint table
LEAST_EFFORT = 1e6  # that a round is taken to cost
MAX_SWEEPS = 1000  # in a round
MAX_BRANCHING_VARIABLES = 50_000  # the tree's lists grow faster than the network


def prove(quest: Quest, settings: Settings) -> Search:
    factors, limit, growth = quest.core, float(settings["bucket_size"]), float(settings["bucket_growth"])
    orders = (_order(factors, attempt, quest.rng) for attempt in itertools.count(1))
    order, effort = quest.order, 0.0
    while True:
        for _ in range(int(ORDERING_SHARE * effort / order.work)):
            other = next(orders)
            order = min(order, other, key=lambda order: order.entries)
            yield other.work
        if order.entries <= growth * max(effort, sweep_work(factors), LEAST_EFFORT) / WORK_PER_JOINT_ENTRY:
            buckets = Buckets(factors, order.variables, order.entries)
            if buckets.exact and buckets.entries <= MAX_MESSAGE_ENTRIES:
                work = sum(quest.eliminating(buckets))  # without a pause, as this ends the quest
                quest.offer(buckets.assign(quest.bits))
                yield work
        if sweeps := min(
            math.ceil(float(settings["shifting"]) * (effort + LEAST_EFFORT) / sweep_work(factors)), MAX_SWEEPS
        ):
            factors = shifted(factors, sweeps)
            yield sweeps * sweep_work(factors)
        buckets = affordable_buckets(factors, order.variables, limit, math.inf)
        effort, last = WORK_PER_ENTRY * buckets.entries, buckets.entries * 2 > MAX_MESSAGE_ENTRIES or limit > 2**40
        yield from quest.eliminating(buckets, settings["matching"] == "on")
        quest.offer(buckets.assign(quest.bits))
        yield order.work
        if last or len(factors.sizes) <= MAX_BRANCHING_VARIABLES:
            branching = Branching(buckets, quest.score + slack(quest.score))
            allowed = math.inf if last else float(settings["branching"]) * effort
            for work in branching.searching():
                yield work
                if (allowed := allowed - work) < 0:
                    break
            else:
                if (optimum := branching.optimum()) is not None:
                    quest.offer(optimum)
                quest.bound = quest.score
                yield 0
            del branching
        del buckets  # before the next ones take their memory
        limit *= growth


def _order(factors: Factors, attempt: int, rng: np.random.Generator) -> Order:
    """Most attempts vary min-fill, and some sweep through the graph."""
    if attempt % 8 == 1:
        return greedy_order(factors, rng, bias=1e3 * sweep_levels(factors, int(rng.integers(len(factors.sizes)))))
    noise = rng.choice([0, 1.5, 3]) * rng.random(len(factors.sizes))
    return greedy_order(factors, rng, size_weight=rng.choice([0.01, 1, 4]), bias=noise)
