"""What the local searches share outside their kernels: the start, and the reports to the quest."""

import math
from collections.abc import Callable, Generator

import numpy as np

from satzilla.solvers.mpe.moves import BEST, GOAL, WORK, Walk, recount
from satzilla.solvers.mpe.quest import Quest, Search, affordable_buckets
from satzilla.solvers.parameters import Settings

START_ENTRIES = 1 << 23  # of the messages behind a start, at most


def first_assignment(quest: Quest, settings: Settings) -> Generator[int, None, np.ndarray]:
    if settings["start"] == "random":
        return quest.random_assignment()
    buckets = affordable_buckets(quest.core, quest.order.variables, float(settings["start_size"]), START_ENTRIES)
    yield from quest.eliminating(buckets)
    quest.offer(assignment := buckets.assign(quest.bits))
    return assignment


def walking(quest: Quest, walk: Walk, advance: Callable[[], object]) -> Search:
    """`advance` runs a kernel for one slice."""
    exact_since = 0
    while True:
        walk.scores[BEST], walk.scores[GOAL], walk.counts[WORK] = quest.score, quest.goal, 0
        advance()
        if walk.scores[BEST] > quest.score:
            quest.offer(walk.best)
        if (exact_since := exact_since + 1) > math.isqrt(len(walk.entries)):
            recount(walk)
            exact_since = 0
        yield int(walk.counts[WORK]) + 50_000
