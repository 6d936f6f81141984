"""Schedules from weighted examples, after Streeter and Golovin: always buy the most success per second."""

from typing import NamedTuple

import numpy as np

from satzilla.policy.model import Situation, Turns, require, require_numbers

# The lengths that a solver's turns may add up to, as shares of the horizon.
LENGTHS = np.array([0, *2.0 ** np.arange(-11, -3), 0.09, 0.125, 0.18, 0.25, 0.33, 0.42, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
OVERHEAD = 0.002  # of the horizon, charged to each turn so that crumbs of time are not handed out
_SURE = 1e-4  # the least chance of failing, so that a solver's factor can be divided out again
_BATCH_CELLS = 1 << 18  # keeps a batch's working arrays in the cache


class Runs(NamedTuple):
    """Recorded runs, by solver and example, each blurred into a distribution for instances like that example.

    The chance to be unsolved after t seconds is (1 + (t / time)^(1 / blur))^-tail (a Burr distribution). A tail of 1
    is logistic noise on a solved run's log time, a small one a stopped run that may yet finish, and 0 a hopeless one.
    """

    log_times: np.ndarray
    tails: np.ndarray
    blur: float
    persistence: np.ndarray  # by solver: the share of a turn that it uses when it fails, below 1 if it gives up early

    def survival(self, seconds: np.ndarray) -> np.ndarray:
        """The chance to be unsolved, by solver, length of time and example."""
        lengths = np.log(np.maximum(seconds, 1e-30), dtype=np.float32)[:, None]
        chance = (lengths - self.log_times[:, None, :]) / np.float32(self.blur)
        np.exp(chance.clip(-30, 60, out=chance), out=chance)
        chance += 1
        np.log(chance, out=chance)
        chance *= -self.tails[:, None, :]
        return np.exp(chance.clip(np.log(_SURE), 0, out=chance), out=chance)

    def check(self, solvers: int) -> None:
        require_numbers(self.log_times, solvers, self.log_times.shape[-1])
        require_numbers(self.tails, *self.log_times.shape)
        require_numbers(self.persistence, solvers)
        require(self.log_times.size and self.blur > 0 and (self.persistence > 0).all(), "recorded runs")


def expected_costs(survival: np.ndarray, horizon: float, penalty: float = 10) -> np.ndarray:
    """PAR-k by solver and example, from the survival at LENGTHS."""
    widths = np.convolve(np.diff(LENGTHS), [0.5, 0.5])
    widths[-1] += penalty - 1
    return horizon * (widths.astype(np.float32) @ survival)


def greedy_turns(runs: Runs, survival: np.ndarray, weights: np.ndarray, situation: Situation) -> list[Turns]:
    """Turns for each row of weights on the examples; `survival` is at LENGTHS of the horizon."""
    size = max(1, _BATCH_CELLS // runs.log_times.size)
    turns = []
    for start in range(0, len(weights), size):
        part = slice(start, start + size)
        batch = situation._replace(left=situation.left[part], spent=situation.spent[part])
        bought = _buy(survival, runs.persistence, weights[part], batch)
        if not situation.resumes:
            bought = [
                _one_turn_each(*pair, survival, situation.horizon) for pair in zip(bought, weights[part], strict=True)
            ]
        turns += bought
    return turns


def _buy(survival: np.ndarray, persistence: np.ndarray, weights: np.ndarray, situation: Situation) -> list[Turns]:
    lengths, solvers = LENGTHS * situation.horizon, np.arange(len(survival))[:, None]
    # Arrays are by solver, then instance, so that one matrix product a solver serves the whole batch.
    levels = lengths.searchsorted(situation.spent.T, side="right") - 1
    paid = situation.spent.T * float(situation.resumes)
    factors = survival[solvers, levels]
    alive = weights.astype(np.float32) * factors.prod(axis=0)
    left, rows = situation.left.astype(float), np.arange(len(weights))
    turns: list[Turns] = [[] for _ in rows]
    by_length = survival.transpose(0, 2, 1)
    while len(rows):
        alive /= np.maximum(alive.sum(axis=1, keepdims=True), np.float32(1e-30))
        gains = 1 - (alive / factors) @ by_length
        prices = (lengths - paid[:, :, None]) * persistence[:, None, None]
        allowed = (np.arange(len(lengths)) > levels[:, :, None]) & (prices <= left[:, None]) & (gains > 1e-5)
        rates = np.where(allowed, gains / (np.abs(prices) + OVERHEAD * situation.horizon), 0)
        rates = rates.transpose(1, 0, 2).reshape(len(rows), -1)
        solver, level = np.divmod(rates.argmax(axis=1), len(lengths))
        if not (going := rates.max(axis=1) > 0).all():
            rows, left, alive, solver, level = (array[going] for array in (rows, left, alive, solver, level))
            levels, paid, factors = levels[:, going], paid[:, going], factors[:, going]
        cell = (solver, np.arange(len(rows)))
        seconds = lengths[level] - paid[cell]
        for row, *turn in zip(rows.tolist(), solver.tolist(), seconds.tolist(), strict=True):
            turns[row].append((turn[0], turn[1]))
        alive *= survival[solver, level] / factors[cell]
        factors[cell], levels[cell], paid[cell] = survival[solver, level], level, lengths[level]
        left -= seconds * persistence[solver]
    return turns


def _one_turn_each(turns: Turns, weights: np.ndarray, survival: np.ndarray, horizon: float) -> Turns:
    """For solvers that restart: join each one's turns, and order them by success per second of expected use."""
    totals = np.zeros(len(survival))
    for solver, seconds in turns:
        totals[solver] += seconds
    solvers = np.flatnonzero(totals)
    levels = LENGTHS.searchsorted(totals[solvers] / horizon * (1 - 1e-9))
    curves = survival[solvers] @ weights.astype(np.float32)
    used = np.cumsum((curves[:, 1:] + curves[:, :-1]) * np.diff(LENGTHS), axis=1)
    each = np.arange(len(solvers))
    rates = (curves[:, 0] - curves[each, levels]) / used[each, levels - 1]
    return [(solver, totals[solver]) for solver in solvers[np.argsort(-rates)].tolist()]
