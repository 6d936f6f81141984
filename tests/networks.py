"""Small networks, and their optimum by enumeration."""

import itertools
import math

import numpy as np

from satzilla.solvers.mpe.examples import random_network, random_parents
from satzilla.solvers.mpe.network import Question
from satzilla.solvers.mpe.uai import uai_text


def small_network(seed):
    """With zeros, ties, constants, lone variables, one-value domains, and evidence that is sometimes impossible."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 12))
    sizes = rng.choice([1, 2, 2, 2, 3, 4 if count < 9 else 2], count)
    scopes = [rng.permutation(count)[: rng.integers(5)] for _ in range(rng.integers(1, 3 * count + 1))]
    network = random_network(rng, sizes, scopes, zeros=rng.choice([0, 0.1, 0.4]))
    if seed % 3 == 0:
        network.factors.values[:] = np.round(network.factors.values + 1)
    observed = np.sort(rng.permutation(count)[: rng.integers(3)])
    return network.asking(Question(tuple((int(v), int(rng.integers(sizes[v]))) for v in observed)))


def brute_force(network):
    tables, joint = network.factors, np.zeros(network.factors.sizes)
    values = np.indices(joint.shape, sparse=True)
    for scope, entries in zip(itertools.pairwise(tables.starts), itertools.pairwise(tables.offsets), strict=True):
        variables = tables.variables[slice(*scope)]
        joint += tables.values[slice(*entries)].reshape(tables.sizes[variables])[tuple(values[v] for v in variables)]
    for variable, value in network.question.evidence:
        joint = np.where(values[variable] == value, joint, -math.inf)
    return joint.max()


def dense_network(variables, seed=0):
    rng = np.random.default_rng(seed)
    return random_network(rng, [2] * variables, random_parents(rng, variables, 4))


def uai(path, network):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(uai_text(network))
    return path
