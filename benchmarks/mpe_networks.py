"""Write generated networks of five kinds, each kind to a folder.

Usage: python benchmarks/mpe_networks.py FOLDER [--count 2] [--scale 1] [--seed 0] [--kinds a,b]
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from satzilla.solvers.mpe.examples import random_network, random_parents
from satzilla.solvers.mpe.layout import Factors, starts_of
from satzilla.solvers.mpe.network import Network, with_probabilities
from satzilla.solvers.mpe.uai import uai_text


def network_of(sizes: list[int], tables: list[tuple[list[int], np.ndarray]]) -> Network:
    scopes, entries = zip(*tables, strict=True)
    layout = Factors.laid_out(np.array(sizes), starts_of(np.array(list(map(len, scopes)))), np.concatenate(scopes))
    return Network(with_probabilities(layout, np.concatenate(entries, axis=None)))


def grid_edges(side: int) -> list[list[int]]:
    cells = np.arange(side * side).reshape(side, side)
    return [[a, b] for rows in (cells, cells.T) for row in rows.tolist() for a, b in itertools.pairwise(row)]


def spin_glass(rng: np.random.Generator, scale: float) -> Network:
    side, signs = round(25 * scale**0.5), np.array([1, -1])
    fields = [([cell], np.exp(rng.uniform(-1, 1) * signs)) for cell in range(side * side)]
    couplings = [(edge, np.exp(rng.uniform(-5, 5) * np.outer(signs, signs))) for edge in grid_edges(side)]
    return network_of([2] * side * side, fields + couplings)


def labelling(rng: np.random.Generator, scale: float) -> Network:
    """A Potts model, as in image segmentation."""
    side, labels = round(30 * scale**0.5), 5
    fields = [([cell], np.exp(rng.normal(size=labels))) for cell in range(side * side)]
    couplings = [(edge, np.exp(rng.uniform(0, 2) * np.eye(labels))) for edge in grid_edges(side)]
    return network_of([labels] * side * side, fields + couplings)


def bayesian(rng: np.random.Generator, scale: float) -> Network:
    """Random structure and random conditional tables, as in the GLS+ paper."""
    count, values = round(100 * scale), 3
    scopes = random_parents(rng, count, 2)
    return network_of([values] * count, [(s, rng.dirichlet([1] * values, values ** (len(s) - 1))) for s in scopes])


def constrained(rng: np.random.Generator, scale: float) -> Network:
    count = round(150 * scale)
    return random_network(rng, [2] * count, random_parents(rng, count, 4), zeros=0.3)


def pedigree(rng: np.random.Generator, scale: float) -> Network:
    """Genetic linkage: an allele and a meiosis for each person, parent and locus. Half the genotypes are observed."""
    founders, people, loci, alleles = 8, round(30 * scale), 6, 3
    allele = np.arange(people * 2 * loci).reshape(people, 2, loci)
    meiosis = allele.size + np.arange((people - founders) * 2 * loci).reshape(-1, 2, loci)
    frequencies, truth, tables = rng.dirichlet([4] * alleles, loci), np.zeros(allele.shape, int), []
    first, second, switch, child = np.indices((alleles, alleles, 2, alleles))
    for person, side in itertools.product(range(people), range(2)):
        parent, inherited = 2 * rng.integers(max(0, person - 16) // 2, max(1, person // 2)) + side, rng.integers(2)
        for locus in range(loci):
            if person < founders:
                truth[person, side, locus] = rng.choice(alleles, p=frequencies[locus])
                tables.append(([allele[person, side, locus]], frequencies[locus]))
                continue
            inherited ^= rng.random() < 0.15
            truth[person, side, locus], chain = truth[parent, inherited, locus], meiosis[person - founders, side]
            scope = [*allele[parent, :, locus], chain[locus], allele[person, side, locus]]
            tables.append((scope, 1.0 * (child == np.where(switch, second, first))))
            tables.append((chain[locus - 1 : locus + 1], 0.15 + 0.7 * np.eye(2)) if locus else (chain[:1], [0.5, 0.5]))
    for person, locus in np.argwhere(rng.random((people, loci)) < 0.5):
        genotype, (a, b) = np.zeros((alleles, alleles)), truth[person, :, locus]
        genotype[a, b] = genotype[b, a] = 1
        tables.append((allele[person, :, locus], genotype))
    return network_of([alleles] * allele.size + [2] * meiosis.size, tables)


KINDS = {kind.__name__: kind for kind in (spin_glass, labelling, bayesian, constrained, pedigree)}


def write(folder: Path, kind: str, count: int, scale: float, seed: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        network = KINDS[kind](np.random.default_rng([seed, number]), scale)
        (folder / f"{kind}-{scale:g}-{seed}-{number}.uai").write_text(uai_text(network))
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", default=",".join(KINDS))
    given = parser.parse_args()
    for name in given.kinds.split(","):
        write(given.folder / name, name, given.count, given.scale, given.seed)
