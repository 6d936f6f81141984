"""A probe with small mini-buckets: how much they tighten the bound, and how near their assignment comes to it."""

import numpy as np

from satzilla.features.networks.reduction import Reduced
from satzilla.features.reduction import Measured
from satzilla.solvers.mpe.buckets import Buckets
from satzilla.solvers.mpe.ordering import greedy_order
from satzilla.solvers.native.rng import seeded

BUCKET_ENTRIES = 256


def measure(network: Reduced, seed: int) -> Measured:
    factors, count = network.factors, max(1, len(network.factors.sizes))
    buckets = Buckets(factors, greedy_order(factors, np.random.default_rng(seed)).variables, BUCKET_ENTRIES)
    buckets.eliminate()
    entries, bound = factors.values[factors.entries(buckets.assign(seeded(seed)))], buckets.bound()
    possible = entries > -np.inf
    gaps = [factors.maxima().sum() - bound, bound - entries[possible].sum()] if bound > -np.inf else [0, 0]
    return Measured([*np.divide(gaps, count), 1 - possible.mean(), (np.diff(buckets.plan.made) > 1).sum() / count])
