"""From one record a cell to a matrix: what ASlib's runs and long CSV tables share."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath

MAX_CELLS = 200_000_000
MAX_VALUE = 1e100  # of a cutoff or a quality, so that sums and squares stay finite
BATCH_ROWS = 500  # converted a column at a time, which takes a third of the time of a row at a time


class Grid:
    """Collects where each record belongs. Rows and columns keep the order in which they first appear."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.rows: dict[str, int] = defaultdict(count().__next__)
        self.columns: dict[str, int] = defaultdict(count().__next__)
        self._records = array("i"), array("i"), array("i")  # the row, column and line of each

    def add(self, rows: Iterable[str], columns: Iterable[str], lines: Iterable[int]) -> None:
        parts = map(self.rows.__getitem__, rows), map(self.columns.__getitem__, columns), lines
        for records, part in zip(self._records, parts, strict=True):
            records.fromlist(list(part))

    @property
    def lines(self) -> array:
        return self._records[2]

    def first_records(self, repetitions: np.ndarray) -> np.ndarray:
        """For each cell, the number of its record with the lowest repetition, or -1 if it has none."""
        shape = len(self.rows), len(self.columns)
        check_cells(*shape, self.path)
        row, column, line = map(np.asarray, self._records)
        cell = row.astype(np.int64) * shape[1] + column
        order = np.lexsort((repetitions, cell))
        same_cell = np.diff(cell[order]) == 0
        if (clashes := np.flatnonzero(same_cell & (np.diff(repetitions[order]) == 0))).size:
            earlier, later = order[clashes[0]], order[clashes[0] + 1]
            names = f"{list(self.rows)[row[later]]!r} and {list(self.columns)[column[later]]!r}"
            raise InputError(f"duplicate entry for {names}, first on line {line[earlier]}", self.path, line[later])
        first = order[np.append(True, ~same_cell)]
        if repeated := len(order) - len(first):
            warn(f"{self.path}: only the lowest repetition of each pair is used; {repeated} others are not")
        records = np.full(shape, -1)
        records[row[first], column[first]] = first
        return records


def spread(values: array, records: np.ndarray, blank: float) -> np.ndarray:
    """The matrix of each record's value, with `blank` where `Grid.first_records` found none."""
    return np.append(values, blank)[records]


def check_cells(rows: int, columns: int, path: StrPath) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"too large: {rows:,} rows by {columns:,} columns; the limit is {MAX_CELLS:,} cells", path)


def folders_of(instances: Sequence[str]) -> tuple[str, ...] | None:
    """Each instance's folder as its family, if the names lie in more than one."""
    folders = tuple(name.replace("\\", "/").removeprefix("./").rpartition("/")[0] for name in instances)
    return folders if len(set(folders)) > 1 else None
