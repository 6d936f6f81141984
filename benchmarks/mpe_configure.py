"""`configure` from the original GLS's settings, judged on networks that it has not seen.

Usage: python benchmarks/mpe_configure.py --work DIR [--runs 150] [--cutoff 2] [--seed 0]
"""

import argparse
from pathlib import Path

import numpy as np
from mpe_networks import write

from satzilla import Source, configure, load_scenario
from satzilla.solvers.catalog import definition

SCALES = {"bayesian": 1, "pedigree": 1, "spin_glass": 0.4}
EACH = 5  # networks of a kind, for training and again for the test

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=150)
    parser.add_argument("--cutoff", type=float, default=2)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for seed, part in enumerate(("train", "test")):
        for kind, scale in SCALES.items():
            write(given.work / part, kind, EACH, scale, seed)
    shared = {"cutoff": given.cutoff, "jobs": 1, "work": given.work, "seed": given.seed}
    tuned = configure("builtin:gls", instances=given.work / "train", runs=given.runs, **shared)
    print(tuned.incumbent)
    source = Source(given.work / "test", solvers="gls,gls+", **shared)
    runs = load_scenario(source, features=False, definitions={"configured": definition(tuned.solver)})
    print(
        f"{len(runs.instances)} held-out networks\n{'':12}{'solved':>7}{'PAR1':>8}{'PAR10':>8}  times faster than gls"
    )
    costs = np.array([runs.costs(1).mean(axis=0), runs.costs(10).mean(axis=0)]).T
    for name, times, own in zip(runs.solvers, runs.runtimes.T, costs, strict=True):
        ratios = costs[runs.solvers.index("gls")] / own
        print(f"{name:12}{np.isfinite(times).sum():7}{own[0]:8.3f}{own[1]:8.3f}  {ratios[0]:.1f} and {ratios[1]:.1f}")
