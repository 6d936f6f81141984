"""Short runs of SAPS."""

from satzilla.features.local_search import measure_runs
from satzilla.features.reduction import Measured, Reduced


def measure(formula: Reduced, seed: int) -> Measured:
    return measure_runs(formula, "saps", formula.variables // 10, seed)
