"""Each method against `random` on a simulated target that suits it, and what capping buys.

python -m benchmarks.configure_methods
"""

from statistics import geometric_mean

import numpy as np

from satzilla.hydra.problem import Budget
from satzilla.hydra.study import Options
from satzilla.hydra.tuning import Tuned, Tuner
from tests.hydra.landscapes import BOWL, SOLVER, SWITCHES, VALLEY, Landscape
from tests.hydra.simulation import SimulatedWorkers, problem_of

SEEDS = range(100, 110)
SUITED = [  # the target, whether its cost is a runtime, the budget, the options and the methods
    ("solver", SOLVER, True, Budget(cpu_seconds=5000), Options(), ("irace", "smac")),
    ("bowl", BOWL, False, Budget(2000), Options(), ("gga", "frace", "roar")),
    ("switches", SWITCHES, False, Budget(500), Options(sample_size=5), ("hill-climb", "basic-ils", "paramils")),
    ("valley", VALLEY, False, Budget(500), Options(sample_size=1), ("cmaes", "de")),
]
# The slower methods need more time to get past their first round.
CAPPING_SECONDS = dict.fromkeys(("random", "basic-ils", "irace", "roar", "smac"), 3000) | {
    "paramils": 6000,
    "gga": 15_000,
}


def searches(target: Landscape, runtime: bool, budget: Budget, options: Options, method: str) -> list[Tuned]:
    tuner = Tuner(SimulatedWorkers())
    return [tuner.tune(problem_of(target, runtime), budget, method, seed, options=options) for seed in SEEDS]


def main() -> None:
    print("target   method      true cost  wins : losses against random")
    for name, target, *setting, methods in SUITED:
        baseline: list[float] = []
        for method in ("random", *methods):
            costs = [target.true_cost(tuned.incumbent.settings) for tuned in searches(target, *setting, method)]
            baseline = baseline or costs
            wins, losses = np.less(costs, baseline).sum(), np.greater(costs, baseline).sum()
            print(f"{name:8} {method:11} {geometric_mean(costs):9.3g}  {wins} : {losses}", flush=True)
    print("method      configurations tried without and with capping")
    for method, seconds in CAPPING_SECONDS.items():
        without, capped = (
            geometric_mean(
                len({cell[0] for cell in tuned.study.history.results})
                for tuned in searches(SOLVER, True, Budget(cpu_seconds=seconds), Options(capping), method)
            )
            for capping in (False, True)
        )
        print(f"{method:11} {without:4.0f} {capped:4.0f}  {capped / without:.1f}x", flush=True)


if __name__ == "__main__":
    main()
