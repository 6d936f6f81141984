"""The variable side of the variable-clause graph: degrees, and the balance of signs."""

from satzilla.features.reduction import Measured, Reduced
from satzilla.features.summaries import binned_entropy, imbalance, integer_stats, moments


def measure(formula: Reduced, seed: int) -> Measured:
    counts = formula.occurrences.sizes
    degrees = counts[2::2] + counts[3::2]
    balance = imbalance(counts[2::2], degrees)
    return Measured([*integer_stats(degrees, len(formula.lengths)), *moments(balance), binned_entropy(balance)])
