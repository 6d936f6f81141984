"""Time every command and its Python call at a usual size and at ten times that, on generated inputs.

    python -m benchmarks.timing [CASE...]

A command is timed from start to exit. A call is timed in a process that has made it once before. Every run starts with
an empty run store. Memory is the peak of the command's largest process.
"""

import argparse
import concurrent.futures
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import satzilla

SCALES = (1, 10)
CUTOFF = 1000


class Case(NamedTuple):
    size: str  # the usual one
    command: str  # run in the folder of inputs; `{n}` is the scale
    call: Callable[[int], object]


def tables() -> "satzilla.Source":
    return satzilla.Source(runtimes="runs.csv", features="features.csv", cutoff=CUTOFF)


def formulas() -> "satzilla.Source":
    return satzilla.Source("formulas", cutoff=1, solvers="kissat,cadical,probsat", jobs=1)


TABLES = f"--runtimes runs.csv --features features.csv --cutoff {CUTOFF}"
FORMULAS = "formulas --cutoff 1 --solvers kissat,cadical,probsat --jobs 1"
TABLE_SIZE = "500 instances, 15 solvers, 40 features"
CASES = {
    "solve": Case("100,000 clauses", "solve large.cnf", lambda n: satzilla.solve("large.cnf")),
    "features": Case(
        "100,000 clauses",
        "features large.cnf --groups all --jobs 1",
        lambda n: satzilla.compute_features("large.cnf", "all", jobs=1),
    ),
    "features-many": Case(
        "30 formulas",
        "features formulas --groups cheap --jobs 1",
        lambda n: satzilla.compute_features("formulas", "cheap", jobs=1),
    ),
    "train-formulas": Case(
        "30 formulas, 3 solvers",
        f"train {FORMULAS} -o new.portfolio",
        lambda n: satzilla.train(formulas(), "new.portfolio"),
    ),
    "train": Case(TABLE_SIZE, f"train {TABLES} -o new.portfolio", lambda n: satzilla.train(tables(), "new.portfolio")),
    "evaluate": Case(
        TABLE_SIZE,
        f"evaluate {TABLES} --portfolio table.portfolio",
        lambda n: satzilla.evaluate(tables(), "table.portfolio"),
    ),
    "select": Case(
        "500 rows",
        "select table.portfolio --features features.csv",
        lambda n: satzilla.select("table.portfolio", "features.csv"),
    ),
    "analyze": Case(TABLE_SIZE, f"analyze {TABLES} --jobs 1", lambda n: satzilla.analyze(tables())),
    "configure": Case(
        "100 runs of `cadical`",
        "configure scenario.txt --runs {n}00 --jobs 1",
        lambda n: satzilla.configure("scenario.txt", runs=100 * n, jobs=1),
    ),
    "hydra": Case(
        "30 formulas, a budget of 3 s",
        f"hydra {FORMULAS} -o new.portfolio --budget {{budget}}",
        lambda n: satzilla.grow_portfolio(formulas(), "new.portfolio", budget=3 * n),
    ),
    "mpe": Case("2,000 variables", "mpe network.uai", lambda n: satzilla.mpe("network.uai")),
    "solvers": Case("", "solvers", lambda n: satzilla.list_solvers()),
}


def in_new_process(function: Callable, *arguments: object) -> object:
    """This one stays small, because a child's peak memory starts at its parent's."""
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_inputs(root: Path) -> None:
    from benchmarks.timing_inputs import write_all

    for scale in SCALES:
        write_all(root / str(scale), scale, CUTOFF)


def time_command(name: str, root: Path, scale: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    words = [sys.executable, "-m", "satzilla", *CASES[name].command.format(n=scale, budget=3 * scale).split()]
    environment, start = {**os.environ, "XDG_DATA_HOME": tempfile.mkdtemp(dir=root)}, time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(words, cwd=root / str(scale), env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 10, 20):
            output.seek(0)
            sys.exit(f"{name} failed: {output.read().decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**10


def time_calls(name: str, root: Path) -> list[float]:
    warnings.simplefilter("ignore", satzilla.SatzillaWarning)
    seconds = []
    for scale in (SCALES[0], *SCALES):
        os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(dir=root)
        os.chdir(root / str(scale))
        start = time.perf_counter()
        CASES[name].call(scale)
        seconds.append(time.perf_counter() - start)
    return seconds[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"{', '.join(CASES)}; by default all")
    names = parser.parse_args().cases or CASES
    with tempfile.TemporaryDirectory() as scratch:
        in_new_process(write_inputs, root := Path(scratch))
        print("| case | usual size | command, s | at 10x | call, s | at 10x | MB | at 10x |\n|---|---|" + "--:|" * 6)
        for name in names:
            seconds, megabytes = zip(*(time_command(name, root, scale) for scale in SCALES), strict=True)
            times = (f"{value:.2f}" for value in (*seconds, *in_new_process(time_calls, name, root)))
            print("|", " | ".join([name, CASES[name].size, *times, *map("{:.0f}".format, megabytes)]), "|", flush=True)


if __name__ == "__main__":
    main()
