"""Tune the HiGHS solver for the time that it takes to prove the optimum of combinatorial auctions. It needs highspy.

    python examples/mip_solver.py --seconds 60

The function gets a cutoff, which capping shortens once a configuration can no longer win.
"""

import argparse
import math
import time
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

import satzilla
from satzilla.solvers.parameters import Parameter, Settings

CUTOFF = 5.0
TOLERANCE = 1e-4
SWITCHES = [
    "mip_detect_symmetry",
    "mip_allow_restart",
    "mip_allow_cut_separation_at_nodes",
    "mip_heuristic_run_feasibility_jump",
    "mip_heuristic_run_rins",
    "mip_heuristic_run_rens",
    "mip_heuristic_run_root_reduced_cost",
]
SPACE = [  # the defaults are HiGHS's own
    Parameter("presolve", "choose", choices=("choose", "off")),
    Parameter("mip_heuristic_effort", 0.05, low=0.001, high=1, log=True),
    Parameter("mip_pscost_minreliable", 8, low=0, high=16),
    Parameter("mip_lp_age_limit", 10, low=1, high=100, log=True),
    Parameter("mip_pool_age_limit", 30, low=1, high=300, log=True),
    Parameter("mip_pool_soft_limit", 10_000, low=1, high=100_000, log=True),
    *(Parameter(name, "true", choices=("true", "false")) for name in SWITCHES),
]


class Auction(NamedTuple):
    """Accept the bids that pay the most, and sell no good twice."""

    wanted: sparse.csc_array  # a row for each good, a column for each bid
    prices: np.ndarray  # whole numbers
    optimum: float = math.nan


def generate(bids: int, seed: int) -> Auction:
    rng, goods = np.random.default_rng(seed), bids // 3
    wanted = rng.random((goods, bids)).argsort(axis=0) < rng.integers(2, 7, bids)
    prices = np.ceil(rng.uniform(50, 100, goods) @ wanted * rng.uniform(0.8, 1.2, bids))
    auction = Auction(sparse.csc_array(wanted.astype(float)), prices)
    return auction._replace(optimum=prices @ solve({}, auction, math.inf).round())


def solve(settings: Settings, auction: Auction, seconds: float) -> np.ndarray | None:
    """How much of each bid is accepted, or None if the time runs out."""
    highs, (goods, bids), wanted = highspy.Highs(), auction.wanted.shape, auction.wanted
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, **settings}.items():
        if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
            raise ValueError(f"HiGHS does not take {name} = {value}")
    highs.addRows(goods, np.zeros(goods), np.ones(goods), 0, [], [], [])
    highs.addCols(
        bids, -auction.prices, np.zeros(bids), np.ones(bids), wanted.nnz, wanted.indptr, wanted.indices, wanted.data
    )
    highs.changeColsIntegrality(bids, np.arange(bids), np.full(bids, highspy.HighsVarType.kInteger))
    deadline = time.process_time() + seconds  # HiGHS's own limit counts wall time, which a busy machine stretches
    highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(time.process_time() > deadline))
    highs.run()
    return (
        np.array(highs.getSolution().col_value) if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal else None
    )


def check(auction: Auction, shares: np.ndarray) -> None:
    """An exception counts as a crash, so a wrong answer is penalised however fast it came."""
    accepted = shares > 0.5
    if np.abs(shares - accepted).max() > TOLERANCE or (auction.wanted @ accepted).max() > 1:
        raise ValueError("the answer splits a bid or sells a good twice")
    if auction.prices @ accepted != auction.optimum:
        raise ValueError(f"the answer earns {auction.prices @ accepted}, but the optimum is {auction.optimum}")


def runtime(settings: Settings, instance: Auction, cutoff: float) -> float:
    started = time.process_time()
    shares = solve(settings, instance, cutoff)
    seconds = time.process_time() - started
    if shares is None:
        return max(seconds, cutoff)
    check(instance, shares)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--auctions", type=int, default=10, help="to train on, and as many to test on")
    parser.add_argument("--bids", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    auctions = [generate(given.bids, seed) for seed in range(2 * given.auctions)]
    result = satzilla.configure(
        runtime,
        space=SPACE,
        instances=auctions[: given.auctions],
        test_instances=auctions[given.auctions :],
        objective="runtime",
        cutoff=CUTOFF,
        deterministic=True,
        cpu_seconds=given.seconds,
        jobs=given.jobs,
    )
    print(f"After {result.runs} runs: {result.incumbent}")
    print(f"Held-out PAR10: {result.test_cost:.3f} s; with HiGHS's defaults: {result.default_test_cost:.3f} s")


if __name__ == "__main__":
    main()
