"""What exact elimination would cost, and how much is left after the cheap part of it."""

import math

import numpy as np

from satzilla.features.networks.reduction import Reduced
from satzilla.features.reduction import Measured
from satzilla.solvers.mpe.ordering import greedy_order

CHEAP_ENTRIES = 1000


def measure(network: Reduced, seed: int) -> Measured:
    factors, rng = network.factors, np.random.default_rng(seed)
    left = len(factors.sizes) - len(greedy_order(factors, rng, limit=CHEAP_ENTRIES).variables)
    return Measured([math.log1p(greedy_order(factors, rng).entries), left / max(1, len(factors.sizes))])
