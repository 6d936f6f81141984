"""Write the example set: six families, none of which is quick for every solver.

    python data/generate.py data/examples

The same seed gives the same files.
"""

import argparse
import gzip
import itertools
import random
from pathlib import Path

Clauses = list[list[int]]
FILES_PER_FAMILY = 6


def random_3sat(rng: random.Random, variables: int, ratio: float) -> Clauses:
    scopes = (rng.sample(range(1, variables + 1), 3) for _ in range(int(ratio * variables)))
    return [[variable * rng.choice((1, -1)) for variable in scope] for scope in scopes]


def pigeonhole(holes: int) -> Clauses:
    sits = [[pigeon * holes + hole + 1 for hole in range(holes)] for pigeon in range(holes + 1)]
    return sits + [[-a, -b] for hole in zip(*sits, strict=True) for a, b in itertools.combinations(hole, 2)]


def parity(scope: list[int], odd: bool) -> Clauses:
    signs = (s for s in itertools.product((1, -1), repeat=len(scope)) if s.count(-1) % 2 != odd)
    return [[sign * variable for sign, variable in zip(s, scope, strict=True)] for s in signs]


def tseitin(rng: random.Random, nodes: int) -> Clauses:
    """A variable for each edge of two random cycles, and parities at the nodes that add up to an odd number."""
    edges: list[list[int]] = [[] for _ in range(nodes)]
    for cycle in range(2):
        order = rng.sample(range(nodes), nodes)
        for place in range(nodes):
            for node in (order[place - 1], order[place]):
                edges[node].append(cycle * nodes + place + 1)
    return [clause for node, scope in enumerate(edges) for clause in parity(scope, node == 0)]


def colouring(rng: random.Random, nodes: int, colours: int = 3, degree: float = 4.5) -> Clauses:
    has = [[node * colours + colour + 1 for colour in range(colours)] for node in range(nodes)]
    edges = (rng.sample(has, 2) for _ in range(int(degree * nodes / 2)))
    return has + [[-a, -b] for one, other in edges for a, b in zip(one, other, strict=True)]


def factoring(product: int) -> Clauses:
    """A shift-and-add multiplier with its output fixed. Its inputs are too short for one of them to be 1."""
    width = (product.bit_length() + 1) // 2 + 1
    fresh = itertools.count(1)
    false, left, right = next(fresh), [next(fresh) for _ in range(width)], [next(fresh) for _ in range(width)]
    clauses, total = [[-false]], [false] * (2 * width)
    for shift, bit in enumerate(right):
        carry = false
        for place, other in enumerate(left, shift):
            term, digit, next_carry = next(fresh), next(fresh), next(fresh)
            inputs = [total[place], term, carry]
            clauses += [[-term, bit], [-term, other], [term, -bit, -other], *parity([*inputs, digit], False)]
            for a, b in itertools.combinations(inputs, 2):
                clauses += [[-a, -b, next_carry], [a, b, -next_carry]]
            total[place], carry = digit, next_carry
        total[shift + width] = carry
    return clauses + [[bit if product >> place & 1 else -bit] for place, bit in enumerate(total)]


FAMILIES = {
    "random-large": lambda rng, size: random_3sat(rng, 1000 + 200 * size, 4.05),
    "random-small": lambda rng, size: random_3sat(rng, 220 + 8 * size, 4.5),
    "pigeonhole": lambda rng, size: pigeonhole(9 + size),
    "parity": lambda rng, size: tseitin(rng, 30 + 10 * size),
    "colouring": lambda rng, size: colouring(rng, 200 + 20 * size),
    "factoring": lambda rng, size: factoring(rng.getrandbits(22 + size) | 1 << (22 + size) | 1),
}


def write_examples(folder: Path, seed: int) -> None:
    for (family, make), size in itertools.product(FAMILIES.items(), range(FILES_PER_FAMILY)):
        clauses = make(random.Random(f"{seed} {family} {size}"), size)
        lines = [f"p cnf {max(abs(literal) for clause in clauses for literal in clause)} {len(clauses)}"]
        lines += [" ".join(map(str, [*clause, 0])) for clause in clauses]
        (folder / family).mkdir(parents=True, exist_ok=True)
        (folder / family / f"{size + 1}.cnf.gz").write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    write_examples(**vars(parser.parse_args()))
