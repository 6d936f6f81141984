"""Time whole `satzilla analyze` commands, start-up included.

    python benchmarks/analysis_speed.py ASLIB_FOLDER [CASE...]

ASLIB_FOLDER holds SAT20-MAIN and SAT11-HAND. The large table is generated, and read from a wide CSV file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from satzilla.tables.csv_tables import write_csv

CUTOFF = 5000


def large_table(path: Path, instances: int = 100_000, solvers: int = 100) -> Path:
    """Log-normal runtimes, from an instance's hardness, its fit to one of 20 kinds of solver, and noise."""
    rng = np.random.default_rng(0)
    kinds = rng.normal(0, 0.7, (instances, 20))[:, rng.integers(20, size=solvers)]
    seconds = 10 ** (rng.normal(2.7, 1.2, (instances, 1)) + kinds + rng.normal(0, 0.3, (instances, solvers)))
    rows = (
        [f"family{number % 50}/{number}.cnf", *(value if value < CUTOFF else "timeout" for value in row.tolist())]
        for number, row in enumerate(seconds.round(3))
    )
    write_csv(path, ["instance", *(f"solver{number}" for number in range(solvers))], rows)
    return path


def measure(case: str, arguments: list[object]) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "satzilla", "analyze", "--json", "--jobs", "1", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{case} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{case:8} {wall:6.1f} s wall {cpu:6.1f} s CPU {megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("aslib", type=Path)
    parser.add_argument("cases", nargs="*", help="tables, page, stages, retrain or large; by default all")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases = {
            "tables": lambda: [given.aslib / "SAT20-MAIN"],
            "page": lambda: [given.aslib / "SAT20-MAIN", "--html", Path(scratch, "report.html")],
            "stages": lambda: [given.aslib / "SAT11-HAND", "--stages"],
            "retrain": lambda: [given.aslib / "SAT11-HAND", "--retrain"],
            # Last, because a child's peak memory starts at its parent's.
            "large": lambda: ["--runtimes", large_table(Path(scratch, "runs.csv")), "--cutoff", CUTOFF],
        }
        for case in given.cases or cases:
            measure(case, cases[case]())


if __name__ == "__main__":
    main()
