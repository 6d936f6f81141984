"""Figures for a paper, as SVG and PDF."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from satzilla.analysis.curves import COLOURS, best_pair, cactus_curves, drawn, value_axis
from satzilla.analysis.results import Analysis
from satzilla.analysis.summary import printable
from satzilla.evaluation import Estimate
from satzilla.solvers.files import StrPath, replacing

MAX_NAMES = 100  # along an axis
MAX_FEATURES = 20
_NAME_LENGTH = 60
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is no formula
    "text.usetex": False,
    "font.size": 8,
    "svg.fonttype": "none",
    "svg.hashsalt": "satzilla",  # the same analysis gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def write_figures(analysis: Analysis, folder: StrPath) -> list[Path]:
    """Write each figure in both formats, and return the paths."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    with matplotlib.rc_context(_STYLE):
        for name, figure in _figures(analysis).items():
            for kind, metadata in _UNDATED.items():
                paths.append(Path(folder) / f"{name}.{kind}")
                with replacing(paths[-1]) as scratch:
                    figure.savefig(scratch, format=kind, metadata=metadata, bbox_inches="tight", dpi=300)
    return paths


def _figures(analysis: Analysis) -> dict[str, Figure]:
    figures = {
        "cactus": _cactus(analysis),
        "contributions": _contributions(analysis),
        "scatter": _scatter(analysis),
        "correlations": _correlations(analysis),
        "portfolios": _portfolios(analysis),
    }
    if analysis.stages:
        figures["stages"] = _bars(
            {
                "mean seconds": {name: stage.seconds for name, stage in analysis.stages.items()},
                "instances solved": {name: stage.solved for name, stage in analysis.stages.items()},
            }
        )
    if analysis.features:
        rises = {name: feature.loss for name, feature in list(analysis.features.items())[:MAX_FEATURES]}
        figures["features"] = _bars({f"loss when swapped ({_unit(analysis)})": rises})
    return figures


def _label(name: str) -> str:
    half = _NAME_LENGTH // 2
    return printable(name if len(name) <= _NAME_LENGTH else f"{name[:half]}…{name[-half:]}")


def _unit(analysis: Analysis) -> str:
    return "quality" if analysis.scenario.cutoff is None else "PAR10"


def _axes(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure((width, height))
    return figure, figure.subplots()


def _logarithmic(axes: Axes, *directions: str) -> None:
    for direction in directions:
        axes.set(**{f"{direction}scale": "log"})
        axis = getattr(axes, f"{direction}axis")
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))  # the default labels are formulas
        axis.set_minor_formatter("")


def _cactus(analysis: Analysis) -> Figure:
    figure, axes = _axes(5, 3.6)
    axis = value_axis(analysis)
    virtual_best, curves = cactus_curves(analysis, axis)
    legend = [(axes.plot(*virtual_best, "k--", linewidth=1.2)[0], "virtual best")]
    for position, (name, curve) in enumerate(curves.items()):
        if position < len(COLOURS):
            legend.append((axes.plot(*curve, color=COLOURS[position], linewidth=1.2)[0], _label(name)))
        else:
            (line,) = axes.plot(*curve, color="0.8", linewidth=0.6, zorder=1)
    if (others := len(curves) - len(COLOURS)) > 0:
        legend.append((line, f"{others} with lower Shapley values"))
    axes.legend(*zip(*legend, strict=True), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    axes.set(xlabel="instances solved" if axis.logarithmic else "instances, best first", ylabel=axis.label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if axis.logarithmic:
        _logarithmic(axes, "y")
    return figure


def _contributions(analysis: Analysis) -> Figure:
    titles = {
        "shapley": "Shapley value",
        "marginal": "marginal, virtual best",
        "selector_marginal": "marginal, selector",
    }
    shown = list(analysis.solvers.items())[:MAX_NAMES]
    panels = {
        f"{title} ({_unit(analysis)})": {f"{name} (rank {result.rank})": getattr(result, key) for name, result in shown}
        for key, title in titles.items()
    }
    return _bars({title: bars for title, bars in panels.items() if any(bars.values())})


def _bars(panels: Mapping[str, Mapping[str, Estimate | None]]) -> Figure:
    """Panels side by side, which share their names."""
    names = list(next(iter(panels.values())))
    figure = Figure((2.7 * len(panels), 0.8 + 0.17 * len(names)))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, bars), colour in zip(row, panels.items(), ("#88CCEE", "#CC6677", "#44AA99"), strict=False):
        known = [(place, bar.value, bar.low, bar.high) for place, bar in enumerate(bars.values()) if bar]
        places, values, lows, highs = zip(*known, strict=True)
        axes.barh(places, values, color=colour)
        axes.hlines(places, lows, highs, color="black", linewidth=0.7)
        axes.set(xlabel=title, ylim=(len(names) - 0.4, -0.6))
    row[0].set_yticks(range(len(names)), map(_label, names))
    return figure


def _scatter(analysis: Analysis) -> Figure:
    figure, axes = _axes(3.6, 3.6)
    scenario, axis, pair = analysis.scenario, value_axis(analysis), best_pair(analysis)
    points = drawn(analysis, scenario.with_solvers(pair).runtimes, axis)
    if scenario.cutoff is not None:
        points = np.nan_to_num(points, nan=2 * scenario.cutoff)
        for draw in (axes.axhline, axes.axvline):
            draw(scenario.cutoff, color="0.5", linewidth=0.6, linestyle=":")
        axes.set_title("Unsolved runs lie beyond the dotted cutoff", fontsize=8)
        _logarithmic(axes, "x", "y")
    ends = [np.nanmin(points), np.nanmax(points)]
    axes.plot(ends, ends, color="0.5", linewidth=0.6)
    axes.scatter(
        points[:, 0], points[:, 1], s=8, color=COLOURS[0], alpha=0.5, linewidths=0, rasterized=len(points) > 5000
    )
    axes.set(xlabel=f"{_label(pair[0])} ({axis.label})", ylabel=f"{_label(pair[1])} ({axis.label})")
    return figure


def _correlations(analysis: Analysis) -> Figure:
    order = list(analysis.similarity_order)
    side = 2 + 0.13 * min(len(order), MAX_NAMES)
    figure, axes = _axes(side * 1.15, side)
    matrix = analysis.correlations[np.ix_(order, order)]
    image = axes.imshow(matrix, cmap="viridis", vmax=1, interpolation="none")
    figure.colorbar(image, label="rank correlation", fraction=0.03)
    names = [_label(analysis.scenario.solvers[column]) for column in order] if len(order) <= MAX_NAMES else []
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    return figure


def _portfolios(analysis: Analysis) -> Figure:
    figure, axes = _axes(4.5, 2.8)
    sizes, gaps = zip(*((subset.size, subset.closed_gap) for subset in analysis.portfolios), strict=True)
    axes.plot(sizes, gaps, "o-", color=COLOURS[0], markersize=3)
    axes.set(xlabel="solvers in the best portfolio", ylabel="closed gap of its virtual best")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
