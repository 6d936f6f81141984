"""Simulated speed-ups: how much sooner k workers reach the true cost at which one worker ends.

    python -m benchmarks.configure_parallel --results DIR [--rows ROW...] [--workers K...]

Costs are geometric means over seeds. The virtual clock counts only the target's runs.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.configure_peer import kept, resumable
from satzilla.hydra.problem import Budget, Result
from satzilla.hydra.study import Options
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.base import Outcome
from tests.hydra.landscapes import SOLVER, VALLEY
from tests.hydra.simulation import Simulated, SimulatedWorkers, problem_of

SEEDS = 5
POOL = 64  # single searches
SHARES = np.geomspace(1 / 256, 1, 161)  # of one worker's time, at which the costs are compared
SOLVER_SECONDS, VALLEY_SECONDS = 4000, 600
MOST_WORK = {1: 1, 4: 2, 16: 2.5, 64: 4}  # times one worker's, after which a search is given up
ROWS = {  # the method and its options
    "independent": ("irace", Options()),
    "smac": ("smac", Options()),
    **{
        f"{method}-{name}": (method, Options(sample_size=1, delayed=delayed))
        for method in ("cmaes", "de")
        for delayed, name in ((True, "delayed"), (False, "synchronous"))
    },
}


def uneven(settings: dict, instance: str, seed: int) -> Result:
    """The valley as a quality, from runs whose times are log-normal."""
    seconds = np.random.default_rng([seed, int(settings["x0"] * 1e9)]).lognormal(0, 0.7)
    return Result(Outcome.SUCCESS, seconds, VALLEY.seconds(settings, instance, seed))


def curve(row: str, jobs: int, seed: int) -> list[float]:
    """The log of the incumbent's true cost at each of `SHARES`."""
    method, options = ROWS[row]
    problem, target, seconds = problem_of(SOLVER), SOLVER, SOLVER_SECONDS
    if method in ("cmaes", "de"):
        problem, target, seconds = replace(problem_of(VALLEY, False), target=Simulated(uneven)), VALLEY, VALLEY_SECONDS
    budget = Budget(wall_seconds=seconds * MOST_WORK[jobs] / jobs)
    steps = Tuner(SimulatedWorkers(jobs)).tune(problem, budget, method, seed, options=options).trajectory
    held = np.searchsorted([step.spent.wall_seconds for step in steps], SHARES * seconds, "right") - 1
    costs = {n: np.log(target.true_cost(steps[n].incumbent.settings)) for n in set(held)}
    return [costs[n] for n in held]


def speed_up(given: argparse.Namespace, row: str, jobs: int) -> str:
    """For independent runs, as in the paper, k are drawn from many single searches and the truly best is taken."""

    def curves(jobs: int, seeds: int) -> np.ndarray:
        files = (given.results / f"parallel-{row}-{jobs}-{seed}.json" for seed in range(seeds))
        return np.array([kept(file, lambda: curve(row, jobs, seed)) for seed, file in enumerate(files)])  # noqa: B023

    if row == "independent":
        alone = curves(1, POOL)
        together = alone[np.random.default_rng(0).integers(POOL, size=(200, jobs))].min(axis=1)
    else:
        alone, together = curves(1, SEEDS), curves(jobs, SEEDS)
    reached = SHARES[together.mean(axis=0) <= alone[:, -1].mean()]
    return f"{1 / reached[0]:.1f}x" if len(reached) else f"<{jobs / MOST_WORK[jobs]:g}x"


if __name__ == "__main__":
    parser = resumable(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--workers", nargs="+", type=int, choices=[4, 16, 64], default=[4, 16, 64])
    arguments = parser.parse_args()
    print(f"{'workers':18}", *(f"{k:7}" for k in arguments.workers))
    for name in arguments.rows:
        print(f"{name:18}", *(f"{speed_up(arguments, name, k):>7}" for k in arguments.workers), flush=True)
