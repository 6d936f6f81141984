"""How many steps a group can afford, and which clauses or variables it looks at if that is not enough for all."""

import math

import numpy as np

from satzilla.features.reduction import Reduced

_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2
_CACHED_LITERALS, _MOST_SLOWDOWN = 200_000, 4


def affordable(formula: Reduced, steps: int, per_literal: int = 0) -> int:
    """A step budget. Its fixed part shrinks as the formula outgrows the processor's caches and steps get slower."""
    literals = len(formula.clauses.items)
    return int(steps / min(1 + literals / _CACHED_LITERALS, _MOST_SLOWDOWN)) + per_literal * literals


def spread(count: int, wanted: int, seed: int) -> np.ndarray:
    """Up to `wanted` distinct indices below `count`, of which every prefix is spread evenly over that range.

    Encoders write clauses and variables kind by kind, so an even spread errs less than a random one.
    """
    stride = round(count * _GOLDEN_SECTION)
    while math.gcd(stride, count) != 1:
        stride += 1
    first = (seed + 1) * 0x9E3779B97F4A7C15 % 2**64 * count >> 64
    return (first + stride * np.arange(min(count, wanted))) % count
