"""Elitist iterated racing (López-Ibáñez et al., 2016): candidates are drawn around the last race's elites."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.racing import FIRST_TEST, field_size, race
from satzilla.hydra.study import Study

FIRST_DEVIATION = 0.5  # of the range
DRAWS = 100  # for one legal candidate


class _Distribution(NamedTuple):
    deviation: float  # of every numeric and ordinal parameter
    chances: dict[int, np.ndarray]  # of each categorical's values, by column


def irace(study: Study) -> Lane[None]:
    history, space = study.history, study.space
    dimensions = max(1, int((space.sizes > 1).sum()))
    planned = survivors = int(2 + math.log2(dimensions))
    sizes = {int(column): int(space.sizes[column]) for column in np.flatnonzero(space.categorical)}
    uniform = _Distribution(FIRST_DEVIATION, {column: np.full(size, 1 / size) for column, size in sizes.items()})
    yield from study.evaluate(study.incumbent, [0])
    elites, number = dict.fromkeys(study.openers, uniform), 0
    while True:
        number += 1
        planned = max(planned, number)  # leftover budget buys further races
        runs = study.runs_left() // (planned - number + 1)
        new = field_size(study, runs // (FIRST_TEST + min(5, number)) - len(elites))
        if number == 1:
            field = {study.random_configuration(): uniform for _ in range(new)}
        else:
            shrink, pull = new ** (-1 / dimensions), (number - 1) / planned
            elites = {c: _narrowed(study, c, model, shrink, pull, dimensions) for c, model in elites.items()}
            field = _offspring(study, elites, new)
            if len(field.keys() - elites.keys()) < new / 2:  # so many duplicates call for a soft restart
                elites = {c: _widened(model, shrink) for c, model in elites.items()}
                field = _offspring(study, elites, new)
        field = {study.incumbent: uniform} | field | elites
        entrants = [*elites, *field]
        alive = yield from race(study, entrants, {*elites, study.incumbent}, survivors, runs)
        elites = {c: field.get(c, uniform) for c in alive[:survivors] if c not in history.barred} or {
            study.incumbent: uniform
        }


def _narrowed(
    study: Study, elite: int, model: _Distribution, shrink: float, pull: float, dimensions: int
) -> _Distribution:
    point, chances = study.history.points[elite], {}
    for column, old in model.chances.items():
        pulled = (1 - pull) * old + pull * (np.arange(len(old)) == int(point[column] * len(old)))
        limited = np.minimum(pulled, 0.2 ** (1 / dimensions))
        chances[column] = limited / limited.sum()
    return _Distribution(model.deviation * shrink, chances)


def _widened(model: _Distribution, shrink: float) -> _Distribution:
    chances = {column: 0.9 * old + 0.1 * old.max() for column, old in model.chances.items()}
    deviation = min(model.deviation / shrink**2, FIRST_DEVIATION * shrink)
    return _Distribution(deviation, {column: new / new.sum() for column, new in chances.items()})


def _offspring(study: Study, elites: dict[int, _Distribution], count: int) -> dict[int, _Distribution]:
    """The better an elite's rank, the likelier it is the parent. A child inherits its distribution."""
    weights, children = np.arange(len(elites), 0, -1), {}
    for parent in study.rng.choice(list(elites), count, p=weights / weights.sum()).tolist():
        draws = (_draw(study, study.history.points[parent], elites[parent]) for _ in range(DRAWS))
        if (point := next((draw for draw in draws if study.space.legal(draw[None])[0]), None)) is not None:
            children[study.history.configuration(point)] = elites[parent]
    return children


def _draw(study: Study, parent: np.ndarray, model: _Distribution) -> np.ndarray:
    """A truncated normal around the parent. What is inactive in the parent is drawn uniformly."""
    deviation, levels = max(model.deviation, 1e-12), study.rng.random(len(parent))
    low, high = ndtr(-parent / deviation), ndtr((1 - parent) / deviation)
    point = np.clip(parent + deviation * ndtri(low + levels * (high - low)), 0, 1)
    for column, chances in model.chances.items():
        point[column] = (np.searchsorted(chances.cumsum()[:-1], levels[column]) + 0.5) / len(chances)
    return np.where(study.space.active(parent[None])[0], point, levels)
