"""The clause side of the variable-clause graph: lengths, and the balance of signs."""

import numpy as np

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.summaries import binned_entropy, imbalance, integer_stats, stats


def measure(formula: Reduced, seed: int) -> Measured:
    lengths = formula.lengths
    balance = imbalance(formula.positives, lengths)
    return Measured(
        [
            formula.variables / len(lengths),
            *stats(balance),
            binned_entropy(balance),
            *integer_stats(lengths, formula.variables),
            *(np.count_nonzero(lengths <= most) / len(lengths) for most in (1, 2, 3)),
        ]
    )
