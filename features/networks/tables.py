"""The sizes of the network, its domains and its tables, and how sharp the tables are."""

import numpy as np

from satzilla.features.networks.reduction import Reduced
from satzilla.features.reduction import Measured
from satzilla.features.summaries import stats


def measure(network: Reduced, seed: int) -> Measured:
    factors, variables = network.factors, len(network.original.factors.sizes)
    arities, degrees = np.diff(factors.starts)[1:], np.bincount(factors.variables, minlength=len(factors.sizes))
    possible = factors.values > -np.inf
    least = np.minimum.reduceat(np.where(possible, factors.values, np.inf), factors.offsets[:-1])
    spreads = np.maximum(factors.maxima() - least, 0)  # between a table's largest and smallest possible entry
    return Measured(
        [
            *np.log1p([variables, len(factors.sizes), len(arities), len(factors.values) - 1]),
            *(value for row in (factors.sizes, arities, degrees) for value in (stats(row) if len(row) else [0] * 4)),
            len(network.original.question.evidence) / variables,
            1 - possible.mean(),
            spreads.mean(),
            spreads.max(),
        ]
    )
