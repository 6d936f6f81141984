"""Iterated local search (Hutter, 2004): disturb a local optimum, climb again, and mostly keep the better of the two."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import integers
from satzilla.solvers.mpe.moves import (
    HEIGHT,
    IMPROVING,
    LEAST_GAIN,
    LISTED,
    Walk,
    best_value,
    best_variable,
    going,
    move,
    restart_if_stale,
    review,
    start_walk,
)
from satzilla.solvers.mpe.quest import Quest, Search
from satzilla.solvers.mpe.walking import first_assignment, walking
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, random_unit
from satzilla.solvers.parameters import Settings


class _Trail(NamedTuple):
    variables: np.ndarray  # those that have moved since the last accepted optimum
    values: np.ndarray  # by variable: its value in that optimum, or -1 if it has not moved


def iterated_search(quest: Quest, settings: Settings) -> Search:
    start = yield from first_assignment(quest, settings)
    yield 0
    walk, trail = start_walk(quest.core, start, quest.bits), _Trail(integers(len(start)), np.full(len(start), -1))
    strength = min(int(settings["strength"]), len(np.unique(quest.core.variables)))
    rules = strength, float(settings["worsening"]), float(settings["patience"])
    yield from walking(quest, walk, lambda: _advance(walk, trail, *rules))


@kernel
def _advance(walk: Walk, trail: _Trail, strength: int, worsening: float, patience: float) -> None:
    while going(walk):
        variable = best_variable(walk)
        if variable >= 0:  # the first climb of a try
            move(walk, variable, best_value(walk, variable))
            continue
        before = walk.scores[HEIGHT]
        _disturb(walk, trail, strength)
        disturbed = walk.counts[LISTED]
        for held in (True, False):
            for variable in trail.variables[:disturbed]:
                walk.held[variable] = held
                review(walk, variable)
            _climb(walk, trail)
        rejected = walk.scores[HEIGHT] < before - LEAST_GAIN and random_unit(walk.rng) >= worsening
        for variable in trail.variables[: walk.counts[LISTED]]:
            if rejected and walk.assignment[variable] != trail.values[variable]:
                move(walk, variable, trail.values[variable])
            trail.values[variable] = -1
        walk.counts[LISTED] = 0
        restart_if_stale(walk, patience)


@inlined
def _disturb(walk: Walk, trail: _Trail, strength: int) -> None:
    """Give the variables of random factors random values, until enough of them have changed."""
    factors = walk.factors
    while walk.counts[LISTED] < strength:
        factor = random_below(walk.rng, len(walk.entries))
        for variable in factors.variables[factors.starts[factor] : factors.starts[factor + 1]]:
            value = random_below(walk.rng, factors.sizes[variable])
            if trail.values[variable] < 0 and value != walk.assignment[variable]:
                _try(walk, trail, variable, value)


@inlined
def _climb(walk: Walk, trail: _Trail) -> None:
    while walk.counts[IMPROVING]:
        variable = best_variable(walk)
        _try(walk, trail, variable, best_value(walk, variable))


@inlined
def _try(walk: Walk, trail: _Trail, variable: int, value: int) -> None:
    if trail.values[variable] < 0:
        trail.values[variable], trail.variables[walk.counts[LISTED]] = walk.assignment[variable], variable
        walk.counts[LISTED] += 1
    move(walk, variable, value)
