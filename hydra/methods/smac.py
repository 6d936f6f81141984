"""SMAC: challengers come from a random forest of the runs so far, with random ones in between.

With several workers it is distributed SMAC (Hutter, Hoos and Leyton-Brown, 2012), made asynchronous.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.intensify import intensify
from satzilla.hydra.spaces.space import folded
from satzilla.hydra.study import Study
from satzilla.hydra.surrogate.model import Model

LEAST_RUNS = 8  # before there is a model
REFIT_GROWTH = 0.03  # the model is kept until the runs have grown by this share, so its cost for each run stays flat
RANDOM_EVERY = 3  # challengers; it keeps the model from learning only of its own proposals
CLIMBS = 10
RANDOM_STARTS = 500  # of which the best start half the climbs
KNOWN_STARTS = 100  # the configurations with the most runs, of which the best start the other half
STEPS = 10
NEIGHBOURS = 24  # tried at each step of each climb
MOST_BRANCHES = 16
ELITE = 5  # configurations around which others are drawn
SPREAD = 0.35  # the greatest standard deviation of such a draw
OPTIMISM = 0.5  # standard deviations in its favour


def smac(study: Study) -> Lane[None]:
    challengers = _challengers(study)
    return intensify(study, lambda: next(challengers))


def _challengers(study: Study) -> Iterator[int]:
    """A run for quality cannot be capped, so a wild guess costs it in full: it gets guesses near the best instead."""
    history, fitted_on, quality = study.history, 0, not study.problem.objective.runtime
    sources = itertools.cycle((_nearby, _nearby, _promising) if quality else (_promising,))
    if quality:
        yield from itertools.islice(_branches(study), MOST_BRANCHES)
    while len(history.results) < LEAST_RUNS:
        yield study.random_configuration()
    while True:
        for source in itertools.islice(sources, RANDOM_EVERY - 1):
            if not fitted_on or len(history.results) >= fitted_on + max(study.jobs, REFIT_GROWTH * fitted_on):
                model, fitted_on = Model(history, study.rng, ranked=quality), len(history.results)
                queues: dict[object, list[np.ndarray]] = {}
            queues[source] = queues.get(source) or list(source(study, model))
            yield history.configuration(queues[source].pop())
        yield study.random_configuration()


def _branches(study: Study) -> Iterator[int]:
    """The default with one choice changed that brings in other parameters, such as another algorithm."""
    space, parents = study.space, set().union(*study.space.parents)
    for column, coordinate in space.neighbours(space.default):
        point = np.where(np.arange(len(space)) == column, coordinate, space.default)
        if column in parents and space.categorical[column] and space.legal(point[None])[0]:
            yield study.history.configuration(point)


def _nearby(study: Study, model: Model) -> np.ndarray:
    """Each is the most promising of a handful drawn around the best configurations, at all distances."""
    space, rng, count = study.space, study.rng, max(CLIMBS, study.jobs)
    known = np.array([study.history.points[number] for number in model.tried])
    elite = known[np.argsort(model.observed + model.predict(known)[0], kind="stable")[:ELITE]]
    active = space.active(elite)
    centre = np.average(elite, axis=0, weights=active | ~active.any(axis=0))
    starts = elite[rng.integers(len(elite), size=count * NEIGHBOURS)]
    # Halfway to the centre, since each of the best owes part of its place to luck.
    moved = folded((starts + centre) / 2 + SPREAD * rng.random((len(starts), 1)) * rng.standard_normal(starts.shape))
    moved = np.where(space.categorical, starts, moved)
    points = np.where(space.legal(moved)[:, None], moved, starts)
    switched = (rng.random(len(points)) < 0.5) | (space.canonical(points) == starts).all(axis=1)
    points[switched] = space.mutated(points[switched], rng)
    points = space.canonical(points)
    mean, deviation = (values.reshape(count, -1) for values in model.predict(points))
    return points[np.arange(count) * NEIGHBOURS + (OPTIMISM * deviation - mean).argmax(axis=1)]


def _promising(study: Study, model: Model) -> np.ndarray:
    """The ends of several climbs, the most promising last. All climb at once, a random handful of neighbours a step."""
    space, history, rng = study.space, study.history, study.rng
    climbs = max(CLIMBS, study.jobs)
    best = model.predict(history.points[study.incumbent][None])[0][0]
    optimism = rng.exponential(size=(climbs, 1))

    def promise(points: np.ndarray, rows: int) -> np.ndarray:
        """In so many rows: one for each climb, or one that all the climbs judge."""
        mean, deviation = (values.reshape(rows, -1) for values in model.predict(space.canonical(points)))
        if study.jobs > 1:
            return optimism * deviation - mean
        return np.broadcast_to(expected_improvement(mean, deviation, best), (climbs, mean.shape[1]))

    def top(points: np.ndarray, count: int) -> np.ndarray:
        return points[np.resize(np.argsort(-promise(points, 1)[0], kind="stable"), count)]

    most_run = np.argsort([-len(costs) for costs in history.costs], kind="stable")[:KNOWN_STARTS]
    known = top(np.array([history.points[number] for number in most_run]), climbs // 2)
    points = np.vstack([history.points[study.incumbent], known, top(space.sample(RANDOM_STARTS, rng), climbs)])[:climbs]
    values, rows = np.full(climbs, -np.inf), np.arange(climbs)  # so the first step always leaves the start
    for _ in range(STEPS):
        neighbours = space.mutated(np.repeat(points, NEIGHBOURS, axis=0), rng)
        found = promise(neighbours, climbs)
        choice = found.argmax(axis=1)
        if not (better := found[rows, choice] > values).any():
            break
        points[better], values[better] = neighbours[rows * NEIGHBOURS + choice][better], found[rows, choice][better]
    return points[np.argsort(values, kind="stable")]


def expected_improvement(mean: np.ndarray, deviation: np.ndarray, best: float) -> np.ndarray:
    """Of a log-normal cost over exp(best), as a share of that."""
    v = (best - mean) / deviation
    return ndtr(v) - np.exp(np.minimum(mean - best + deviation**2 / 2, 700)) * ndtr(v - deviation)
