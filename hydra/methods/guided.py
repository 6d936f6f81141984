"""What `spo`, `rembo` and `boms` share: challengers from a Gaussian process."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.stats.qmc import LatinHypercube

from satzilla.gp.regressor import GaussianProcess
from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.intensify import intensify
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.study import Study
from satzilla.hydra.surrogate.gaussian import Surrogate, encoded, most_promising

DESIGN_SIZES = (6, 20)  # the range of the first design, which has two points for each parameter
STALE_SHARE = 0.003  # a model may lag behind by this share of the runs, so its cost for each run stays flat
RANDOM_EVERY = 8  # challengers

Criterion = Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # of the means, the deviations and the best mean


def guided(study: Study, process: GaussianProcess, criterion: Criterion) -> Lane[None]:
    """A Latin hypercube, then the points that the process finds most promising. Each races the incumbent."""
    challengers = _challengers(study, Guide(study, process, criterion))
    return intensify(study, lambda: next(challengers))


class Guide:
    """Proposes points of a space that stands for the study's, or is it."""

    def __init__(self, study: Study, process: GaussianProcess, criterion: Criterion) -> None:
        self._study, self._surrogate, self._criterion = study, Surrogate(process, study.rng), criterion
        self._runs, self._proposals = 0, 0  # at the last update of the model, and since then

    def propose(
        self,
        space: Space,
        points: Sequence[np.ndarray],
        numbers: Sequence[int],
        inputs_of: Callable[[np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """`numbers` are the configurations that `points` stand for, and `inputs_of` describes points to the model."""
        study, surrogate, runs = self._study, self._surrogate, len(self._study.history.results)
        if runs > self._runs * (1 + STALE_SHARE):
            places = np.flatnonzero(np.isin(numbers, [number for number, _ in study.history.results]))
            if len(places) < 3:
                return space.sample(1, study.rng)[0]

            def at(rows: np.ndarray) -> np.ndarray:
                return np.array([points[place] for place in places[rows]])

            surrogate.update(study.history, np.array(numbers)[places], lambda rows: inputs_of(at(rows)))
            self._runs, self._proposals, self._leaders = runs, 0, at(surrogate.leaders)
        self._proposals += 1
        if not self._runs or self._proposals > study.jobs + STALE_SHARE * runs:  # the last ones needed no run
            return space.sample(1, study.rng)[0]
        # Workers that ask of one model, or cannot wait for each other's results, differ in their optimism.
        optimism = study.rng.exponential() if study.jobs > 1 or self._proposals > 1 else None

        def promise(candidates: np.ndarray) -> np.ndarray:
            mean, deviation = surrogate.process.predict(inputs_of(candidates), return_std=True)
            return self._criterion(mean, deviation, surrogate.best) if optimism is None else optimism * deviation - mean

        return most_promising(space, promise, self._leaders, study.rng)


def _challengers(study: Study, guide: Guide) -> Iterator[int]:
    space, history = study.space, study.history
    design = LatinHypercube(len(space), seed=study.rng.integers(2**32)).random(np.clip(2 * len(space), *DESIGN_SIZES))
    yield from map(history.configuration, design[space.legal(design)])
    while True:
        for _ in range(RANDOM_EVERY - 1):
            point = guide.propose(space, history.points, range(len(history.points)), partial(encoded, space))
            yield history.configuration(point)
        yield study.random_configuration()
