"""One self-contained page, with Plotly inlined. Its content security policy allows no request and no other script."""

import base64
import hashlib
import html
import json
from importlib import resources
from string import Template
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from satzilla.analysis.curves import COLOURS, Curve, best_pair, cactus_curves, drawn, value_axis
from satzilla.analysis.defaults import TITLES
from satzilla.analysis.results import Analysis
from satzilla.analysis.summary import Table, as_dict, headline, point, tables
from satzilla.solvers.files import StrPath, write_atomically

SCATTER_POINTS = 5000
SCATTER_CELLS = 1_000_000
TABLE_ROWS = 20_000


def write_page(analysis: Analysis, path: StrPath) -> None:
    """Write the interactive report."""
    files = resources.files(__name__)
    template, style, own = (files.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    library = get_plotlyjs()
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in (library, own))
    page = Template(template).substitute(
        title=html.escape(analysis.scenario.name),
        hashes=" ".join(f"'sha256-{digest}'" for digest in hashes),
        style=style,
        data=json.dumps(_data(analysis), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        library=library,
        script=own,
    )
    write_atomically(path, page)


def _data(analysis: Analysis) -> dict[str, Any]:
    scenario, axis, order = analysis.scenario, value_axis(analysis), list(analysis.similarity_order)
    virtual_best, curves = cactus_curves(analysis, axis)
    count = min(len(scenario.instances), SCATTER_POINTS, SCATTER_CELLS // len(scenario.solvers))
    sample = np.sort(np.random.default_rng(0).choice(len(scenario.instances), count, replace=False))
    points = dict(zip(scenario.solvers, drawn(analysis, scenario.runtimes[sample], axis).T, strict=True))
    return {
        "headline": headline(analysis),
        "colours": COLOURS,
        "cutoff": scenario.cutoff,
        "maximize": scenario.maximize,
        "valueLabel": axis.label,
        "solvers": [
            {
                **result,
                "name": name,
                "unique_instances": None,
                "curve": _curve(curves[name]),
                "points": _short(points[name]),
            }
            for name, result in as_dict(analysis)["solvers"].items()
        ],
        "virtualBest": _curve(virtual_best),
        "pair": best_pair(analysis),
        "instances": [scenario.instances[row] for row in sample],
        "allInstances": len(scenario.instances),
        "similar": [scenario.solvers[column] for column in order],
        "correlations": analysis.correlations[np.ix_(order, order)].round(3).tolist(),
        "tables": [_table(table) for table in tables(analysis)],
    }


def _short(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.6g}") if value == value else None for value in values.tolist()]


def _curve(curve: Curve) -> dict[str, Any]:
    return {"x": curve.counts.tolist(), "y": _short(curve.values)}


def _table(table: Table) -> dict[str, Any]:
    """A cell is its text, its interval, and the number to sort by."""
    shown, numeric = table._replace(rows=table.rows[:TABLE_ROWS]), table.numeric
    rows = [
        [[*text, point(value) if number else None] for text, value, number in zip(texts, row, numeric, strict=True)]
        for texts, row in zip(shown.texts(), shown.rows, strict=True)
    ]
    return {
        "name": table.name,
        "title": TITLES[table.name],
        "headings": table.headings,
        "numeric": numeric,
        "rows": rows,
        "allRows": len(table.rows),
    }
