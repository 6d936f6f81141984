"""Our own group: what tells our solvers apart. Clause lengths, XORs, at-most-one groups and gates."""

import numpy as np

from satzilla.features.binaries import binary_structure
from satzilla.features.reduction import Measured, Reduced
from satzilla.features.sampling import spread
from satzilla.solvers.reasoning.xors import recover_xors

SAMPLED_VARIABLES = 1000
XOR_LITERALS = 40_000  # about how many are searched for XORs


def measure(formula: Reduced, seed: int) -> Measured:
    sample = 1 + spread(formula.variables, SAMPLED_VARIABLES, seed)
    return Measured([*_profile(formula), *_xors(formula, sample), *binary_structure(formula, sample)])


def _profile(formula: Reduced) -> list[float]:
    count, literals = len(formula.lengths), len(formula.clauses.items)
    histogram = np.bincount(formula.lengths)
    lengths = np.flatnonzero(histogram)
    return [
        literals / count,
        lengths[-1],
        histogram.max() / count,
        *(histogram[low:high].sum() / count for low, high in ((3, 4), (4, 5), (5, 9), (9, None))),
        np.count_nonzero(formula.positives == formula.lengths) / count,
        np.count_nonzero(formula.positives == 0) / count,
        # Gent, MacIntyre, Prosser and Walsh's kappa: at 1, a random formula of these lengths expects one model.
        -(histogram[lengths] * np.log2(1 - np.ldexp(1.0, -lengths))).sum() / formula.variables,
    ]


def _xors(formula: Reduced, sample: np.ndarray) -> list[float]:
    """From the clauses of the sampled variables, among which is every XOR that these variables are in."""
    starts, ends = formula.occurrences.starts[2 * sample], formula.occurrences.starts[2 * sample + 2]
    if len(formula.clauses.items) > XOR_LITERALS:
        affordable = XOR_LITERALS * len(formula.lengths) // len(formula.clauses.items)
        count = max(int(np.searchsorted(np.cumsum(ends - starts), affordable)), 16)
        sample, starts, ends = sample[:count], starts[:count], ends[:count]
    degrees = ends - starts
    holders = formula.occurrences.items[np.repeat(ends - np.cumsum(degrees), degrees) + np.arange(degrees.sum())]
    is_near = np.zeros(len(formula.lengths), bool)
    is_near[holders] = True
    xors, _ = recover_xors(formula.clauses.select(is_near))
    sizes = np.repeat(xors.variables.sizes, xors.variables.sizes)  # for each variable of each XOR
    is_sampled = np.zeros(formula.variables + 1, bool)
    is_sampled[sample] = True
    variables, sizes = (array[is_sampled[xors.variables.items]] for array in (xors.variables.items, sizes))
    is_long = sizes > 2
    return [
        np.ldexp(1.0, sizes[is_long] - 1).sum() / degrees.sum(),
        len(set(variables[is_long].tolist())) / len(sample),
        (1 / sizes[is_long]).sum() / len(sample),
        sizes.max(initial=0),
        len(set(variables[~is_long].tolist())) / len(sample),
    ]
