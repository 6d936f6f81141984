"""The default solver: the proof, GLS+ and large neighbourhoods take turns, and share the best assignment."""

import itertools

from satzilla.solvers.mpe.guided import guided_search
from satzilla.solvers.mpe.neighbourhoods import neighbourhood_search
from satzilla.solvers.mpe.proving import prove
from satzilla.solvers.mpe.quest import Quest, Search
from satzilla.solvers.parameters import Settings

VARIABLES_PER_SLICE = 500  # that a first climb gets through


def hybrid_search(quest: Quest, settings: Settings) -> Search:
    """Turns go by counted work and not by a clock, so that a seed always gives the same search."""
    # On a large network an elimination order takes long, so a climb from a random start gives an answer first.
    slices = len(quest.best) // VARIABLES_PER_SLICE
    yield from itertools.islice(guided_search(quest, {**settings, "start": "random"}), slices)
    searches = [search(quest, settings) for search in (prove, guided_search, neighbourhood_search)]
    shares = [1.0, float(settings["guided_share"]), float(settings["neighbourhood_share"])]
    spent = [0.0] * len(searches)
    while True:
        turn = spent.index(min(spent))
        work = next(searches[turn])
        spent[turn] += work / shares[turn]
        yield work
