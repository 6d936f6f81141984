"""Generated networks."""

from collections.abc import Iterable, Sequence

import numpy as np

from satzilla.solvers.mpe.layout import Factors, starts_of
from satzilla.solvers.mpe.network import Network, with_probabilities


def random_network(
    rng: np.random.Generator, sizes: Sequence[int], scopes: Iterable[Sequence[int]], zeros: float = 0
) -> Network:
    """Uniform entries, of which a share is 0. One random assignment is spared, so it stays possible."""
    rows = [np.array(scope, np.int64) for scope in scopes]
    layout = Factors.laid_out(np.array(sizes), starts_of(np.array(list(map(len, rows)))), np.concatenate(rows))
    entries = (1 - rng.random(len(layout.values))) * (rng.random(len(layout.values)) >= zeros)
    entries[layout.entries(rng.integers(layout.sizes))] = 1 - rng.random(len(rows))
    return Network(with_probabilities(layout, entries))


def random_parents(rng: np.random.Generator, variables: int, parents: int) -> list[list[int]]:
    """The scopes of a Bayesian network in which each variable has so many parents among those before it."""
    return [[*rng.choice(child, min(child, parents), replace=False).tolist(), child] for child in range(variables)]


def tiny_network() -> Network:
    """Dense enough for buckets to be split. Kernels are loaded by running them on it."""
    return random_network(np.random.default_rng(0), [2] * 5, [(a, b) for a in range(5) for b in range(a)])


def possible_networks() -> list[Network]:
    """For vetting. They have many zeros, so that an unsound step is likely to cut off every possible assignment."""
    rng = np.random.default_rng(0)
    shapes = [(8, 2, 3, 0.7), (12, 3, 2, 0.7), (20, 2, 4, 0.5), (15, 4, 2, 0.8)]
    return [random_network(rng, [size] * n, 2 * random_parents(rng, n, k), zeros) for n, size, k, zeros in shapes]
