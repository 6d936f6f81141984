"""Claim: `gauss` or `counting` refutes a shuffled copy of each file within a second, where CDCL mostly cannot.

    python -m benchmarks.shuffled_refutations FILE... --peer KISSAT

Run it from the root of the checkout. Variables, signs, clauses and literals are all shuffled. Our time is the CPU time
of both engines in turn; the peer is a program that takes a CNF file, timed by the clock. Exits with 1 on a miss.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solvers.formula import Formula
from satzilla.solvers.reasoning import counting, gauss
from tests.formulas import dimacs, shuffled

SOLVERS = [Solver(engine.name, engine) for engine in (gauss.ENGINE, counting.ENGINE)]
TARGET = 1.0  # seconds


def refute(clauses: list[list[int]]) -> tuple[str | None, float]:
    """The first solver that refutes the clauses, and the seconds until then."""
    formula = Formula.from_clauses(clauses)
    start = time.process_time()
    name = next((solver.name for solver in SOLVERS if solver.search(formula).outcome == Outcome.UNSAT), None)
    return name, time.process_time() - start


def run_peer(peer: str, clauses: list[list[int]], cutoff: float) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cnf") as file:
        file.write(dimacs(clauses))
        file.flush()
        start = time.perf_counter()
        try:
            status = subprocess.run([peer, file.name], stdout=subprocess.DEVNULL, timeout=cutoff).returncode
        except subprocess.TimeoutExpired:
            return "timeout"
    return f"{time.perf_counter() - start:.3f}" if status == 20 else f"exit {status}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="unsatisfiable CNF files")
    parser.add_argument("--copies", type=int, default=3, help="of each file; the slowest counts")
    parser.add_argument("--peer", help="a solver program to run on the first copy")
    parser.add_argument("--cutoff", type=float, default=10.0, help="seconds for the peer")
    arguments = parser.parse_args()
    for solver in SOLVERS:
        solver.engine.prepare()
    misses = 0
    print("file\trefuted by\tseconds\tpeer")
    for path in arguments.files:
        clauses = list(read_dimacs(path).clauses())
        copies = [shuffled(clauses, seed) for seed in range(arguments.copies)]
        name, seconds = max(map(refute, copies), key=lambda result: (result[0] is None, result[1]))
        misses += name is None or seconds > TARGET
        peer = run_peer(arguments.peer, copies[0], arguments.cutoff) if arguments.peer else ""
        print(f"{path.name}\t{name or 'neither'}\t{seconds:.4f}\t{peer}", flush=True)
    print(f"{len(arguments.files) - misses} of {len(arguments.files)} refuted within {TARGET} s")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
