"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood, 2014), the same on every machine."""

import numpy as np

from satzilla.solvers.native.kernels import inlined


def seeded(seed: int) -> np.ndarray:
    """A generator's state, to pass to a kernel."""
    return np.array([seed % 2**64], np.uint64)


@inlined
def random_bits(rng: np.ndarray) -> np.uint64:
    bits = rng[0] + np.uint64(0x9E3779B97F4A7C15)
    rng[0] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def random_below(rng: np.ndarray, bound: int) -> np.int64:
    """Uniform on 0 .. bound - 1, for a bound below 2^32."""
    return np.int64(((random_bits(rng) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@inlined
def random_unit(rng: np.ndarray) -> float:
    """Uniform on [0, 1)."""
    return np.int64(random_bits(rng) >> np.uint64(11)) * 2.0**-53
