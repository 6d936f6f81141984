"""Adaptive noise (Hoos, 2002), and RSAPS's chance of smoothing, which reacts to the same events the other way round."""

from satzilla.solvers.native import inlined


@inlined
def adapted(level: float, improved: bool, phi: float, is_saps: bool) -> float:
    """The new level after an improvement, or else after stagnation."""
    if is_saps:
        return level + phi * (1 - level) if improved else 0.1 * level
    return level - level * phi / 2 if improved else level + phi * (1 - level)
