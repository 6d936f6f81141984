"""The text of a network or evidence file: its numbers, and the lines that errors name."""

import codecs
import itertools
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from satzilla.solvers.compression import read_blocks
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath

MAX_BYTES = 1 << 30  # unpacked
CHUNK = 1 << 20  # characters that are split into words at a time
_SPACE, _WORD = re.compile(r"\s|\Z"), re.compile(r"\S+")
_TINY = re.compile(r"-0*(?:3[2-9]\d|[4-9]\d\d|[1-9]\d{3,})\b")  # an exponent at which a float may round to 0


class NotANumberError(Exception):
    """Its arguments are the word's index and the cause."""


class Text:
    def __init__(self, path: StrPath) -> None:
        """Read a plain, gzip, bzip2 or xz file, or standard input for `-`."""
        self.file, content = "standard input" if path == "-" else os.fspath(path), bytearray()
        try:
            with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
                for block in read_blocks(stream, self.file):
                    content += block
                    if len(content) > MAX_BYTES:
                        self.fail(f"too large: the limit is {MAX_BYTES >> 30} GiB unpacked")
            self.text = codecs.decode(content, "utf-8-sig")
        except OSError as error:
            self.fail(error.strerror or str(error))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError("not UTF-8 text: save it as UTF-8", self.file, line) from None
        if "\r" in self.text:
            self.text = self.text.replace("\r\n", "\n").replace("\r", "\n")

    def fail(self, cause: str, position: int | None = None) -> NoReturn:
        raise InputError(cause, self.file, None if position is None else self.line(position)) from None

    def line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def drop_comments(self, comment: re.Pattern[str]) -> None:
        """Each starts with # or c."""
        if "#" in self.text or "c" in self.text:
            self.text = comment.sub("", self.text)

    def fail_at_word(self, cause: str, index: int, start: int = 0) -> NoReturn:
        """At that word from `start` on, or else at the last."""
        word = next(itertools.islice(_WORD.finditer(self.text, start), index, None), None)
        self.fail(cause, word.start() if word else len(self.text.rstrip()))

    def numbers(self, start: int = 0) -> np.ndarray:
        """All the words from `start` on."""
        try:
            return numbers_in(self.text, start)
        except NotANumberError as error:
            self.fail_at_word(error.args[1], error.args[0], start)


def numbers_in(text: str, start: int = 0) -> np.ndarray:
    """The words as finite numbers, none of them negative."""
    parts = [np.empty(0)]
    while start < len(text):
        end = next(_SPACE.finditer(text, min(start + CHUNK, len(text)))).start()
        chunk = text[start:end]
        words = chunk.split()
        try:
            part = np.fromiter(map(float, words), float, len(words))
            doubtful = not (np.isfinite(part) & (part >= 0)).all() or "_" in chunk or bool(_TINY.search(chunk))
        except ValueError:
            doubtful = True
        if doubtful:
            _check_each(words, sum(map(len, parts)))
        parts.append(part)
        start = end
    return np.concatenate(parts)


def _check_each(words: Sequence[str], first: int) -> None:
    for index, word in enumerate(words, first):
        try:
            number = float(word.replace("_", "?"))
        except ValueError:
            raise NotANumberError(index, f"expected a number, not {word[:40]!r}") from None
        if number < 0:
            raise NotANumberError(index, f"{word[:40]} is negative: tables hold probabilities, not logarithms")
        if not number < np.inf or (not number and re.match(r"[^eE]*[1-9]", word)):
            raise NotANumberError(index, f"{word[:40]} is not a number in the range of 64-bit floats")
