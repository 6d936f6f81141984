"""Write the generated part of the shipped portfolio's training set: kinds that the public files lack.

    python -m data.generate_training FOLDER

The same seed gives the same files.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks.hydra_formulas import colouring, quasigroup
from data.generate import factoring, tseitin
from satzilla.solvers.dimacs import write_dimacs
from satzilla.solvers.formula import Formula

# For each clause length: (variables, clauses a variable), from the threshold down to large and loosely constrained.
UNIFORM = {
    3: [(3000, 4.2), (10_000, 4.15), (20_000, 4.1), (40_000, 4.05), (100_000, 3.9), (200_000, 3.6), (300, 4.4)],
    4: [(1000, 9.4), (3000, 9.2), (10_000, 9.0), (40_000, 8.5), (110, 10.2), (130, 10.2)],
    5: [(300, 20.0), (1000, 19.5), (4000, 18.5), (20_000, 16.5), (65, 22.0), (75, 22.0)],
    6: [(150, 40.0), (1000, 35.0), (8000, 30.0), (48, 45.0)],
    7: [(90, 80.0), (500, 65.0), (4000, 55.0), (38, 92.0)],
}


def uniform(rng: random.Random, length: int, variables: int, ratio: float) -> Formula:
    draws, clauses = np.random.default_rng(rng.getrandbits(64)), int(ratio * variables)
    scopes = draws.integers(1, variables + 1, (3 * clauses, length))
    scopes = scopes[np.diff(np.sort(scopes)).all(axis=1)][:clauses]
    literals = scopes * draws.choice((1, -1), scopes.shape)
    return Formula.from_arrays(literals.ravel().astype(np.int32), np.arange(len(scopes) + 1) * length)


def write_formulas(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    families = {f"uniform-{k}": [uniform(rng, k, *size) for size in sizes] for k, sizes in UNIFORM.items()}
    structured = {
        "quasigroup": [quasigroup(rng, order, int(1.7 * order**1.55)) for order in (33, 36, 39, 42)],
        "colouring": [
            colouring(rng, *shape) for shape in ((200, 5, 13.4), (300, 4, 8.6), (90, 10, 42), (2000, 3, 4.3))
        ],
        "factoring": [factoring(rng.getrandbits(bits) | 1 << bits | 1) for bits in (30, 33, 36)],
        "parity": [tseitin(rng, nodes) for nodes in (200, 2000)],
    }
    families |= {family: list(map(Formula.from_clauses, lists)) for family, lists in structured.items()}
    for family, formulas in families.items():
        (folder / family).mkdir(parents=True, exist_ok=True)
        for number, formula in enumerate(formulas, 1):
            with (folder / family / f"{number}.cnf").open("wb") as file:
                write_dimacs(formula, file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    write_formulas(**vars(parser.parse_args()))
