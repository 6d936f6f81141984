"""Short runs of GSAT."""

from satzilla.features.local_search import measure_runs
from satzilla.features.reduction import Measured, Reduced


def measure(formula: Reduced, seed: int) -> Measured:
    return measure_runs(formula, "gsat", formula.variables // 2, seed)
