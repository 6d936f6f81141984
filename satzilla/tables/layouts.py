"""The two layouts of a table: wide, with a row for each instance, and long, with a row for each value."""

import math
from array import array
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from satzilla.solvers.errors import InputError, warn
from satzilla.tables.cells import FAILURE_WORDS, MISSING_WORDS, read_name, word
from satzilla.tables.grid import Grid, check_cells, spread
from satzilla.tables.sheet import Sheet

# Headings as `word` spells them, the preferred first.
INSTANCE_HEADINGS = (
    "instance",
    "instanceid",
    "instancename",
    "instances",
    "benchmark",
    "problem",
    "file",
    "filename",
    "name",
)
_LABELS = {"family": ("family",), "answer": ("answer", "satunsat", "expected", "result"), "fold": ("fold",)}
_STATUS = ("status", "runstatus", "outcome", "result", "solved", "answer")
_REPETITION = ("repetition", "rep", "seed", "run")
_REMARKS = ("comment", "comments", "note", "notes", "remark", "remarks")
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")
_SUCCESS_WORDS = ("ok", "success", "solved", "complete", "optimal", "optimum", "true", "yes", "1")
ANSWERS = {"sat": "SAT", "satisfiable": "SAT", "10": "SAT", "unsat": "UNSAT", "unsatisfiable": "UNSAT", "20": "UNSAT"}


class Table(NamedTuple):
    instances: tuple[str, ...]
    columns: tuple[str, ...]
    values: np.ndarray  # NaN where missing, inf for a failure
    labels: dict[str, tuple[str, ...]]  # an instance's family, answer and fold, where given
    lines: np.ndarray  # of each value; broadcasts to `values`
    reported_solved: bool = False  # whether a status column vouches for the finite values


def read_table(sheet: Sheet, key_headings: tuple[str, ...], value_headings: tuple[str, ...]) -> Table:
    """The table is long if it has a column of keys, such as solvers. Else it is wide."""
    key, value, instance = sheet.find(key_headings), sheet.find(value_headings), sheet.find(INSTANCE_HEADINGS)
    if instance is None:  # pandas and R leave it unnamed
        unnamed = max(next(i for i, name in enumerate(sheet.header) if name) - 1, 0)
        instance = next(i for i in range(unnamed, len(sheet.header) + 1) if i not in (key, value))
    if key is None:
        return _read_wide(sheet, instance)
    if value is None or instance == len(sheet.header):
        needed = f"instance, {key_headings[0]} and {value_headings[0]}"
        raise InputError(f"a long table needs the columns {needed}", sheet.path, sheet.header_line)
    return _read_long(sheet, instance, key, value)


def _label_columns(sheet: Sheet) -> dict[str, int]:
    return {label: column for label, headings in _LABELS.items() if (column := sheet.find(headings)) is not None}


def _read_wide(sheet: Sheet, instance: int) -> Table:
    label_columns = _label_columns(sheet)
    skipped = (instance, *label_columns.values(), *(sheet.find([heading]) for heading in _REMARKS))
    columns = [i for i, name in enumerate(sheet.header) if name and i not in skipped]
    unnamed = [i for i, name in enumerate(sheet.header) if not name and i > instance]
    lines: dict[str, int] = {}
    labels: dict[str, list[str]] = {label: [] for label in label_columns}
    values = array("d")
    for line, cells in sheet.rows:
        name = sheet.name(line, cells, instance)
        if lines.setdefault(name, line) != line:
            raise InputError(f"duplicate instance {name!r}, first on line {lines[name]}", sheet.path, line)
        if filled := [i for i in unnamed if cells[i].strip()]:
            raise InputError(f"column {filled[0] + 1} has a value but no heading", sheet.path, line)
        check_cells(len(lines), len(columns), sheet.path)
        values.fromlist(sheet.numbers([cells[column] for column in columns], repeat(line), columns))
        for label, column in label_columns.items():
            labels[label].append(read_name(cells[column]))
    if not values:
        raise InputError("no numbers under the header", sheet.path, sheet.header_line)
    if word(name) in _SUMMARIES:
        raise InputError(f"the last row, {name!r}, looks like a summary; remove or rename it", sheet.path, line)
    return Table(
        tuple(lines),
        tuple(sheet.header[i] for i in columns),
        np.asarray(values).reshape(len(lines), -1),
        {label: tuple(texts) for label, texts in labels.items()},
        np.array(list(lines.values()))[:, None],
    )


def _read_long(sheet: Sheet, instance: int, key: int, value: int) -> Table:
    status, repetition = sheet.find(_STATUS), sheet.find(_REPETITION)
    label_columns = {label: column for label, column in _label_columns(sheet).items() if column != status}
    labels: dict[str, dict[str, str]] = {label: {} for label in label_columns}
    grid, values, repetitions = Grid(sheet.path), array("d"), array("d")

    def note(label: str, names: Sequence[str], cells: Sequence[str], lines: Sequence[int]) -> None:
        texts = {cell: ANSWERS.get(word(cell), "") if label == "answer" else read_name(cell) for cell in set(cells)}
        if any(texts.values()):
            known = labels.setdefault(label, {})
            for (name, cell), line in dict(zip(zip(names, cells, strict=True), lines, strict=True)).items():
                if (text := texts[cell]) and (earlier := known.setdefault(name, text)) != text:
                    raise InputError(f"the {label} of {name!r} is {text} here, but {earlier} above", sheet.path, line)

    for lines, columns in sheet.batches():
        names = sheet.names(columns[instance], lines, instance)
        grid.add(names, sheet.names(columns[key], lines, key), lines)
        numbers = sheet.numbers(columns[value], lines, repeat(value))
        if status is not None:
            outcomes = columns[status]
            solved = {
                cell: _succeeded(word(cell), sheet, lines[outcomes.index(cell)]) for cell in dict.fromkeys(outcomes)
            }
            numbers = [number if solved[cell] else math.inf for number, cell in zip(numbers, outcomes, strict=True)]
            note("answer", names, outcomes, lines)
        for label, column in label_columns.items():
            note(label, names, columns[column], lines)
        values.fromlist(numbers)
        if repetition is not None:
            repetitions.fromlist(sheet.numbers(columns[repetition], lines, repeat(repetition)))
    if not values:
        raise InputError("no rows under the header", sheet.path, sheet.header_line)
    records = grid.first_records(np.zeros(len(values)) if repetition is None else np.nan_to_num(repetitions))
    if absent := np.count_nonzero(records < 0):
        warn(f"{sheet.path}: {absent} pairs of an instance and a {sheet.header[key]} have no row, and count as empty")
    return Table(
        tuple(grid.rows),
        tuple(grid.columns),
        spread(values, records, math.nan),
        {label: tuple(texts.get(name, "") for name in grid.rows) for label, texts in labels.items()},
        spread(grid.lines, records, 0),
        reported_solved=status is not None,
    )


def _succeeded(outcome: str, sheet: Sheet, line: int) -> bool:
    if outcome in ANSWERS or outcome in _SUCCESS_WORDS:
        return True
    if outcome in FAILURE_WORDS or outcome in MISSING_WORDS or outcome in ("false", "no"):
        return False
    if outcome == "0" and sheet.find(("solved",)) is not None:  # as a status or exit code, 0 can mean either
        return False
    raise InputError(f"unknown status {outcome!r}; expected ok, sat, unsat, timeout, memout or crash", sheet.path, line)
