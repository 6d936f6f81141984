"""A configuration's log cost over the instances, with its uncertainty, learnt from a history."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from satzilla.hydra.history import History
from satzilla.hydra.problem import Problem
from satzilla.hydra.surrogate.forest import MOST_CATEGORIES, Data, Forest
from satzilla.hydra.surrogate.trend import Trend

TREES = 10
COMPONENTS = 7  # principal components of the instance features
IMPUTATIONS = 2  # refits with the capped runs filled in
LEAST_DEVIATION = 1e-7
CAPPED_DEVIATION = 0.3  # the least assumed for a capped run's log cost: the trees agree too well where they know little
WIDEST = 1e6  # times the median: a quality beyond it stands for a failure
RANK_DEVIATION = 0.3  # of the normal scores that stand for ranks
FASTEST = 1e-6  # of the cutoff: a log needs a positive time


class LogRuns(NamedTuple):
    configurations: np.ndarray  # this and the next three by run
    logs: np.ndarray  # of the cost, less the instance's hardness
    capped: np.ndarray  # so that the log is a lower bound
    ceilings: np.ndarray  # the most that the log could be
    seen: np.ndarray  # the instances that have runs
    instances: np.ndarray  # each run's place in `seen`
    hardness: np.ndarray  # by place in `seen`
    shift: float  # taken from a quality before its log


def log_runs(history: History) -> LogRuns:
    problem, cells = history.problem, list(history.results)
    configurations = np.array([configuration for configuration, _ in cells])
    seen, instances = np.unique([history.pairs[pair][0] for _, pair in cells], return_inverse=True)
    costs = np.array([history.costs[configuration].get(pair, np.nan) for configuration, pair in cells], float)
    capped = np.isnan(costs)
    costs[capped] = [history.results[cells[row]].seconds for row in np.flatnonzero(capped)]
    costs[np.isin(configurations, list(history.barred))] = np.inf
    logs, ceilings, shift = _logs(problem, costs, capped, seen[instances])
    hardness = _hardness(logs[~capped], configurations[~capped], instances[~capped], len(seen))
    logs, ceilings = logs - hardness[instances], ceilings - hardness[instances]
    return LogRuns(configurations, logs, capped, ceilings, seen, instances, hardness, shift)


class Model:
    """Each instance's hardness is taken out first, so that the trees spend their splits on the parameters."""

    def __init__(self, history: History, rng: np.random.Generator, ranked: bool = False) -> None:
        """If `ranked`, it learns only the order of the costs, so that a few terrible ones do not drown the rest."""
        problem = history.problem
        configurations, logs, capped, ceilings, seen, instances, hardness, self._shift = log_runs(history)
        if ranked:
            logs = RANK_DEVIATION * ndtri(_levels(logs))
            ceilings = np.full(len(logs), logs.max())
        counts = np.bincount(configurations)
        self.tried = np.flatnonzero(counts)  # the configurations that have runs
        self.observed = np.bincount(configurations, logs)[self.tried] / counts[self.tried]  # the mean of each
        sizes = problem.space.sizes
        categories = np.where(problem.space.categorical & (sizes <= MOST_CATEGORIES), sizes, 0).astype(np.int64)
        self._scale = np.maximum(categories, 1)
        features = _components(problem, seen)
        inputs = np.hstack([(np.array(history.points) * self._scale)[configurations], features[instances]])
        data = Data(
            np.ascontiguousarray(inputs.T, np.float32),
            np.append(categories, np.zeros(features.shape[1], np.int64)),
            np.ascontiguousarray(features.T, np.float32),
            np.exp(hardness) / len(seen),
        )
        self._trend, self._forest = _fit(data, logs, capped, ceilings, rng)

    def predict(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation across the trees, for canonical points."""
        inputs = points * self._scale
        logs = self._trend.predict(inputs) + self._forest.marginal(inputs)
        return logs.mean(axis=0), np.maximum(logs.std(axis=0), LEAST_DEVIATION)

    def cost(self, points: np.ndarray) -> np.ndarray:
        """In the objective's own unit."""
        return np.exp(self.predict(points)[0]) + self._shift


def _logs(
    problem: Problem, costs: np.ndarray, capped: np.ndarray, instances: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The log costs, the most that each could be, and the shift that brings a quality to where its log is of use."""
    objective, shift = problem.objective, 0.0
    if objective.runtime:
        ceilings = np.full(len(costs), objective.penalty * objective.cutoff)
        if problem.bounds is not None:
            ceilings = np.minimum(ceilings, problem.bounds[instances])
        return np.log(np.clip(costs, FASTEST * min(objective.cutoff, 1e3), ceilings)), np.log(ceilings), shift
    solved = costs[np.isfinite(costs) & ~capped & (costs != objective.crash_cost)]
    least, middle, most = np.quantile(solved, [0, 0.5, 1]) if len(solved) else (1, 1, 1)
    spread = (middle - least) or (most - least) or abs(least) or 1.0
    shift = max(least - spread, 0.0) if least > 0 else least - spread
    ceiling = 2 * np.clip(most - shift, spread, WIDEST * max(spread, middle - shift))  # failures go here
    shifted = np.clip(np.where(capped, np.inf, costs - shift), least - shift, ceiling)
    return np.log(shifted), np.full(len(costs), np.log(ceiling)), shift


def _levels(values: np.ndarray) -> np.ndarray:
    """The share of the values below each, with ties counting half."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places] / len(values)


def _hardness(logs: np.ndarray, configurations: np.ndarray, instances: np.ndarray, count: int) -> np.ndarray:
    """The instances' terms in a ridge fit of log cost = mean + configuration's term + instance's term."""
    hardness, centred = np.zeros(count), logs - logs.sum() / max(1, len(logs))
    per_configuration, per_instance = np.bincount(configurations), np.bincount(instances, minlength=count)
    for _ in range(10):
        merit = np.bincount(configurations, centred - hardness[instances]) / (per_configuration + 0.3)
        hardness = np.bincount(instances, centred - merit[configurations], count) / (per_instance + 0.5)
    return hardness


def _components(problem: Problem, instances: np.ndarray) -> np.ndarray:
    """A few columns that describe these instances, the bound among them."""
    columns: list[np.ndarray] = [np.empty((len(instances), 0))]
    if problem.features is not None:
        # Sizes and counts span orders of magnitude.
        table = np.ma.masked_invalid(np.arcsinh(np.asarray(problem.features, float)[instances]))
        standard = ((table - table.mean(axis=0)) / table.std(axis=0)).filled(0)
        if standard.shape[1] > COMPONENTS:
            standard = np.linalg.svd(standard, full_matrices=False)[0][:, :COMPONENTS]
        columns.append(standard)
    if problem.bounds is not None:
        columns.append(np.unique(problem.bounds[instances], return_inverse=True)[1][:, None])
    return np.hstack(columns)


def _fit(
    data: Data, logs: np.ndarray, capped: np.ndarray, ceilings: np.ndarray, rng: np.random.Generator
) -> tuple[Trend, Forest]:
    """A capped run is a lower bound. Each tree gets a quantile of the prediction above it (Hutter et al., 2011)."""
    samples, targets = rng.integers(len(logs), size=(TREES, len(logs))), np.tile(logs, (TREES, 1))
    inputs, categories = data.inputs.T, data.categories[: len(data.inputs) - len(data.features)]

    def fitted(known: np.ndarray) -> tuple[Trend, Forest]:
        trend = Trend(inputs[known], categories, targets[:, known], rng)
        rows = [sample[known[sample]] if known[sample].any() else sample for sample in samples]
        return trend, Forest(
            data, np.ascontiguousarray(targets - trend.predict(inputs)), rows, int(rng.integers(2**62))
        )

    trend, forest = fitted(~capped | capped.all())
    if capped.any():
        levels = rng.permuted(np.tile((np.arange(TREES)[:, None] + 0.5) / TREES, capped.sum()), axis=0)
        for _ in range(IMPUTATIONS):
            predicted = trend.predict(inputs[capped]) + forest.predict(inputs[capped])
            mean, deviation = predicted.mean(axis=0), np.maximum(predicted.std(axis=0), CAPPED_DEVIATION)
            above = np.maximum(ndtr((mean - logs[capped]) / deviation), 1e-300)
            targets[:, capped] = np.clip(mean - deviation * ndtri(above * levels), logs[capped], ceilings[capped])
            trend, forest = fitted(np.ones(len(logs), bool))
    return trend, forest
