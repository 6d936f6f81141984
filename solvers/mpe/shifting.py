"""Moving weight between factors so that they agree on each variable, which tightens every bound (max-sum diffusion).

No assignment's score changes.
"""

import numpy as np

from satzilla.solvers.mpe.buckets import equalise
from satzilla.solvers.mpe.layout import Factors, Incidence
from satzilla.solvers.native import kernel


def sweep_work(factors: Factors) -> int:
    return int(np.diff(factors.starts) @ (4 * np.diff(factors.offsets) + 20)) + 1


def shifted(factors: Factors, sweeps: int) -> Factors:
    result, incidence = factors._replace(values=factors.values.copy()), Incidence.of(factors)
    _shift(result, incidence, sweeps, np.empty((np.diff(incidence.starts) * factors.sizes).max(initial=0)))
    return result


@kernel
def _shift(factors: Factors, incidence: Incidence, sweeps: int, scratch: np.ndarray) -> None:
    count = len(factors.sizes)
    for step in range(sweeps * count):
        variable = step % count if step // count % 2 else count - 1 - step % count
        size, first = factors.sizes[variable], incidence.starts[variable]
        shifts = scratch[: size * (incidence.starts[variable + 1] - first)]
        for measuring in (True, False):
            for row in range(len(shifts) // size):
                factor, stride = incidence.factors[first + row], incidence.strides[first + row]
                table = factors.values[factors.offsets[factor] : factors.offsets[factor + 1]]
                for value in range(size):
                    most, shift, start = -np.inf, shifts[row * size + value], value * stride
                    while start < len(table):
                        for at in range(np.uint64(start), np.uint64(start + stride)):
                            if measuring:
                                most = max(most, table[at])
                            else:
                                table[at] += shift
                        start += size * stride
                    shifts[row * size + value] = most
            if measuring and len(shifts):
                equalise(shifts, size)
