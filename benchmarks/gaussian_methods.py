"""`spo`, `boms` and `rembo` against `random` and `smac` on simulated targets, and REMBO on Branin in 100 dimensions.

python -m benchmarks.gaussian_methods [--seeds N] [--first-seed N] [--targets A,B]
"""

import argparse
import math
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import geometric_mean

import numpy as np

from satzilla.hydra.problem import Budget, Objective, Problem
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.parameters import Parameter, Settings
from tests.hydra.landscapes import BOWL, VALLEY, Landscape
from tests.hydra.simulation import Simulated, SimulatedWorkers, problem_of

BRANIN_LEAST = 5 / (4 * math.pi)
Task = tuple[Problem, Callable[[Settings], float]]  # and a configuration's true cost


def hidden_branin(seed: int) -> Task:
    """Two random parameters of 100 matter. The true cost is the distance from the minimum."""
    first, second = np.random.default_rng(seed).choice(100, 2, replace=False)

    def branin(settings: Settings, *_: object) -> float:
        x, y = 15 * settings[f"x{first}"] - 5, 15 * settings[f"x{second}"]
        valley = y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6
        return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10

    space = Space([Parameter(f"x{i}", 0.5) for i in range(100)])
    problem = Problem(space, Simulated(branin), ("0",), Objective(1e6, runtime=False), deterministic=True)
    return problem, lambda settings: max(branin(settings) - BRANIN_LEAST, 1e-12)


def ripples(settings: Settings, features: np.ndarray) -> float:
    """Each parameter has a wavy effect of its own."""
    return sum((x - 0.3) ** 2 - 0.3 * math.cos(3 * math.pi * (x - 0.3)) for x in map(float, settings.values()))


def simulated(landscape: Landscape, **changes: object) -> Callable[[int], Task]:
    return lambda seed: (problem_of(landscape, False, **changes), landscape.true_cost)


ONE_RUN = {"instances": ("0",), "features": None, "deterministic": True}
GUIDED = ("smac", "spo", "boms")
TARGETS = {  # the task for a seed, the runs, and the methods
    "branin": (hidden_branin, 300, ("rembo",)),
    "valley": (simulated(replace(VALLEY, parameters=VALLEY.parameters[:4]), **ONE_RUN), 60, GUIDED),
    "ripples": (simulated(Landscape(VALLEY.parameters[:6], ripples, 0.01, 1e6), **ONE_RUN), 100, GUIDED),
    "bowl": (simulated(BOWL), 300, GUIDED),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--targets", default=",".join(TARGETS))
    arguments = parser.parse_args()
    print("target  method   true cost: geometric mean     worst  won : lost against random  CPU ms a run")
    for name in arguments.targets.split(","):
        (task, runs, methods), baseline = TARGETS[name], list[float]()
        for method in ("random", *methods):
            costs, seconds = [], []
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                (problem, true_cost), started = task(seed), time.process_time()
                costs.append(
                    true_cost(Tuner(SimulatedWorkers()).tune(problem, Budget(runs), method, seed).incumbent[0])
                )
                seconds.append(time.process_time() - started)
            baseline = baseline or costs
            wins, losses = np.less(costs, baseline).sum(), np.greater(costs, baseline).sum()
            print(
                f"{name:7} {method:24} {geometric_mean(costs):9.3g} {max(costs):9.3g} {wins:4} : {losses}"
                f"{1000 * np.median(seconds) / runs:30.1f}",
                flush=True,
            )
