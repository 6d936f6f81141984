"""Simulated targets whose true mean cost is known, for tests and benchmarks."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from satzilla.solvers.parameters import Parameter, when

FEATURES = np.random.default_rng(0).random((100, 4))
INSTANCES = tuple(str(number) for number in range(len(FEATURES)))


@dataclass(frozen=True)
class Landscape:
    parameters: tuple[Parameter, ...]
    log_seconds: Callable  # of the settings and one instance's features
    noise: float  # the standard deviation of the log runtime
    cutoff: float

    def seconds(self, settings, instance, seed):
        """Two configurations' noise is independent, as a real solver's is."""
        entropy = [seed, int(instance), zlib.crc32(repr(sorted(settings.items())).encode())]
        luck = np.random.default_rng(entropy).normal()
        return math.exp(self.log_seconds(settings, FEATURES[int(instance)]) + self.noise * luck)

    def par10(self, settings, instance, seed):
        seconds = self.seconds(settings, instance, seed)
        return seconds if seconds < self.cutoff else 10 * self.cutoff

    def true_cost(self, settings):
        """The expected PAR10 over all instances, from the log-normal's partial expectation."""
        from scipy.special import ndtr

        centre = np.array([self.log_seconds(settings, row) for row in FEATURES])
        room = (math.log(self.cutoff) - centre) / self.noise
        solved = np.exp(centre + self.noise**2 / 2) * ndtr(room - self.noise)
        return float(np.mean(solved + 10 * self.cutoff * ndtr(-room)))


def _bowl(settings, features):
    distance = sum((settings[f"x{i}"] - 0.2) ** 2 for i in range(4))
    return 4 * distance + (settings["c0"] != "c") + (settings["c1"] != "d") + 2 * features[0]


# Six of its 26 parameters matter.
BOWL = Landscape(
    (
        *(Parameter(f"x{i}", 0.5) for i in range(12)),
        *(Parameter(f"n{i}", 50, low=1, high=100) for i in range(4)),
        *(Parameter(f"c{i}", "a", choices=tuple("abcd")) for i in range(10)),
    ),
    _bowl,
    noise=0.3,
    cutoff=1e6,
)


def _solver(settings, features):
    cost = 3 * features[0] - 2 + 0.12 * math.log(settings["restart"] / 20 ** (1 + 2 * features[1])) ** 2
    if settings["heuristic"] == "score":
        cost += 0.7 + 6 * (settings["decay"] - 0.8) ** 2
    elif settings["heuristic"] == "walk":
        cost += 10 * (settings["noise"] - 0.25) ** 2 + (0.6 if settings["tabu"] == "off" else settings["tenure"] / 40)
    else:
        cost += 1.5
    cost += sum(0.25 / (1 + i / 3) * (settings[f"switch{i}"] != (i % 4 != 1)) for i in range(12))
    return cost + sum(0.1 * math.log10(settings[f"effort{i}"] / 100 / 3 ** (i % 3 - 1)) ** 2 for i in range(6))


# Like a real solver: a fair default, conditions, log scales, timeouts, and many parameters that matter a little.
SOLVER = Landscape(
    (
        Parameter("heuristic", "score", choices=("score", "walk", "queue", "random")),
        Parameter("decay", 0.95, low=0.5, high=1.0, active_if=when(heuristic="score")),
        Parameter("noise", 0.5, active_if=when(heuristic="walk")),
        Parameter("tabu", "off", choices=("off", "on"), active_if=when(heuristic="walk")),
        Parameter("tenure", 10, low=1, high=50, active_if=when(tabu="on")),
        Parameter("restart", 50, low=1, high=10**5, log=True),
        *(Parameter(f"switch{i}", 1) for i in range(12)),
        *(Parameter(f"effort{i}", 100, low=1, high=10**4, log=True) for i in range(6)),
    ),
    _solver,
    noise=0.5,
    cutoff=60,
)


def _valley(settings, features):
    x = np.array(list(settings.values()))
    return math.log(0.01 + float(np.sum(np.cumsum(x - 0.3) ** 2)))


# Ten reals that have to move together, with the same cost on every instance.
VALLEY = Landscape(tuple(Parameter(f"x{i}", 0.8) for i in range(10)), _valley, noise=0.01, cutoff=1e6)


def _switches(settings, features):
    return features[0] + sum(0.3 / (1 + i / 10) * (settings[f"s{i}"] != "abc"[i % 3]) for i in range(20))


# Twenty choices that all matter, each by itself.
SWITCHES = Landscape(tuple(Parameter(f"s{i}", "a", choices=tuple("abc")) for i in range(20)), _switches, 0.1, 1e6)
