"""A CSV file as people save it: finds the separator, the header and the decimal mark, then streams the rows."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.tables.cells import decimal_mark, read_name, read_number, word
from satzilla.tables.grid import BATCH_ROWS
from satzilla.tables.text import open_text

Row = tuple[int, list[str]]  # the line number and the cells
_SEPARATORS = "\t;|, "  # ties go to the first: the later ones also occur inside numbers and names
_LAYOUT_ROWS = 50
_NUMBER_ROWS = 1000


@dataclass(frozen=True)
class Sheet:
    path: StrPath
    header: list[str]
    header_line: int
    rows: Iterator[Row]  # each as long as the header
    mark: str | None
    _words: dict[str, float] = field(default_factory=dict)  # the cells seen so far that stand for no number

    def find(self, headings: Sequence[str]) -> int | None:
        """The column under the first of these headings that is present. A unit of seconds may follow it."""
        words = [word(re.sub(r"(?i)(?<=.)[ _]{0,9}[(\[_](s|secs?|seconds)[)\]]?$", "", name)) for name in self.header]
        return next((words.index(heading) for heading in headings if heading in words), None)

    def numbers(self, cells: Sequence[str], lines: Iterable[int], columns: Iterable[int]) -> list[float]:
        """The values of some cells. Their lines and columns serve only for a message."""
        if self.mark != ",":
            try:
                return list(map(float, map(self._words.get, cells, cells)))
            except ValueError:
                pass
        values = []
        for cell, line, column in zip(cells, lines, columns, strict=False):
            try:
                values.append(read_number(cell, self.mark))
            except ValueError as error:
                raise InputError(f"column {self.header[column]!r}: {error}", self.path, line) from None
            if not math.isfinite(values[-1]):
                self._words[cell] = values[-1]
        return values

    def batches(self) -> Iterator[tuple[tuple[int, ...], list[tuple[str, ...]]]]:
        """The rows, several at a time: their lines, and the columns."""
        while rows := list(islice(self.rows, BATCH_ROWS)):
            lines, cells = zip(*rows, strict=True)
            yield lines, list(zip(*cells, strict=False))

    def names(self, cells: Sequence[str], lines: Sequence[int], column: int) -> list[str]:
        names = {cell: read_name(cell) for cell in set(cells)}
        if blank := [cells.index(cell) for cell, name in names.items() if not name]:
            raise InputError(f"no name in column {column + 1}", self.path, lines[min(blank)])
        return list(map(names.__getitem__, cells))

    def name(self, line: int, cells: list[str], column: int) -> str:
        return self.names([cells[column]], [line], column)[0]


@contextmanager
def open_sheet(path: StrPath) -> Iterator[Sheet]:
    with open_text(path) as stream:
        start = list(islice(stream, _NUMBER_ROWS))
        rows = _rows(chain(start, stream), _separator(start, path), path)
        sample = list(islice(rows, _NUMBER_ROWS))
        position = _header_position(sample[:_LAYOUT_ROWS], path)
        (header_line, header), body = sample[position], sample[position + 1 :]
        mark = decimal_mark(cell for _, cells in body for cell in cells[1:])
        names = [read_name(cell) for cell in header[: _width(header)]]
        if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
            raise InputError(f"duplicate column {repeated[0]!r}", path, header_line)
        yield Sheet(path, names, header_line, _checked(chain(body, rows), header, path), mark)


def _rows(lines: Iterable[str], separator: str, path: StrPath) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if cells and (cells[0].strip() or _width(cells)):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"not CSV: {error}; is a quote left open?", path, reader.line_num) from None


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _separator(lines: list[str], path: StrPath) -> str:
    """The separator that splits the most rows. Spaces count only if no other splits half of them."""
    lines = [line for line in lines if line.strip()][:_LAYOUT_ROWS]

    def split_rows(separator: str) -> float:
        try:
            count = sum(_width(cells) > 1 for _, cells in _rows(lines, separator, path))
        except InputError:  # a wrong separator can make a field too long
            return 0
        return count / 2 if separator == " " else count

    return max(_SEPARATORS, key=split_rows)


def _header_position(sample: list[Row], path: StrPath) -> int:
    """Titles and notes above the header are narrower than the table, or start with #."""
    widths = [_width(cells) for _, cells in sample]
    wide = sorted(width for width in widths if width > 1)
    if not wide:
        raise InputError("no table: expected a header, then a row for each instance with its name and numbers", path)
    usual = wide[len(wide) // 2]
    position = next(i for i, width in enumerate(widths) if width >= usual)
    while position + 1 < len(sample) and sample[position][1][0].startswith("#") and _is_text(sample[position + 1][1]):
        position += 1
    line, cells = sample[position]
    if cells[0].strip() and word(cells[0]) != "instance" and not any(map(_is_heading, cells[1:])):
        if position and widths[position - 1] > 1:
            above, heading = sample[position - 1]
            raise InputError(
                f"{widths[position]} columns, but the header on line {above} names {_width(heading)}", path, line
            )
        raise InputError("the header is missing: the first row must name the columns, as in instance,a,b", path, line)
    return position


def _is_heading(cell: str) -> bool:
    for mark in ".,":
        try:
            read_number(cell, mark)
        except ValueError:
            continue
        return False
    return True


def _is_text(cells: list[str]) -> bool:
    return all(map(_is_heading, cells[1 : _width(cells)]))


def _checked(rows: Iterator[Row], header: list[str], path: StrPath) -> Iterator[Row]:
    width = _width(header)
    for line, cells in rows:
        if cells == header or (cells[0][:1] == "#" and _width(cells) == 1):  # files joined end to end; a comment
            continue
        if len(cells) != width and (len(cells) < width or _width(cells) > width):
            raise InputError(f"{len(cells)} columns, but the header has {width}", path, line)
        yield line, cells
