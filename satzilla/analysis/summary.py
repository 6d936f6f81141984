"""An analysis as plain data: a dictionary for JSON, and tables for every other format."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from satzilla.analysis.defaults import TITLES
from satzilla.analysis.results import Analysis
from satzilla.evaluation import Estimate
from satzilla.solvers.errors import InputError

VERSION = 1
_ROW_NAMES = {
    "solvers": "solver",
    "answers": "answer",
    "families": "family",
    "stages": "stage",
    "feature_steps": "step",
    "features": "feature",
}
_NEEDS = {
    "added": "it needs --add",
    "clusters": "no solvers are as alike as --similarity asks",
    "stages": "it needs runtimes, and --stages or --portfolio",
    "unique": "no instance is solved by only one solver",
    **dict.fromkeys(("answers", "solvers_by_answer"), "the source has no known answers"),
    **dict.fromkeys(("families", "solvers_by_family"), "the source has no families"),
    **dict.fromkeys(("feature_steps", "features"), "it needs --stages, and a selector that uses features"),
}
_WORDS = {"par10": "PAR10", "par2": "PAR2", "shapley": "Shapley"}
_RATIOS = ("closed_gap", "time_share", "choice_changed", "correlation")


class Table(NamedTuple):
    name: str
    keys: list[str]
    rows: list[list[Any]]  # text, tuples of names, numbers, estimates and None

    @property
    def headings(self) -> list[str]:
        return [" ".join(_WORDS.get(part, part) for part in key.split("_")) for key in self.keys]

    @property
    def numeric(self) -> list[bool]:
        return [not isinstance(value, str | tuple) for value in self.rows[0]]

    def texts(self) -> list[list[tuple[str, str]]]:
        """Each cell's value and interval, rounded alike down a column."""
        columns = []
        for key, values in zip(self.keys, zip(*self.rows, strict=True), strict=True):
            decimals = 3 if key in _RATIOS else _decimals(map(point, values))
            columns.append([_text(value, decimals) for value in values])
        return [list(row) for row in zip(*columns, strict=True)]


def point(value: Any) -> Any:
    return value.value if isinstance(value, Estimate) else value


def _cost_key(analysis: Analysis) -> str:
    return "quality" if analysis.scenario.cutoff is None else "par10"


def headline(analysis: Analysis) -> list[str]:
    """The sentences that stand above the tables."""
    scenario, best = analysis.scenario, analysis.single_best
    size = f"{len(scenario.solvers)} solvers on {len(scenario.instances)} instances"
    if scenario.cutoff is None:
        lines = [f"{size}. The measure is a quality, and {'more' if scenario.maximize else 'less'} is better."]
    else:
        lines = [f"{size}, cutoff {scenario.cutoff:g} s. The measure is PAR10, in seconds."]
    if analysis.left_out:
        lines.append(f"Instances left out because no solver solves them: {analysis.left_out}.")
    if capped := int(scenario.capped.sum()):
        lines.append(f"Runs counted as unsolved, but stopped before the cutoff or never made: {capped}.")
    sides = {f"Single best ({best})": analysis.solvers[best].cost, "Virtual best": analysis.virtual_best}
    if analysis.selector:
        sides[f"Portfolio ({analysis.selector.method})"] = analysis.selector.cost
    decimals = _decimals(estimate.value for estimate in sides.values())
    lines += [f"{name}: {' '.join(_text(_signed(analysis, cost), decimals))}." for name, cost in sides.items()]
    return [*lines, "Brackets hold 95% bootstrap intervals."]


def as_dict(analysis: Analysis) -> dict[str, Any]:
    """Ready for JSON. An estimate `x` is a number, with its ends in `x_interval`."""
    scenario = analysis.scenario

    def plain(value: Any) -> Any:
        if hasattr(value, "_asdict"):
            return record(value._asdict())
        if isinstance(value, Mapping):
            return {name: plain(item) for name, item in value.items()}
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    def record(fields: Mapping[str, Any]) -> dict[str, Any]:
        result = {}
        for key, value in _presented(analysis, fields).items():
            result[key] = plain(point(value))
            if isinstance(value, Estimate):
                result[f"{key}_interval"] = [value.low, value.high]
        return result

    sections = (
        "solvers",
        "clusters",
        "portfolios",
        "families",
        "answers",
        "added",
        "stages",
        "feature_steps",
        "features",
    )
    return record(
        {
            "version": VERSION,
            "scenario": scenario.name,
            "cutoff": scenario.cutoff,
            "maximize": scenario.maximize,
            "instances": len(scenario.instances),
            "left_out": analysis.left_out,
            "capped_runs": int(scenario.capped.sum()),
            "single_best": analysis.single_best,
            "virtual_best_cost": analysis.virtual_best,
            "selector": analysis.selector,
            **{name: getattr(analysis, name) for name in sections},
        }
    ) | {"correlations": {"solvers": list(scenario.solvers), "matrix": analysis.correlations.round(4).tolist()}}


def tables(analysis: Analysis) -> list[Table]:
    """Those of `TITLES` that have rows."""
    return [_table(analysis, name, rows) for name in TITLES if (rows := _rows(analysis, name))]


def table(analysis: Analysis, name: str) -> Table:
    """One of `TITLES`."""
    if not (rows := _rows(analysis, name)):
        raise InputError(f"the table {name!r} is empty; {_NEEDS[name]}")
    return _table(analysis, name, rows)


def _rows(analysis: Analysis, name: str) -> list[dict[str, Any]]:
    def named(key: str, records: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{key: label, **record._asdict()} for label, record in records.items()]

    match name:
        case "unique":
            solvers = analysis.solvers.items()
            return [
                {"solver": s, "instance": instance} for s, result in solvers for instance in result.unique_instances
            ]
        case "solvers_by_answer" | "solvers_by_family":
            key = name.removeprefix("solvers_by_")
            groups = analysis.answers if key == "answer" else analysis.families
            return [{key: label, **row} for label, group in groups.items() for row in named("solver", group.solvers)]
        case "added" | "clusters" | "portfolios":
            return [record._asdict() for record in getattr(analysis, name)]
    return named(_ROW_NAMES[name], getattr(analysis, name))


def _table(analysis: Analysis, name: str, fields: Sequence[Mapping[str, Any]]) -> Table:
    """Less the columns that are empty, have a table of their own, or mean nothing for a quality."""
    rows = [_presented(analysis, row) for row in fields]
    hidden = ("unique_instances", *(("solved", "unique", "newly_solved") if analysis.scenario.cutoff is None else ()))
    flat = [key for key, value in rows[0].items() if key not in hidden and not isinstance(value, Mapping)]
    keys = [key for key in flat if any(row[key] is not None for row in rows)]
    return Table(name, keys, [[row[key] for key in keys] for row in rows])


def _presented(analysis: Analysis, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Costs under the name, and with the sign, that the user knows."""
    return dict(
        (key.replace("cost", _cost_key(analysis)), _signed(analysis, value)) if key.endswith("cost") else (key, value)
        for key, value in fields.items()
    )


def _signed(analysis: Analysis, cost: Any) -> Any:
    if not analysis.scenario.maximize:
        return cost
    return Estimate(-cost.value, -cost.high, -cost.low) if isinstance(cost, Estimate) else -cost


def _decimals(values: Iterable[Any]) -> int:
    """Enough for four digits of the largest value."""
    largest = max((abs(value) for value in values if isinstance(value, float)), default=0)
    return max(0, 3 - math.floor(math.log10(largest))) if largest else 0


def _text(value: Any, decimals: int) -> tuple[str, str]:
    if isinstance(value, Estimate):
        middle, low, high = (_text(number, decimals)[0] for number in (value.value, value.low, value.high))
        return middle, f"[{low}, {high}]"
    if isinstance(value, float):
        return f"{value:z.{decimals}f}", ""
    return ("" if value is None else ", ".join(value) if isinstance(value, tuple) else str(value)), ""


def printable(text: str) -> str:
    """A name with its control characters spelt out, as terminals, TeX and XML would act on or refuse them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
