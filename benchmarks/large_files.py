"""Time and peak memory to read a large file and load it into Kissat, against the Kissat binary doing the same.

    python benchmarks/large_files.py KISSAT_BINARY UNPACKED_CNF...

Ours runs in a process that has its libraries loaded, and its memory includes them. The binary is told to stop before
any simplification or search.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial

from satzilla.solvers.base import Task
from satzilla.solvers.cdcl import kissat
from satzilla.solvers.dimacs import prepare_scanner, read_dimacs

REPEATS = 5
LOAD_ONLY = ["-q", "--decisions=0", "--conflicts=0", "--preprocess=0", "--lucky=0"]


def ours(path: str) -> None:
    formula = read_dimacs(path)
    kissat.load(kissat.new_solver(Task(formula, {})), formula)


def theirs(binary: str, path: str) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.execv(binary, [binary, *LOAD_ONLY, path])


def measure(work: Callable[[], None]) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a forked process."""
    start = time.perf_counter()
    if not (pid := os.fork()):
        work()
        os._exit(0)
    _, status, usage = os.wait4(pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="+")
    arguments = parser.parse_args()
    prepare_scanner()
    kissat.ENGINE.prepare()
    for file in arguments.files:
        runs = [
            (*measure(partial(ours, file)), *measure(partial(theirs, arguments.binary, file))) for _ in range(REPEATS)
        ]
        seconds, megabytes, peer_seconds, peer_megabytes = map(statistics.median, zip(*runs, strict=True))
        print(
            f"{file}: {seconds:.2f} s against {peer_seconds:.2f} s ({seconds / peer_seconds:.2f}x),"
            f" {megabytes:.0f} MB against {peer_megabytes:.0f} MB",
            flush=True,
        )
