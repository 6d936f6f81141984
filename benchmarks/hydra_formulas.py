"""Six families of satisfiable formulas, in the manner of the mix that Hydra was first shown on."""

import itertools
import math
import random
from pathlib import Path

from data.generate import Clauses, factoring
from satzilla.solvers.files import write_atomically
from tests.formulas import at_most, dimacs, random_ksat, shuffled


def quasigroup(rng: random.Random, order: int, holes: int) -> Clauses:
    """Complete a Latin square from which so many entries were taken."""
    rows, columns = rng.sample(range(order), order), rng.sample(range(order), order)
    cells = rng.sample(list(itertools.product(range(order), repeat=2)), holes)
    missing = [(row, column, (rows[row] + columns[column]) % order) for row, column in cells]
    in_row, in_column = {(r, s) for r, _, s in missing}, {(c, s) for _, c, s in missing}
    options = [(r, c, s) for r, c in cells for s in range(order) if (r, s) in in_row and (c, s) in in_column]
    groups: dict[tuple, list[int]] = {}
    for variable, (row, column, symbol) in enumerate(options, 1):
        for key in (("cell", row, column), ("row", row, symbol), ("column", column, symbol)):
            groups.setdefault(key, []).append(variable)
    return [clause for group in groups.values() for clause in (group, *at_most(group, 1))]


def assignment(values: int, variables: int, conflicts: list[tuple[int, int, int, int]]) -> Clauses:
    """Each variable takes one value, and no two take a conflicting pair."""
    takes = [[variable * values + value + 1 for value in range(values)] for variable in range(variables)]
    one_each = [clause for choices in takes for clause in (choices, *at_most(choices, 1))]
    return one_each + [[-takes[x][a], -takes[y][b]] for x, a, y, b in conflicts]


def colouring(rng: random.Random, nodes: int, colours: int, degree: float) -> Clauses:
    pairs = [(x, y) for x, y in itertools.combinations(range(nodes), 2) if x % colours != y % colours]
    edges = rng.sample(pairs, int(degree * nodes / 2))
    return assignment(colours, nodes, [(x, colour, y, colour) for x, y in edges for colour in range(colours)])


def model_rb(rng: random.Random, variables: int) -> Clauses:
    """Xu and Li's random binary constraints at their threshold, around a hidden solution."""
    values, conflicts = round(variables**0.8), []
    hidden = [rng.randrange(values) for _ in range(variables)]
    for _ in range(round(2.78 * variables * math.log(variables))):
        x, y = rng.sample(range(variables), 2)
        pairs = [pair for pair in itertools.product(range(values), repeat=2) if pair != (hidden[x], hidden[y])]
        conflicts += [(x, a, y, b) for a, b in rng.sample(pairs, values**2 // 4)]
    return assignment(values, variables, conflicts)


def semiprime(rng: random.Random, bits: int) -> int:
    primes = [n for n in range(2 ** (bits - 1) + 1, 2**bits, 2) if all(n % d for d in range(3, math.isqrt(n) + 1))]
    return math.prod(rng.sample(primes, 2))


def below_threshold(rng: random.Random, variables: int, ratio: float, length: int) -> Clauses:
    return random_ksat(variables, int(ratio * variables), length, rng.getrandbits(32))


FAMILIES = {
    "random-3": lambda rng: below_threshold(rng, rng.randint(4000, 6000), 4.1, 3),
    "random-5": lambda rng: below_threshold(rng, rng.randint(500, 800), 18.5, 5),
    "quasigroup": lambda rng: quasigroup(rng, order := rng.randint(27, 31), int(1.7 * order**1.55)),
    "colouring": lambda rng: colouring(rng, rng.randint(130, 170), 5, 13.4),
    "model-rb": lambda rng: model_rb(rng, rng.randint(26, 30)),
    "factoring": lambda rng: factoring(semiprime(rng, 8)),
}


def write_formulas(folder: Path, each: int) -> Path:
    """So many of each family. The folder's name seeds them."""
    for (family, make), number in itertools.product(FAMILIES.items(), range(each)):
        if not (path := folder / family / f"{number}.cnf").exists():
            rng = random.Random(f"{folder.name} {family} {number}")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, dimacs(shuffled(make(rng), number)))
    return folder
