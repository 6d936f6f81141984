"""Opening a table as text."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import NOT_TEXT, StrPath, check_size

MAX_BYTES = 4 << 30
MAX_LINE_BYTES = 16 << 20


class _Limited(io.BufferedReader):
    """Keeps the limits block by block, which costs less than line by line and refuses a line before it is in memory."""

    size = line = 0

    def read1(self, size: Any = -1) -> bytes:
        block = super().read1(size)
        if b"\0" in block:
            raise InputError(NOT_TEXT, self.name)
        self.size += len(block)
        self.line = 0 if b"\n" in block or b"\r" in block else self.line + len(block)
        check_size(self.size, MAX_BYTES, self.name)
        if self.line > MAX_LINE_BYTES:
            raise InputError(f"a line is too long: the limit is {MAX_LINE_BYTES >> 20} MiB", self.name)
        return block


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Open UTF-8 text, with line ends left as they are. Whatever stops the reading is an `InputError`."""
    try:
        with io.TextIOWrapper(_Limited(io.FileIO(path)), "utf-8-sig", newline="") as stream:
            check_size(os.fstat(stream.fileno()).st_size, MAX_BYTES, path)
            yield stream
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT, path) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None
