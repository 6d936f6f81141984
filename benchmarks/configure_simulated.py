"""`smac` beside SMAC3 on simulated targets: CPU time for each run, and the result at an equal number of runs.

    python -m benchmarks.configure_simulated overhead --peer PYTHON --results DIR
    python -m benchmarks.configure_simulated quality --peer PYTHON --results DIR

The peer's finished measurements are kept in DIR.
"""

import argparse
import math
import resource
import statistics
import tempfile
import time

from scipy import stats

from benchmarks.configure_peer import kept, peer_arguments, tune_with_smac3
from satzilla.hydra.problem import Budget, Objective, Problem
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.surrogate.forest import prepare
from satzilla.hydra.targets.function import Function
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.executor import LocalExecutor
from tests.hydra.landscapes import BOWL, FEATURES, INSTANCES, SOLVER
from tests.hydra.simulation import SimulatedWorkers, problem_of

TARGETS = {"bowl": BOWL, "solver": SOLVER}


def peer(given: argparse.Namespace, name: str, runs: int, seed: int) -> dict:
    target, features = TARGETS[name], dict(zip(INSTANCES, FEATURES.tolist(), strict=True))
    return kept(
        given.results / f"{name}-{runs}-smac3-{seed}.json",
        lambda: tune_with_smac3(
            given.peer, target.parameters, features, lambda *run: (target.par10(*run), 0), seed, runs
        ),
    )


def overhead(given: argparse.Namespace) -> None:
    """Ours includes the journal and the call of the target. The peer's includes neither."""
    theirs = peer(given, "bowl", 300, 0)["own_seconds"] / 300 * 1000
    print(f"SMAC3, first 300 runs: {theirs:.0f} ms a run")
    prepare()
    objective = Objective(BOWL.cutoff)
    for isolated, runs, last in ((False, 300, 300), (True, 300, 300), (False, 11_000, 1000)):
        target = Function(BOWL.seconds, objective, dict(zip(INSTANCES, INSTANCES, strict=True)), isolated=isolated)
        problem, clock = Problem(Space(BOWL.parameters), target, INSTANCES, objective, FEATURES), [tree_seconds()]
        with tempfile.TemporaryDirectory() as work, LocalExecutor(1) as executor:
            Tuner(executor, work, lambda *_: clock.append(time.process_time())).tune(problem, Budget(runs))  # noqa: B023
        ours = (clock[-1] - clock[-1 - last] if last < runs else tree_seconds() - clock[0]) / last * 1000
        how = ", each in a process of its own" if isolated else ""
        print(f"ours, runs {runs - last + 1} to {runs}{how}: {ours:.1f} ms a run, 1/{theirs / ours:.0f} of that")


def tree_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def quality(given: argparse.Namespace) -> None:
    for name in given.targets:
        target, seeds = TARGETS[name], range(given.seeds)
        theirs = [target.true_cost(peer(given, name, given.runs, seed)["incumbent"]) for seed in seeds]
        found = [Tuner(SimulatedWorkers()).tune(problem_of(target), Budget(given.runs), seed=seed) for seed in seeds]
        ours = [target.true_cost(tuned.incumbent.settings) for tuned in found]
        print(f"{name}, true PAR10 after {given.runs} runs:")
        for tool, costs in (("SMAC3", theirs), ("ours", ours)):
            mean = math.exp(statistics.mean(map(math.log, costs)))
            print(f"  {tool:6} median {statistics.median(costs):.2f}, geometric mean {mean:.2f}")
        print(f"  two-sided Mann-Whitney p = {stats.mannwhitneyu(ours, theirs).pvalue:.3f}", flush=True)


if __name__ == "__main__":
    parser = peer_arguments(__doc__)
    parser.add_argument("claim", choices=["overhead", "quality"])
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    {"overhead": overhead, "quality": quality}[arguments.claim](arguments)
