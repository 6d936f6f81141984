"""What the product raises and warns about."""

import os
import warnings


class InputError(ValueError):
    """Bad input. The message is one line: the file, the line and the cause."""

    def __init__(self, cause: str, file: str | os.PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if file is None else f"{file}: " if line is None else f"{file}, line {line}: "
        super().__init__(place + cause)


class SatzillaWarning(UserWarning):
    """Something the user should know, which does not change the result's validity."""


def warn(message: str) -> None:
    warnings.warn(message, SatzillaWarning, stacklevel=3)
