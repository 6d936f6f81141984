"""Which clauses or variables a group looks at when it cannot afford them all."""

import math

import numpy as np

_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


def spread(count: int, wanted: int, seed: int) -> np.ndarray:
    """Up to `wanted` distinct indices below `count`, of which every prefix is spread evenly over that range.

    Encoders write clauses and variables kind by kind, so an even spread errs less than a random one.
    """
    stride = round(count * _GOLDEN_SECTION)
    while math.gcd(stride, count) != 1:
        stride += 1
    first = (seed + 1) * 0x9E3779B97F4A7C15 % 2**64 * count >> 64
    return (first + stride * np.arange(min(count, wanted))) % count
