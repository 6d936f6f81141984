"""Large neighbourhood search: hold just enough variables for the rest to be solved exactly by elimination."""

import itertools

import numpy as np

from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.layout import Factors
from satzilla.solvers.mpe.moves import ZERO
from satzilla.solvers.mpe.network import slack
from satzilla.solvers.mpe.ordering import greedy_order
from satzilla.solvers.mpe.quest import MAX_MESSAGE_ENTRIES, Quest, Search
from satzilla.solvers.mpe.restriction import allowing, restrict
from satzilla.solvers.parameters import Settings

NOISE = 4.0  # on the fill of each variable, so that the neighbourhoods differ
GROWTH = (1, 4, 4, 16)  # of the largest table, from climb to climb
STEP_WORK = 400_000  # of a step's many small array operations


def neighbourhood_search(quest: Quest, settings: Settings) -> Search:
    """Climbs from the best assignment if another search has found a new one, and otherwise from a random one.

    Each peak is then crossed with the best assignment, which takes over every region where the peak is better.
    """
    core = quest.core
    floors = np.repeat(core.maxima() + ZERO, np.diff(core.offsets))
    soft = core._replace(values=np.where(core.values > -np.inf, core.values, floors))
    smallest = max(int(settings["neighbourhood_size"]), int(core.sizes.max()) ** 2)
    climbed = -np.inf
    for climb in itertools.count():
        limit = min(smallest * GROWTH[climb % len(GROWTH)], MAX_MESSAGE_ENTRIES // 4 // len(core.sizes))
        current = quest.best if quest.score > climbed else quest.random_assignment()
        score, failures, before = soft.score(current), 0, quest.score
        while failures < int(settings["neighbourhood_patience"]):
            current, work = _improved(soft, current, limit, quest)
            failures = 0 if (new := soft.score(current)) > score + slack(score) else failures + 1
            score = new
            quest.offer(current)
            yield work
        if score < quest.score - slack(score):
            before = quest.score
            crossed, work = _crossed(soft, current, quest.best, limit, quest)
            quest.offer(crossed)
            yield work
        climbed = quest.score if score >= quest.score - slack(score) else before


def _improved(factors: Factors, assignment: np.ndarray, limit: int, quest: Quest) -> tuple[np.ndarray, int]:
    """The best assignment in a random neighbourhood, and the work."""
    noise = NOISE * quest.rng.random(len(assignment))
    order = greedy_order(factors, quest.rng, bias=noise, limit=limit, fixing=True)
    held = np.delete(np.arange(len(assignment)), order.variables)
    part = restrict(factors, allowing(factors, held, assignment[held]))
    buckets = Buckets(part.factors, part.free.searchsorted(order.variables), limit)
    work = STEP_WORK + order.work + buckets.eliminate() + 100 * len(factors.variables)
    return part.lift(buckets.assign(quest.bits)), work


def _crossed(factors: Factors, one: np.ndarray, other: np.ndarray, limit: int, quest: Quest) -> tuple[np.ndarray, int]:
    """A good assignment that takes each value from one of the two, and is at least as good as `other`."""
    part = restrict(factors, allowing(factors, np.arange(len(one)), one, other))
    crossed, work = _improved(part.factors, (other > one)[part.free].astype(np.int64), limit, quest)
    return part.lift(crossed), work + STEP_WORK
