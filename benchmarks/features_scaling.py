"""CPU time and peak memory of all groups on generated formulas of growing size, each in a process of its own.

python benchmarks/features_scaling.py [--clauses 3000000 30000000] [--shapes random huge-clause hub]
"""

import argparse
import multiprocessing
import resource
import sys

import numpy as np

from satzilla.features import GROUPS, Extractor, prepare, resolve_groups
from satzilla.solvers.formula import Formula

SHAPES = ("random", "huge-clause", "hub")


def generate(shape: str, clauses: int) -> Formula:
    """Random 3-SAT; that with a clause of all variables; or that with variable 1 first in every clause."""
    rng, variables = np.random.default_rng(0), int(clauses / 4.26)
    literals = rng.integers(2, variables + 1, 3 * clauses, np.int32)
    offsets = np.arange(0, 3 * clauses + 1, 3)
    if shape == "hub":
        literals[::3] = 1
    if shape == "huge-clause":
        literals = np.append(literals, np.arange(1, variables + 1, dtype=np.int32))
        offsets = np.append(offsets, len(literals))
    literals *= 2 * rng.integers(0, 2, len(literals), np.int8) - 1
    return Formula.from_arrays(literals, offsets)


def measure(shape: str, clauses: int) -> None:
    prepare("all")
    extractor = Extractor(generate(shape, clauses))
    results = {group: extractor.compute(group) for group in GROUPS}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cheap, total = (sum(results[group].seconds for group in resolve_groups(preset)) for preset in ("cheap", "all"))
    print(f"{shape}, {clauses} clauses: cheap {cheap:.2f} s, all {total:.2f} s, peak {peak:.0f} MB")
    print(
        "   ",
        ", ".join(f"{group} {result.seconds:.2f} {result.status}" for group, result in results.items()),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clauses", type=int, nargs="+", default=[3_000_000, 30_000_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        for clauses in arguments.clauses:
            process = multiprocessing.Process(target=measure, args=(shape, clauses))
            process.start()
            process.join()


if __name__ == "__main__":
    main()
