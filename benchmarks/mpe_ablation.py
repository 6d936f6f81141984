"""From GLS to GLS+, one change at a time, and the other solvers for networks.

Usage: python benchmarks/mpe_ablation.py NETWORKS... --work DIR [--cutoff 2]
"""

import argparse

import numpy as np

from satzilla import Source, load_scenario

CHANGES = {
    "GLS": {},
    "+ log probability": {"objective": "log"},
    "+ caching": {"caching": "on"},
    "+ rho 0.999": {"forgetting": 0.001},
    "+ mini-bucket start": {"start": "buckets"},
    "+ elimination (GLS+)": {"elimination_size": 1000},
}
OTHERS = ("g+sts", "ils", "bbmb", "hybrid")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--work", required=True)
    parser.add_argument("--cutoff", type=float, default=2)
    given, settings, definitions = parser.parse_args(), {}, {}
    for name, change in CHANGES.items():
        settings = settings | change
        definitions[name] = {"engine": "gls", "settings": settings}
    source = Source(given.networks, cutoff=given.cutoff, solvers=OTHERS, jobs=1, work=given.work)
    runs = load_scenario(source, features=False, definitions=definitions)
    print(f"{len(runs.instances)} networks\n{'':22}{'solved':>7}{'PAR1':>8}{'PAR10':>8}")
    for name, times, par1, par10 in zip(runs.solvers, runs.runtimes.T, runs.costs(1).T, runs.costs(10).T, strict=True):
        print(f"{name:22}{np.isfinite(times).sum():7}{par1.mean():8.3f}{par10.mean():8.3f}")
