"""Flips a second of the `probsat` preset against a plain C probSAT, on uniform random k-SAT.

    python benchmarks/probsat_flips.py [--compiler cc] [--repeats 5]

Both sides get the same clauses and the same chances, and pay for counting their first assignment. Each figure is the
best of the repeats, in CPU time; C's is also the better of its two ways to get break values.
"""

import argparse
import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from satzilla.solvers.clauses import rows_of_sizes
from satzilla.solvers.native.rng import seeded
from satzilla.solvers.satenstein import ENGINE, PRESETS
from satzilla.solvers.satenstein.history import Memory
from satzilla.solvers.satenstein.problem import Problem, start_odds
from satzilla.solvers.satenstein.rules import Rules, rules_for
from satzilla.solvers.satenstein.walk import FLIPS, start_walk, walk

# Clause length, variables, clauses per variable (the satisfiability threshold) and flips.
CASES = [
    (3, 500, 4.267, 2_000_000),
    (3, 5_000, 4.267, 2_000_000),
    (3, 100_000, 4.267, 1_000_000),
    (5, 500, 21.117, 500_000),
    (7, 200, 87.79, 100_000),
    (7, 2_000, 87.79, 100_000),
]


def random_problem(length: int, variables: int, ratio: float) -> Problem:
    rng, count = np.random.default_rng(0), round(variables * ratio)
    drawn = rng.integers(1, variables + 1, (2 * count, length))
    distinct = drawn[np.diff(np.sort(drawn)).all(axis=1)][:count]
    literals = 2 * distinct + rng.integers(0, 2, distinct.shape)
    return Problem.of(rows_of_sizes(literals.ravel(), np.full(count, length)), variables)


def built_baseline(compiler: str, folder: Path) -> Callable[..., int]:
    source, library = Path(__file__).with_name("probsat_baseline.c"), folder / "probsat.so"
    subprocess.run([compiler, "-O3", "-march=native", "-shared", "-fPIC", source, "-o", library], check=True)
    function = ctypes.CDLL(str(library)).probsat
    function.argtypes = [*4 * [ctypes.c_int], *5 * [np.ctypeslib.ndpointer()], ctypes.c_long]
    function.restype = ctypes.c_long
    return function


def c_flips(baseline: Callable[..., int], caching: bool, problem: Problem, rules: Rules, limit: int) -> int:
    chances = np.pad(rules.chances, (0, np.diff(problem.occurrence_starts).max()), "edge")
    sizes = (problem.variables, problem.clause_count, problem.longest_clause)
    lists = (problem.literals, problem.occurrence_starts, problem.occurrences)
    return baseline(caching, *sizes, *lists, chances, np.zeros(problem.variables + 1, bool), limit)


def our_flips(problem: Problem, rules: Rules, limit: int) -> int:
    memory = Memory.blank(problem.variables, problem.longest_clause, seeded(0))
    state = start_walk(problem, start_odds(problem, "random"), memory.rng)
    walk(problem, state, memory, rules, limit)
    return int(state.counters[FLIPS])


def flips_a_second(run: Callable[[Problem, Rules, int], int], problem: Problem, rules: Rules, limit: int) -> float:
    start = time.process_time()
    return run(problem, rules, limit) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", default="cc")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        baseline = built_baseline(arguments.compiler, Path(folder))
    ENGINE.prepare()
    settings = {**{parameter.name: parameter.default for parameter in ENGINE.parameters}, **PRESETS["probsat"]}
    sides = [partial(c_flips, baseline, False), partial(c_flips, baseline, True), our_flips]
    print(f"{'million flips a second':26}{'C, recount':>12}{'C, cached':>12}{'probsat':>12}{'ratio':>8}")
    for length, variables, ratio, limit in CASES:
        problem = random_problem(length, variables, ratio)
        rules = rules_for(settings, problem)
        rates = [[flips_a_second(side, problem, rules, limit) for side in sides] for _ in range(arguments.repeats)]
        recount, cached, ours = np.max(rates, axis=0) / 1e6
        name = f"{length}-SAT, {variables} variables"
        print(f"{name:26}{recount:12.2f}{cached:12.2f}{ours:12.2f}{ours / max(recount, cached):8.2f}", flush=True)


if __name__ == "__main__":
    main()
