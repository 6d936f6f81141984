"""Each method against `random` on a simulated target that suits it, and what capping buys.

    python -m benchmarks.configure_methods quality --results DIR [--methods M...]
    python -m benchmarks.configure_methods capping --results DIR [--methods M...]

Figures are geometric means over the seeds.
"""

import argparse
from statistics import geometric_mean

import numpy as np

from benchmarks.configure_peer import kept, resumable
from satzilla.hydra.methods import METHODS
from satzilla.hydra.problem import Budget
from satzilla.hydra.study import Options
from satzilla.hydra.tuning import Tuner
from tests.hydra.landscapes import BOWL, SOLVER, SWITCHES, VALLEY
from tests.hydra.simulation import SimulatedWorkers, problem_of

SEEDS = range(100, 110)
SUITED = [  # the target, whether its cost is a runtime, the budget, the options and the methods
    ("solver", SOLVER, True, Budget(cpu_seconds=5000), Options(), ("irace", "smac")),
    ("bowl", BOWL, False, Budget(2000), Options(), ("gga", "frace", "roar")),
    ("switches", SWITCHES, False, Budget(500), Options(sample_size=5), ("hill-climb", "basic-ils", "paramils")),
    ("valley", VALLEY, False, Budget(500), Options(sample_size=1), ("cmaes", "de")),
]
# The slower methods need more time to get past their first round.
CAPPING_SECONDS = {
    **dict.fromkeys(("random", "hill-climb", "basic-ils", "frace", "irace", "roar", "smac"), 3000),
    "paramils": 6000,
    **dict.fromkeys(("gga", "cmaes", "de"), 15_000),
}


def searches(given: argparse.Namespace, name: str, method: str, *setting) -> tuple[list[float], list[int]]:
    """For each seed, the incumbent's true cost and the number of configurations tried."""
    target, runtime, budget, options = setting

    def search(seed: int) -> tuple[float, int]:
        tuned = Tuner(SimulatedWorkers()).tune(problem_of(target, runtime), budget, method, seed, options=options)
        return target.true_cost(tuned.incumbent.settings), len({cell[0] for cell in tuned.study.history.results})

    return kept(given.results / f"{name}-{method}.json", lambda: list(zip(*map(search, SEEDS), strict=True)))


def quality(given: argparse.Namespace) -> None:
    print("target   method      true cost     random  wins : losses")
    for name, *setting, methods in SUITED:
        for method in (method for method in methods if method in given.methods):
            costs, baseline = (searches(given, name, each, *setting)[0] for each in (method, "random"))
            wins, losses = np.less(costs, baseline).sum(), np.greater(costs, baseline).sum()
            means = f"{geometric_mean(costs):9.3g}  {geometric_mean(baseline):9.3g}"
            print(f"{name:8} {method:11} {means}  {wins} : {losses}", flush=True)


def capping(given: argparse.Namespace) -> None:
    print("method      configurations tried, then the true cost, without and with capping")
    for method in (method for method in CAPPING_SECONDS if method in given.methods):
        budget = Budget(cpu_seconds=CAPPING_SECONDS[method])
        (cost, tried), (capped_cost, capped_tried) = (
            map(geometric_mean, searches(given, f"capping-{on}", method, SOLVER, True, budget, Options(on)))
            for on in (False, True)
        )
        counts = f"{tried:4.0f} {capped_tried:4.0f}  {capped_tried / tried:.1f}x"
        print(f"{method:11} {counts} {cost:6.1f} {capped_cost:6.1f}", flush=True)


if __name__ == "__main__":
    parser = resumable(__doc__)
    parser.add_argument("claim", choices=["quality", "capping"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    arguments = parser.parse_args()
    {"quality": quality, "capping": capping}[arguments.claim](arguments)
