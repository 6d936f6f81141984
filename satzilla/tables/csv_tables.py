"""Runtime and feature tables in CSV files, wide or long, and the one CSV writer."""

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satzilla.scenario import FeatureStep, Scenario
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath, write_atomically
from satzilla.tables.cells import plain_name, protect, word
from satzilla.tables.grid import MAX_VALUE, folders_of
from satzilla.tables.layouts import ANSWERS, Table, read_table
from satzilla.tables.sheet import open_sheet

_SOLVER = ("solver", "algorithm", "solvername", "algo", "configuration", "config")
_SECONDS = ("runtime", "cputime", "time", "seconds", "cpu", "walltime", "wallclocktime", "value")
_ORACLES = ("vbs", "virtualbest", "virtualbestsolver")


class FeatureTable(NamedTuple):
    instances: tuple[str, ...]
    names: tuple[str, ...]
    values: np.ndarray  # a row for each instance; NaN where missing


def read_tables(runtimes: StrPath, features: StrPath | None = None, cutoff: float | None = None) -> Scenario:
    """Join runtimes and features by instance name. The features form one step, which costs nothing.

    A table cannot show which of its times are timeouts, so without `cutoff` a well-formed one is refused too.
    """
    with open_sheet(runtimes) as sheet:
        table = read_table(sheet, _SOLVER, _SECONDS)
    seconds = _solved_seconds(table, cutoff, runtimes)
    answers = table.labels.get("answer")
    scenario = Scenario(
        Path(runtimes).stem,
        table.instances,
        table.columns,
        seconds,
        cutoff,
        folds=_folds(table, runtimes),
        families=table.labels.get("family") or folders_of(table.instances),
        answers=answers and tuple(ANSWERS.get(word(text), "") for text in answers),
    )
    solvers = [name for name in scenario.solvers if word(name) not in _ORACLES]
    if 0 < len(solvers) < len(scenario.solvers):
        warn(f"{runtimes}: the virtual best is not a solver, so its times are left out")
        scenario = scenario.with_solvers(solvers)
    return scenario if features is None else _with_features(scenario, features)


def read_features(path: StrPath) -> FeatureTable:
    with open_sheet(path) as sheet:
        table = read_table(sheet, ("feature", "featurename"), ("value", "featurevalue"))
    return FeatureTable(table.instances, table.columns, np.where(np.isfinite(table.values), table.values, np.nan))


def csv_line(cells: Iterable[object]) -> str:
    """One row with its line end. Floats keep every digit, None and NaN are empty, and text cannot be a formula."""
    line = io.StringIO()
    # The writer quotes the characters of its line end, and a bare CR in a name needs that as much as LF does.
    csv.writer(line, lineterminator="\r\n").writerow(map(_cell, cells))
    return line.getvalue()[:-2] + "\n"


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    return "".join(map(csv_line, chain([header], rows)))


def write_csv(path: StrPath, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    write_atomically(path, csv_text(header, rows))


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return protect(value) if isinstance(value, str) else value


def _solved_seconds(table: Table, cutoff: float | None, path: StrPath) -> np.ndarray:
    seconds = table.values
    if (negative := seconds < 0).any():
        line = np.broadcast_to(table.lines, seconds.shape)[negative][0]
        raise InputError(f"the runtime {seconds[negative][0]:g} is negative; write timeout if unsolved", path, line)
    if cutoff is None:
        longest = seconds[np.isfinite(seconds)].max(initial=0)
        raise InputError(f"give the time limit of these runs with --cutoff (the longest time is {longest:g})", path)
    if not 0 < cutoff <= MAX_VALUE:
        raise InputError(f"the cutoff must be a positive number of seconds up to {MAX_VALUE}, not {cutoff}")
    # Without a status, a time equal to the cutoff is how tables record a timeout.
    return np.where(seconds <= cutoff if table.reported_solved else seconds < cutoff, seconds, np.inf)


def _folds(table: Table, path: StrPath) -> np.ndarray | None:
    if (folds := table.labels.get("fold")) is None:
        return None
    if "" in folds:
        raise InputError(f"{table.instances[folds.index('')]!r} has no fold", path)
    numbers = {fold: number for number, fold in enumerate(sorted(set(folds), key=lambda text: (len(text), text)), 1)}
    return np.array([numbers[fold] for fold in folds])


def _with_features(scenario: Scenario, path: StrPath) -> Scenario:
    table = read_features(path)
    positions = {name: position for position, name in enumerate(table.instances)}
    if unmatched := [name for name in scenario.instances if name not in positions]:
        spare = {plain_name(name): positions[name] for name in sorted(positions.keys() - set(scenario.instances))}
        positions |= {name: spare[plain_name(name)] for name in unmatched if plain_name(name) in spare}
    absent = [name for name in scenario.instances if name not in positions]
    if len(absent) == len(scenario.instances):
        examples = f"{table.instances[0]!r} here, {absent[0]!r} there"
        raise InputError(f"no instance is named as in the runtime table: {examples}", path)
    if absent:
        warn(f"{path}: {len(absent)} instances, such as {absent[0]!r}, have no row, so their features are missing")
    padded = np.vstack([table.values, np.full(len(table.names), np.nan)])
    return replace(
        scenario,
        feature_names=table.names,
        features=padded[[positions.get(name, -1) for name in scenario.instances]],
        steps=(FeatureStep("features", table.names),),
        default_steps=("features",),
    )
