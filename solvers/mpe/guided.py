"""Guided local search: GLS (Park, 2002) and GLS+ (Hutter, Hoos and Stützle, 2005).

At a local optimum, the worst of the current entries get a penalty, which pushes the search away from them.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import integers
from satzilla.solvers.mpe.moves import (
    LISTED,
    OPTIMA,
    WORK,
    ZERO,
    Walk,
    best_value,
    best_variable,
    going,
    move,
    recount,
    review,
    start_walk,
)
from satzilla.solvers.mpe.quest import Quest, Search
from satzilla.solvers.mpe.tournament import set_key, tournament, winner
from satzilla.solvers.mpe.walking import first_assignment, walking
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.parameters import Settings

FADED = 1e-9  # a smaller penalty is forgotten


class _Guide(NamedTuple):
    penalties: np.ndarray  # by entry
    penalised: np.ndarray  # the entries that have one
    utilities: np.ndarray  # a tournament of the factors, by the negated utility of their current entry
    worst: np.ndarray
    weight: float  # of a penalty
    smoothing: float
    interval: int
    caching: int


def guided_search(quest: Quest, settings: Settings) -> Search:
    start = yield from first_assignment(quest, settings)
    yield 0
    weighted = settings["objective"] == "log"
    walk = start_walk(quest.core, start, quest.bits, weighted)
    entries, factors = len(walk.weights), len(walk.entries)
    guide = _Guide(
        np.zeros(entries),
        integers(entries),
        tournament(factors),
        integers(factors),
        float(settings["penalty_weight"]) if weighted else 1.0,
        float(1 - float(settings["forgetting"])),
        int(settings["smoothing_interval"]),
        int(settings["caching"] == "on"),
    )
    yield from walking(quest, walk, lambda: _advance(walk, guide))


@kernel
def _advance(walk: Walk, guide: _Guide) -> None:
    if guide.utilities[1] == np.inf:
        _rate_all(walk, guide)
    while going(walk):
        if not guide.caching:
            for variable in range(len(walk.assignment)):
                review(walk, variable)
            walk.counts[WORK] += 2 * len(walk.sums)
        variable = best_variable(walk)
        if variable >= 0:
            move(walk, variable, best_value(walk, variable))
            for at in range(walk.incidence.starts[variable], walk.incidence.starts[variable + 1]):
                _rate(walk, guide, walk.incidence.factors[at])
            continue
        _penalise(walk, guide)
        walk.counts[OPTIMA] += 1
        if walk.counts[OPTIMA] % guide.interval == 0:
            _smooth(walk, guide)


@inlined
def _penalise(walk: Walk, guide: _Guide) -> None:
    """Every current entry whose utility is the largest."""
    factors, key, count = walk.factors, guide.utilities[1], 0
    while guide.utilities[1] == key < np.inf:
        guide.worst[count] = winner(guide.utilities)
        set_key(guide.utilities, guide.worst[count], np.inf)
        count += 1
    for factor in guide.worst[:count]:
        entry = walk.entries[factor]
        if not guide.penalties[entry]:
            guide.penalised[walk.counts[LISTED]] = entry
            walk.counts[LISTED] += 1
        guide.penalties[entry] += 1
        walk.weights[entry] -= guide.weight
        for variable in factors.variables[factors.starts[factor] : factors.starts[factor + 1]]:
            walk.sums[walk.slots[variable] + walk.assignment[variable]] -= guide.weight
            review(walk, variable)
        _rate(walk, guide, factor)
    walk.counts[WORK] += 100 * count + 20


@inlined
def _smooth(walk: Walk, guide: _Guide) -> None:
    kept = 0
    for entry in guide.penalised[: walk.counts[LISTED]]:
        before = guide.penalties[entry]
        after = guide.penalties[entry] = before * guide.smoothing if before > FADED else 0.0
        walk.weights[entry] += guide.weight * (before - after)
        guide.penalised[kept] = entry
        kept += after > 0
    walk.counts[LISTED] = kept
    walk.counts[WORK] += 2 * kept
    recount(walk)
    _rate_all(walk, guide)


@kernel
def _rate_all(walk: Walk, guide: _Guide) -> None:
    for factor in range(1, len(walk.entries)):
        _rate(walk, guide, factor)


@inlined
def _rate(walk: Walk, guide: _Guide, factor: int) -> None:
    entry = np.uint64(walk.entries[factor])
    set_key(guide.utilities, factor, max(walk.factors.values[entry], ZERO) / (1 + guide.penalties[entry]))
    walk.counts[WORK] += 20
