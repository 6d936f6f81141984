"""Test PAR10 after tuning a real solver: SMAC3 with the whole budget, against `smac` with half of it.

    python -m benchmarks.configure_solvers cadical --peer PYTHON --results DIR --formulas FOLDER...
    python -m benchmarks.configure_solvers satenstein --peer PYTHON --results DIR

Both tools are charged their own CPU time and the solver's. Finished measurements are kept in DIR.
"""

import argparse
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.configure_peer import kept, peer_arguments, tune_with_smac3
from satzilla.hydra.problem import Budget, Job, Problem
from satzilla.hydra.targets.solver import solver_problem
from satzilla.hydra.tuning import Tuner
from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import built_in
from satzilla.solvers.dimacs import read_dimacs, write_dimacs
from satzilla.solvers.executor import LocalExecutor
from satzilla.solvers.formula import Formula
from satzilla.solvers.instances import find_instances, identify
from satzilla.solvers.running.runner import Limits
from satzilla.solvers.store import RunStore
from tests.formulas import random_ksat

LIMITS = Limits(2.0, 4096)
TEST_SEED = 1000
TEST_INSTANCES = 30
FIVE_SAT = [(variables, 20 * variables) for variables in range(250, 550, 4)]  # below the threshold of 21.1


def write_formulas(folder: Path, sources: list[str]) -> list[str]:
    """Unpacked, so that decompressing is no part of a run; in a fixed random order."""
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        generated = (Formula.from_clauses(random_ksat(n, m, 5, seed=n)) for n, m in FIVE_SAT)
        for number, formula in enumerate(map(read_dimacs, find_instances(sources)) if sources else generated):
            with (folder / f"{number:03}.cnf").open("wb") as file:
                write_dimacs(formula, file)
        (folder / "complete").touch()
    return np.random.default_rng(0).permutation(find_instances(folder)).tolist()


def describe(formula: Formula) -> list[float]:
    """Four features, since SMAC3 2.4.1 fails with many."""
    literals = formula.literals
    return [formula.variables, formula.clause_count, len(literals) / formula.clause_count, float(np.mean(literals > 0))]


def tune_with_peer(python: str, problem: Problem, executor: LocalExecutor, seed: int, seconds: float) -> dict:
    def run(settings: dict, instance: str, run_seed: int) -> tuple[float, float]:
        job = Job(settings, instance, run_seed, LIMITS.seconds)
        result = problem.target.result(job, problem.target.submit(job, executor).result())
        return problem.objective.cost(result), result.spent

    features = dict(zip(problem.instances, np.asarray(problem.features).tolist(), strict=True))
    return tune_with_smac3(python, problem.space.parameters, features, run, seed, cpu_seconds=seconds)


def tune_with_ours(problem: Problem, executor: LocalExecutor, seed: int, seconds: float, work: Path) -> dict:
    tuned = Tuner(executor, work).tune(problem, Budget(cpu_seconds=seconds), seed=seed)
    tried = {tuple(run.settings.items()) for run in tuned.observations}
    return {"incumbent": tuned.incumbent.settings, "runs": tuned.spent.runs, "configurations": len(tried)}


def compare(
    solver: Solver, paths: list[str], given: argparse.Namespace, executor: LocalExecutor, store: RunStore
) -> None:
    instances = [identify(path) for path in paths]
    test = solver_problem(solver, instances[:TEST_INSTANCES], store, LIMITS)
    training = instances[TEST_INSTANCES:]
    features = np.array([describe(instance.formula()) for instance in training])
    train = solver_problem(solver, training, store, LIMITS, features=features)

    def test_cost(settings: dict) -> float:
        return Tuner(executor).measure(test, [settings], TEST_SEED)[0].cost

    tools: dict[str, Callable[[int], dict]] = {
        "smac3": lambda seed: tune_with_peer(given.peer, train, executor, seed, given.seconds),
        "ours": lambda seed: tune_with_ours(train, executor, seed, given.seconds / 2, given.results),
    }
    print(f"default: test PAR10 {test_cost({}):.3f}", flush=True)
    costs: dict[str, list[float]] = {tool: [] for tool in given.tools}
    for seed in given.seeds:
        for tool in given.tools:
            file = given.results / f"{solver.name}-{given.seconds:g}-{tool}-{seed}.json"
            found = kept(file, lambda: tools[tool](seed))  # noqa: B023
            costs[tool].append(test_cost(found["incumbent"]))
            effort = f"{found['runs']} runs of {found['configurations']} configurations"
            print(f"{tool}, seed {seed}: test PAR10 {costs[tool][-1]:.3f} after {effort}", flush=True)
    print("medians:", ", ".join(f"{tool} {statistics.median(found):.3f}" for tool, found in costs.items()))


def main() -> None:
    parser = peer_arguments(__doc__)
    parser.add_argument("solver")
    parser.add_argument("--formulas", nargs="*", default=[], help="default: generated random 5-SAT")
    parser.add_argument("--seconds", type=float, default=300, help="SMAC3's budget")
    parser.add_argument("--seeds", type=int, nargs="*", default=[0, 1, 2])
    parser.add_argument("--tools", nargs="+", choices=["smac3", "ours"], default=["smac3", "ours"])
    given = parser.parse_args()
    paths = write_formulas(given.results / given.solver, given.formulas)
    with LocalExecutor(1) as executor, RunStore(given.results) as store:
        compare(built_in(given.solver), paths, given, executor, store)


if __name__ == "__main__":
    main()
