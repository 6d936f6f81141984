"""SMAC: challengers come from a random forest of the runs so far, with random ones in between.

With several workers it is distributed SMAC (Hutter, Hoos and Leyton-Brown, 2012), made asynchronous.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.intensify import intensify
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


def smac(study: Study) -> Lane[None]:
    challengers = _challengers(study)
    return intensify(study, lambda: next(challengers))


def _challengers(study: Study) -> Iterator[int]:
    history, fitted_on = study.history, 0
    queue: list[np.ndarray] = []
    while len(history.results) < LEAST_RUNS:
        yield study.random_configuration()
    while True:
        for _ in range(RANDOM_EVERY - 1):
            if not fitted_on or len(history.results) >= fitted_on + max(study.jobs, REFIT_GROWTH * fitted_on):
                model, fitted_on, queue = Model(history, study.rng), len(history.results), []
            queue = queue or list(_promising(study, model))
            yield history.configuration(queue.pop())
        yield study.random_configuration()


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
