"""ARFF tables, read in batches of rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import arff

from satzilla.solvers.errors import InputError
from satzilla.tables.grid import BATCH_ROWS
from satzilla.tables.text import open_text

Attribute = tuple[str, str | list[str]]  # a name, and a type or the nominal values
_PLAIN = re.compile(r"[\w./+=#:@-]+", re.ASCII)
_ESCAPES = {ord("\\"): "\\\\", ord("'"): "\\'"} | {code: f"\\{code:03o}" for code in range(32)}
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+["]"""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = rf"(?>{_QUOTED}|[^\s,{{}}]*)"
# Checked first, as liac-arff takes exponential time to refuse a list of nominal values.
_ATTRIBUTE = re.compile(rf"{_VALUE}\s++(?:\w++|\{{(?:\s*+{_VALUE}\s*+,)*+\s*+{_VALUE}\s*+\}})")
_NOT_ARFF = "not ARFF: expected @RELATION, @ATTRIBUTE lines, @DATA and rows, in this order"


class Batch(NamedTuple):
    lines: Sequence[int]
    columns: Sequence[Sequence[Any]]  # None where a value is missing


class ArffTable(NamedTuple):
    path: Path
    columns: list[str]
    batches: Iterator[Batch]

    def position(self, column: str) -> int:
        lowered = [name.lower() for name in self.columns]
        if column.lower() not in lowered:
            raise InputError(f"no attribute {column!r}", self.path)
        return self.columns.index(column) if column in self.columns else lowered.index(column.lower())

    def rows(self) -> Iterator[tuple[int, tuple[Any, ...]]]:
        for batch in self.batches:
            yield from zip(batch.lines, zip(*batch.columns, strict=True), strict=True)


@contextmanager
def open_arff(path: Path) -> Iterator[ArffTable]:
    with open_text(path) as stream:
        header = list(_header(stream, path))
        attributes, _ = _decode(header, [], 0, path)

        def batches() -> Iterator[Batch]:
            start = header[-1][0] + 1
            while lines := list(islice(stream, BATCH_ROWS)):
                if columns := _plain_columns(lines, attributes):
                    yield Batch(range(start, start + len(lines)), columns)
                elif (batch := _decode(header, lines, start, path)[1]).lines:
                    yield batch
                start += len(lines)

        yield ArffTable(path, [name for name, _ in attributes], batches())


def _header(stream: Iterable[str], path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines up to @DATA, without the tabs and comments that Weka allows and liac-arff does not."""
    for number, line in enumerate(map(str.strip, stream), 1):
        if not line or line[0] == "%":
            continue
        if line[0] != "@":
            raise InputError(_NOT_ARFF, path, number)
        keyword, _, rest = re.sub(r"\s", " ", _BEFORE_COMMENT.findall(line)[0].strip(), count=1).partition(" ")
        if keyword.lower() == "@attribute" and not _ATTRIBUTE.fullmatch(rest.strip()):
            raise InputError("expected @ATTRIBUTE, a name, and a type or {a, b}; quote what has spaces", path, number)
        yield number, f"{keyword} {rest}"
        if keyword.lower().startswith("@data"):
            return


def _decode(header: list[tuple[int, str]], lines: list[str], start: int, path: Path) -> tuple[list[Attribute], Batch]:
    """Any lines of data, the first of which has the number `start`."""
    number = 0

    def counted() -> Iterator[str]:
        nonlocal number
        for numbered in chain(header, enumerate(lines, start)):
            number, line = numbered
            yield line

    try:
        table = arff.load(counted(), return_type=arff.DENSE_GEN)
        rows = [(number, *row) for row in table["data"]]
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        raise InputError(_cause(error), path, number or None) from None
    numbers, *columns = zip(*rows, strict=True) if rows else [()]
    return table["attributes"], Batch(numbers, columns)


def _plain_columns(lines: list[str], attributes: list[Attribute]) -> list[Sequence[Any]] | None:
    """What `_decode` gives, several times as fast, for valid lines with no quote, space, gap or comment."""
    text, width = ",".join(map(str.strip, lines)), len(attributes)
    if any(mark in text for mark in "\"' \t%{}?") or set(map(str.count, lines, repeat(","))) != {width - 1}:
        return None
    cells, columns = text.split(","), list[Sequence[Any]]()
    for position, (_, kind) in enumerate(attributes):
        column = cells[position::width]
        if not all(column) or kind == "INTEGER" or (isinstance(kind, list) and not set(column) <= set(kind)):
            return None
        try:
            columns.append(list(map(float, column)) if kind in ("NUMERIC", "REAL") else column)
        except ValueError:
            return None
    return columns


def _cause(error: Exception) -> str:
    causes = {
        arff.BadDataFormat: "the row does not have one value for each attribute",
        arff.BadNominalValue: "a value is not among those that its attribute declares",
        arff.BadNumericalValue: "a numeric attribute has a value that is not a number",
        arff.BadAttributeName: "duplicate attribute name",
        arff.BadAttributeType: "unknown attribute type",
        OverflowError: "an integer attribute has a value that is too large",
        ValueError: "a value is malformed",
    }
    return causes.get(type(error), _NOT_ARFF)


def quoted(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else f"'{text.translate(_ESCAPES)}'"


def arff_text(relation: str, types: Mapping[str, str], rows: Iterable[Sequence[str]]) -> str:
    """A whole file, from values that are already `quoted`. liac-arff's writer would lose names such as `?` or `{a}`."""
    for name in types:
        if not name.isprintable() or not name or set(name) & set("'\"\\"):  # readers do not unescape these
            raise InputError(f"{name!r} cannot be the name of an ARFF attribute")
    attributes = [f"@ATTRIBUTE {quoted(name)} {kind}" for name, kind in types.items()]
    return "\n".join([f"@RELATION {relation}", "", *attributes, "", "@DATA", *map(",".join, rows), ""])
