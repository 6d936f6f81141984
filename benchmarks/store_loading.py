"""Time `load_scenario` on a run store of a million runs, with every feature group.

    python benchmarks/store_loading.py FOLDER [--runs 1000000]

The first call fills FOLDER with small formulas and a store of made-up runs and features. Each call times one load.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from satzilla import Outcome, Source, load_scenario
from satzilla.features import GROUPS, group_identity
from satzilla.solvers.catalog import BUILT_IN, built_in
from satzilla.solvers.formula import Formula
from satzilla.solvers.running.runner import Limits, Run
from satzilla.solvers.store import RunStore, StepResult

SOLVERS = tuple({built_in(name).key(): name for name in BUILT_IN}.values())[:20]
LIMITS = Limits(10.0, 2000)


def fill(folder: Path, formulas: int) -> None:
    (folder / "set").mkdir(parents=True)
    numbers = {}
    for n in range(1, formulas + 1):
        (folder / f"set/{n}.cnf").write_text(f"p cnf {n} 1\n{n} 0\n")
        numbers[Formula.from_clauses([[n]]).digest] = n
    digests = sorted(numbers)  # the store's own order, in which it fills fastest
    rng = np.random.default_rng(0)
    steps = {group_identity(name): StepResult(rng.random(len(g.features)), "ok", 0.1) for name, g in GROUPS.items()}
    with RunStore(folder / "work") as store:
        for name in SOLVERS:
            key, times = built_in(name).key(), rng.lognormal(1, 2, formulas).clip(max=LIMITS.seconds).tolist()
            for n, (digest, seconds) in enumerate(zip(digests, times, strict=True)):
                outcome = Outcome.TIMEOUT if seconds == LIMITS.seconds else Outcome.SAT if n % 2 else Outcome.UNSAT
                store.queue_run(key, digest, 0, Run(outcome, seconds, seconds, 50.0, LIMITS))
            store.save()
        for digest in digests:
            store.queue_features(f"{digest} {numbers[digest]}", 0, steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=1_000_000)
    given = parser.parse_args()
    if not given.folder.exists():
        fill(given.folder, given.runs // len(SOLVERS))
    first = not list(given.folder.glob("work/digests*"))
    start = time.perf_counter()
    source = Source(given.folder / "set", solvers=SOLVERS, groups="all", memory=2000, work=given.folder / "work")
    scenario = load_scenario(source)
    seconds, (rows, columns) = time.perf_counter() - start, scenario.runtimes.shape
    assert not scenario.capped.any()
    print(f"{rows} formulas x {columns} solvers, {scenario.features.shape[1]} features: {seconds:.1f} s")
    if first:
        print("This load had to read every formula, as a command does before it makes the runs. Later ones do not.")
