"""What the product raises and warns about."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_LINE = 2000  # of a message, which may quote any amount of input


class InputError(ValueError):
    """Bad input. The message is one line: the file, the line and the cause."""

    def __init__(self, cause: str, file: str | os.PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if file is None else f"{file}: " if line is None else f"{file}, line {line}: "
        super().__init__("\n".join(map(_shortened, (place + cause).split("\n"))))


class SatzillaWarning(UserWarning):
    """Something the user should know, which does not change the result's validity."""


@contextmanager
def located(path: str | os.PathLike[str], line: int | None = None) -> Iterator[None]:
    """Add the place to an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), path, line) from None


def warn(message: str) -> None:
    warnings.warn(_shortened(message), SatzillaWarning, stacklevel=3)


def _shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE // 4]} ... {line[-LONGEST_LINE // 4 :]}"
