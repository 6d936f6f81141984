"""The user's list of known answers."""

import os
from collections.abc import Sequence
from pathlib import Path

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.instances import Instance
from satzilla.tables.cells import plain_name, word
from satzilla.tables.layouts import ANSWERS, INSTANCE_HEADINGS
from satzilla.tables.sheet import Row, Sheet, open_sheet


def read_answers(path: StrPath, instances: Sequence[Instance]) -> dict[str, str]:
    """SAT or UNSAT by digest, from a table of files and answers. A file may be named by any end of its path."""
    digests: dict[tuple[str, ...], set[str]] = {}
    for instance in instances:
        parts = Path(plain_name(os.path.abspath(instance.path))).parts  # noqa: PTH100
        for start in range(len(parts)):
            digests.setdefault(parts[start:], set()).add(instance.digest)
    answers: dict[str, str] = {}
    with open_sheet(path) as sheet:
        rows = list(sheet.rows)
        file_column, column = _columns(sheet, rows)
        # A first row that holds an answer is no header.
        first = [(sheet.header_line, sheet.header)] if word(sheet.header[column]) in ANSWERS else []
        for line, cells in [*first, *rows]:
            name, answer = sheet.name(line, cells, file_column), ANSWERS.get(word(cells[column]))
            if answer is None and word(cells[column]) not in ("", "unknown"):
                raise InputError(f"expected SAT, UNSAT or UNKNOWN, not {cells[column]!r}", path, line)
            parts = Path(plain_name(name)).parts
            meant = digests.get(tuple(part for part in parts if part != ".."), set())
            if len(meant) > 1:
                raise InputError(f"{name!r} fits several files: give more of its path", path, line)
            if answer and meant and answers.setdefault(min(meant), answer) != answer:
                raise InputError(f"the formula in {name!r} is listed as both SAT and UNSAT", path, line)
    if not answers:
        raise InputError("it gives no answer for any of the CNF files", path)
    return answers


def _columns(sheet: Sheet, rows: Sequence[Row]) -> tuple[int, int]:
    """Of the files and of the answers: by heading, or else by what they hold."""
    table = [sheet.header, *(cells for _, cells in rows)]
    filled = [column for column in range(len(sheet.header)) if any(cells[column].strip() for cells in table)]
    answers = sheet.find(("answer", "result", "status", "satunsat"))
    if answers is None:
        answers = max(reversed(filled), key=lambda column: sum(word(cells[column]) in ANSWERS for cells in table))
    files = sheet.find(INSTANCE_HEADINGS)
    return next((column for column in filled if column != answers), 0) if files is None else files, answers
