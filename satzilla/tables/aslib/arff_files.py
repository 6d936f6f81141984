"""ARFF tables, row by row."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import arff

from satzilla.solvers.errors import InputError
from satzilla.tables.text import open_text

_PLAIN = re.compile(r"[\w./+=#:@-]+", re.ASCII)
_ESCAPES = {ord("\\"): "\\\\", ord("'"): "\\'"} | {code: f"\\{code:03o}" for code in range(32)}


class ArffTable(NamedTuple):
    path: Path
    columns: list[str]
    rows: Iterator[tuple[int, list[Any]]]  # the line number and the values, None where missing

    def position(self, column: str) -> int:
        lowered = [name.lower() for name in self.columns]
        if column.lower() not in lowered:
            raise InputError(f"no attribute {column!r}", self.path)
        return self.columns.index(column) if column in self.columns else lowered.index(column.lower())


@contextmanager
def open_arff(path: Path) -> Iterator[ArffTable]:
    number = 0

    def counted(lines: Iterable[str]) -> Iterator[str]:
        nonlocal number
        for line in lines:
            number += 1
            yield line

    with open_text(path) as stream:
        try:
            table = arff.load(counted(stream), return_type=arff.DENSE_GEN)
            yield ArffTable(path, [name for name, _ in table["attributes"]], ((number, row) for row in table["data"]))
        except (InputError, UnicodeDecodeError):
            raise
        except (arff.ArffException, ValueError, TypeError) as error:
            raise InputError(_cause(error), path, number) from None


def _cause(error: Exception) -> str:
    causes = {
        arff.BadDataFormat: "the row does not have one value for each attribute",
        arff.BadNominalValue: "a value is not among those that its attribute declares",
        arff.BadNumericalValue: "a numeric attribute has a value that is not a number",
        arff.BadAttributeName: "duplicate attribute name",
        arff.BadAttributeType: "unknown attribute type",
        TypeError: "a value is missing or of the wrong type",
        ValueError: "a value is malformed",
    }
    return causes.get(type(error), "not ARFF: expected @RELATION, @ATTRIBUTE lines, @DATA and rows, in this order")


def quoted(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else f"'{text.translate(_ESCAPES)}'"


def arff_text(relation: str, types: Mapping[str, str], rows: Iterable[Sequence[str]]) -> str:
    """A whole file, from values that are already `quoted`. liac-arff's writer would lose names such as `?` or `{a}`."""
    for name in types:
        if not name.isprintable() or not name or set(name) & set("'\"\\"):  # readers do not unescape these
            raise InputError(f"{name!r} cannot be the name of an ARFF attribute")
    attributes = [f"@ATTRIBUTE {quoted(name)} {kind}" for name, kind in types.items()]
    return "\n".join([f"@RELATION {relation}", "", *attributes, "", "@DATA", *map(",".join, rows), ""])
