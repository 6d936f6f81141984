"""A Gaussian process as the surrogate, and the search for the point that it finds most promising."""

from collections.abc import Callable

import numpy as np

from satzilla.gp.regressor import GaussianProcess
from satzilla.hydra.history import History
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.surrogate.model import log_runs
from satzilla.selectors.censoring import imputed

MOST_ROWS = 200  # configurations in a model; of more, the best half of this number and a random half
SEARCH_ROWS = 100  # on which its kernel is chosen
REFIT_GROWTH = 1.4  # the kernel is kept until the configurations have grown by this factor
MOST_INDICATORS = 16  # columns for one categorical parameter; further choices share them
RANDOM_POINTS = 300
STEP_SIZES = (0.2, 0.05, 0.01, 0.002)  # of the rounds that refine the most promising points
LEADERS, FOLLOWERS = 5, 20  # points that a round starts from, and that it tries around each


class Surrogate:
    """A configuration's mean log cost, less its instances' hardness. One with more runs counts as less noisy."""

    def __init__(self, process: GaussianProcess, rng: np.random.Generator) -> None:
        self.process, self._rng = process.set_params(search_rows=SEARCH_ROWS, seed=int(rng.integers(2**31))), rng
        self._fitted_on = 0

    def update(self, history: History, numbers: np.ndarray, inputs_of: Callable[[np.ndarray], np.ndarray]) -> None:
        """Learn from these configurations, which have runs. `inputs_of` describes those at some places in the list."""
        runs = log_runs(history)
        counts, logs, capped = (
            np.bincount(runs.configurations, each)[numbers] for each in (None, runs.logs, runs.capped)
        )
        order = np.argsort(logs / counts, kind="stable")
        rows = np.append(order[: MOST_ROWS // 2], self._rng.permutation(order[MOST_ROWS // 2 :])[: MOST_ROWS // 2])
        inputs, weights, bounds = inputs_of(rows), counts[rows], logs[rows] / counts[rows]

        def completed() -> np.ndarray:
            return imputed(lambda y: process.retarget(y).left_out(), bounds, capped[rows] > 0, runs.ceilings.max(), 3)

        process, targets = self.process, bounds
        if self._fitted_on:
            process.condition(inputs, bounds, weights)
            targets = completed()
        if len(numbers) >= REFIT_GROWTH * self._fitted_on:
            process.set_params(kernel=process.fit(inputs, targets, weights).kernel_)
            self._fitted_on, targets = len(numbers), completed()
        means = process.retarget(targets).predict(inputs)
        self.leaders = rows[np.argsort(means, kind="stable")[:LEADERS]]  # as places in `numbers`
        self.best = float(np.min(means))


def encoded(space: Space, points: np.ndarray) -> np.ndarray:
    """Choices have no order, so each gets a column of its own. An inactive parameter stands at its default."""
    points, listed = space.canonical(points), space.categorical & (space.sizes > 2)
    widths = np.minimum(space.sizes[listed], MOST_INDICATORS).astype(int)
    choices = np.floor(points[:, listed] * space.sizes[listed]).astype(int) % MOST_INDICATORS
    indicators = np.zeros((len(points), widths.sum()))
    np.put_along_axis(indicators, choices + np.cumsum(widths) - widths, 1, axis=1)
    return np.hstack([points[:, ~listed], indicators])


def most_promising(
    space: Space, promise: Callable[[np.ndarray], np.ndarray], starts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The best of random points and of moves, ever shorter, from `starts` and then from the best so far."""
    points, values = space.sample(RANDOM_POINTS, rng), np.empty(0)
    for size in STEP_SIZES:
        around = np.repeat(starts, FOLLOWERS, axis=0)
        shifted = (around + size * rng.standard_normal(around.shape) * ~space.categorical).clip(0, 1)
        single = rng.random((len(around), 1)) < 0.5
        moved = np.where(single | ~space.legal(shifted)[:, None], space.mutated(around, rng), shifted)
        points = np.vstack([points, moved])
        values = np.append(values, promise(points[len(values) :]))
        best = np.argsort(-values, kind="stable")[:LEADERS]
        starts, points, values = points[best], points[best], values[best]
    return points[0]
