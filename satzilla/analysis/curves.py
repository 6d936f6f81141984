"""The data behind the plots, shared by the figures and the page."""

from typing import NamedTuple

import numpy as np

from satzilla.analysis.results import Analysis

CACTUS_POINTS = 500
# Paul Tol's "muted" scheme, which stays distinct under colour blindness.
COLOURS = ("#332288", "#CC6677", "#117733", "#88CCEE", "#882255", "#999933", "#44AA99", "#AA4499")


class Curve(NamedTuple):
    counts: np.ndarray
    values: np.ndarray


class Axis(NamedTuple):
    label: str
    logarithmic: bool
    floor: float  # smaller values are drawn here, as a log axis has no 0


def value_axis(analysis: Analysis) -> Axis:
    scenario = analysis.scenario
    if scenario.cutoff is None:
        return Axis("quality", False, -np.inf)
    shortest = scenario.runtimes.min(initial=scenario.cutoff / 10, where=scenario.runtimes > 0)
    return Axis("seconds", True, float(max(shortest, scenario.cutoff * 1e-7)))


def drawn(analysis: Analysis, results: np.ndarray, axis: Axis) -> np.ndarray:
    """Seconds or qualities as they are plotted; NaN where unsolved."""
    values = np.maximum(-results if analysis.scenario.maximize else results, axis.floor)
    return np.where(np.isfinite(results), values, np.nan)


def cactus_curves(analysis: Analysis, axis: Axis) -> tuple[Curve, dict[str, Curve]]:
    """The virtual best's results, best first, and each solver's, thinned evenly."""

    def curve(results: np.ndarray) -> Curve:
        solved = np.sort(results[np.isfinite(results)])
        kept = np.linspace(0, len(solved) - 1, min(len(solved), CACTUS_POINTS)).round().astype(int)
        return Curve(kept + 1, drawn(analysis, solved[kept], axis))

    scenario = analysis.scenario
    columns = dict(zip(scenario.solvers, scenario.runtimes.T, strict=True))
    return curve(scenario.runtimes.min(axis=1)), {name: curve(columns[name]) for name in analysis.solvers}


def best_pair(analysis: Analysis) -> tuple[str, str]:
    """The two solvers that a scatter plot shows at first: a new one and its nearest, or the best portfolio of two."""
    if analysis.added:
        return analysis.added[0].most_like, analysis.added[0].solver
    pair = [*analysis.portfolios[:2][-1].solvers, *analysis.solvers]
    return pair[0], next((name for name in pair if name != pair[0]), pair[0])
