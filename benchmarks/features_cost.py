"""What each group costs, and the files on which all groups together cost most.

python benchmarks/features_cost.py PATH... [--below CLAUSES] [--log FILE]

A run with the same log goes on where the last one stopped.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np

from satzilla.features import GROUPS, Extractor, prepare
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solvers.instances import find_instances


def measure(path: str, below: int) -> dict:
    start = time.process_time()
    formula = read_dimacs(path)
    reading = time.process_time() - start
    results = list(map(Extractor(formula).compute, GROUPS)) if formula.clause_count < below else []
    return {
        "path": path,
        "reading": reading,
        "seconds": [r.seconds for r in results],
        "status": [r.status for r in results],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--below", type=int, default=300_000)
    parser.add_argument("--log", type=Path, default=Path("features_cost.jsonl"))
    arguments = parser.parse_args()
    prepare("all")
    with arguments.log.open("a+", buffering=1) as log:
        log.seek(0)
        rows = {row["path"]: row for row in map(json.loads, log)}
        for path in find_instances(arguments.paths):
            if path not in rows:
                rows[path] = measure(path, arguments.below)
                log.write(json.dumps(rows[path]) + "\n")
    measured = [row for row in rows.values() if row["seconds"]]
    milliseconds = 1000 * np.array([row["seconds"] for row in measured])
    totals = milliseconds.sum(axis=1)
    print(f"{len(measured)} files; CPU ms: median, maximum")
    for column, (group, costs) in enumerate(zip(GROUPS, milliseconds.T, strict=True)):
        statuses = dict(Counter(row["status"][column] for row in measured))
        print(f"{group:15} {np.median(costs):6.1f} {costs.max():6.0f}  {statuses}")
    print(f"{'all':15} {np.median(totals):6.1f} {totals.max():6.0f}")
    for index in np.argsort(-totals)[:5]:
        print(
            f"{totals[index]:6.0f} ms, after {1000 * measured[index]['reading']:.0f} to read {measured[index]['path']}"
        )


if __name__ == "__main__":
    main()
