"""Simulated speed-ups: how much sooner k workers reach the true cost at which one worker ends.

    python -m benchmarks.configure_parallel

Costs are geometric means over seeds. The virtual clock counts only the target's runs.
"""

from dataclasses import replace

import numpy as np

from satzilla.hydra.problem import Budget, Problem, Result
from satzilla.hydra.study import Options
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.base import Outcome
from tests.hydra.landscapes import SOLVER, VALLEY, Landscape
from tests.hydra.simulation import Simulated, SimulatedWorkers, problem_of

WORKERS = (4, 16, 64)
SEEDS, SMAC_SEEDS = 5, 3
POOL = 64  # single searches
SHARES = np.geomspace(1 / 256, 1, 161)  # of one worker's time, at which the costs are compared
SOLVER_SECONDS, VALLEY_SECONDS = 4000, 600
MOST_WORK = {4: 2, 16: 4, 64: 8}  # times one worker's, after which a search is given up


def curve(
    problem: Problem, target: Landscape, seconds: float, method: str, jobs: int, seed: int, **options
) -> np.ndarray:
    """The log of the incumbent's true cost at each of `SHARES`."""
    budget = Budget(wall_seconds=seconds * MOST_WORK.get(jobs, 1) / jobs)
    steps = Tuner(SimulatedWorkers(jobs)).tune(problem, budget, method, seed, options=Options(**options)).trajectory
    held = np.searchsorted([step.spent.wall_seconds for step in steps], SHARES * seconds, "right") - 1
    costs = {n: np.log(target.true_cost(steps[n].incumbent.settings)) for n in set(held)}
    return np.array([costs[n] for n in held])


def mean_curve(*search, seeds: int = SEEDS, **options) -> np.ndarray:
    return np.mean([curve(*search, seed, **options) for seed in range(seeds)], axis=0)


def report(name: str, goal: float, curves: list[np.ndarray]) -> None:
    reached = [SHARES[found <= goal] for found in curves]
    cells = [f"{1 / r[0]:.1f}x" if len(r) else f"<{k / MOST_WORK[k]:g}x" for r, k in zip(reached, WORKERS, strict=True)]
    print(f"{name:32}", *(f"{cell:>7}" for cell in cells), flush=True)


def uneven(settings: dict, instance: str, seed: int) -> Result:
    """The valley as a quality, from runs whose times are log-normal."""
    seconds = np.random.default_rng([seed, int(settings["x0"] * 1e9)]).lognormal(0, 0.7)
    return Result(Outcome.SUCCESS, seconds, VALLEY.seconds(settings, instance, seed))


def independent() -> None:
    """As in the paper, k are drawn from many single searches. The truly best is taken, and choosing it is free."""
    pool = np.array([curve(problem_of(SOLVER), SOLVER, SOLVER_SECONDS, "irace", 1, seed) for seed in range(POOL)])
    draws = (np.random.default_rng(0).integers(POOL, size=(200, k)) for k in WORKERS)
    report("independent runs of irace", pool[:, -1].mean(), [pool[drawn].min(axis=1).mean(axis=0) for drawn in draws])


def distributed() -> None:
    search = (problem_of(SOLVER), SOLVER, SOLVER_SECONDS, "smac")
    alone, *together = (mean_curve(*search, k, seeds=SMAC_SEEDS) for k in (1, *WORKERS))
    report("distributed smac", alone[-1], together)


def updates(method: str) -> None:
    search = (replace(problem_of(VALLEY, runtime=False), target=Simulated(uneven)), VALLEY, VALLEY_SECONDS, method)
    goal = mean_curve(*search, 1, sample_size=1)[-1]
    for delayed, name in ((True, "delayed"), (False, "synchronous")):
        report(
            f"{method}, {name} updates", goal, [mean_curve(*search, k, sample_size=1, delayed=delayed) for k in WORKERS]
        )


if __name__ == "__main__":
    print(f"{'workers':32}", *(f"{k:7}" for k in WORKERS))
    independent()
    distributed()
    updates("cmaes")
    updates("de")
