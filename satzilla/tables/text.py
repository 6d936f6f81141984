"""Opening a table as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath

MAX_BYTES = 4 << 30


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Open UTF-8 text, with line ends left as they are. Whatever stops the reading is an `InputError`."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"too large: the limit is {MAX_BYTES >> 30} GiB", path)
        with Path(path).open(encoding="utf-8-sig", newline="") as stream:
            yield stream
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8", path) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None
