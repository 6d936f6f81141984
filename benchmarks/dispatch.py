"""What it costs to hand out a run, and how busy `configure` keeps many slots.

    python -m benchmarks.dispatch cost [--dask]
    python -m benchmarks.dispatch busy [--dask] [--slots 64] [--sleep 2] [--seconds 40] [--method smac]

With --dask it starts a scheduler and workers on this machine's loopback interface. `busy` needs bash 5.
"""

import argparse
import contextlib
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from satzilla import Source, configure
from satzilla.api.sources import open_table
from satzilla.collection.rounds import every_run
from satzilla.solvers.catalog import built_in
from tests.clusters import Cluster

RUNS = 400
DASK_COST_JOBS, THREADS = 16, 32  # of a worker
PARAMETERS = 8
# The seed sets its length, from half to one and a half times the mean. It logs when it slept.
WRAPPER = """began=$EPOCHREALTIME
ms=$(( {mean_ms} / 2 + ($5 + RANDOM) % {mean_ms} ))
printf -v length %d.%03d $((ms / 1000)) $((ms % 1000))
sleep $length
echo "$began $length" >> log
echo "Result for SMAC: SUCCESS, $length, 0, $(( ($7 - 30) ** 2 + $9 + RANDOM % 100 )), $5"
"""


def cost(folder: Path, cluster: Cluster | None) -> None:
    """From the table's wish for a run to its commit in the store, with a real solver on formulas of one clause."""
    (folder / "set").mkdir()
    for n in range(1, RUNS + 1):
        (folder / f"set/{n}.cnf").write_text(f"p cnf {n} 1\n{n} 0\n")
    jobs = DASK_COST_JOBS if cluster else 1
    source = Source(folder / "set", work=folder / "work", jobs=jobs, scheduler=cluster and cluster.address)
    with open_table(source, [built_in("cadical")]) as table:
        table.fill(every_run)  # starts the launchers and sends the formulas
        table.add(built_in("kissat"))
        scheduler = psutil.Process(cluster.scheduler.pid) if cluster else None

        def clocks() -> np.ndarray:
            return np.array([time.perf_counter(), time.process_time(), sum(scheduler.cpu_times()) if scheduler else 0])

        before = clocks()
        table.fill(every_run)
        wall, driver, scheduling = 1000 * (clocks() - before) / RUNS
        solving = 1000 * table.scenario().runtimes[:, 1].mean()
    assert np.isfinite(solving)
    print(f"{RUNS} runs, {jobs} at once: {wall:.2f} ms of wall time each, of which {solving:.2f} ms is the run's own")
    print(
        f"dispatch: {wall - solving:.2f} ms; CPU of the driver: {driver:.2f} ms, of the scheduler: {scheduling:.2f} ms"
    )


def busy(folder: Path, cluster: Cluster | None, given: argparse.Namespace) -> None:
    """The share of the slots' time that the target slept, from the first run's start to the last one's."""
    (folder / "wrapper.sh").write_text(WRAPPER.format(mean_ms=round(1000 * given.sleep)))
    (folder / "space.pcs").write_text("".join(f"x{n} [0, 100] [50]i\n" for n in range(PARAMETERS)))
    called, cpu = time.time(), time.process_time()
    result = configure(
        ["bash", "wrapper.sh"],
        space=folder / "space.pcs",
        instances=[f"instance{n}" for n in range(20)],
        objective="quality",
        folder=folder,
        wall_seconds=given.seconds,
        method=given.method,
        jobs=given.slots,
        scheduler=cluster and cluster.address,
        work=folder / "work",
    )
    driver = 1000 * (time.process_time() - cpu) / result.runs
    starts, lengths = np.loadtxt(folder / "log", unpack=True)
    slept = np.minimum(lengths, starts.max() - starts).sum()
    print(f"{result.runs} runs; {given.slots} slots were {slept / (given.slots * np.ptp(starts)):.1%} busy")
    print(f"the first run began after {starts.min() - called:.1f} s; CPU of the driver: {driver:.1f} ms a run")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=["cost", "busy"])
    parser.add_argument("--dask", action="store_true")
    parser.add_argument("--slots", type=int, default=64)
    parser.add_argument("--sleep", type=float, default=2, help="the mean length of a run")
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--method", default="smac")
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = stack.enter_context(Cluster(Path(tempfile.mkdtemp(dir=folder)), settings={})) if given.dask else None
        for _ in range(0, given.slots if given.figure == "busy" else 1, THREADS) if cluster else ():
            cluster.add_worker(THREADS)
        cost(folder, cluster) if given.figure == "cost" else busy(folder, cluster, given)
