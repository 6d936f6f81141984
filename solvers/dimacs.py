"""Reading and writing DIMACS CNF."""

import codecs
import os
import re
import sys
from collections.abc import Iterable
from typing import Any, BinaryIO, NoReturn

import numpy as np

from satzilla.solvers.compression import read_blocks
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath
from satzilla.solvers.formula import MAX_LITERALS, MAX_VARIABLE, Formula
from satzilla.solvers.tokens import CLAUSES, LITERALS, POSITION, scan_clauses

FormulaLike = Formula | StrPath | Iterable[Iterable[int]] | Any  # the last: a PySAT `CNF`

MAX_CLAUSES = 2**28
MAX_WORD = 1000
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_MORE_FORMULA = re.compile(rb"[\r\n][ \t]*(?:[-+]?[1-9][0-9]*\s|p\s+cnf\b)", re.IGNORECASE)
_OTHER_FORMATS = {
    r"p\s+wcnf\b|h\s": "this is a WCNF (MaxSAT) file, not a CNF file",
    r"[ae]\s+\d": "this is a QDIMACS file: quantifiers are not supported",
    r"x\s*-?\d": "XOR lines are not supported: encode them as clauses",
}


def as_formula(source: FormulaLike, ignore_header: bool = False) -> Formula:
    """A formula from a path, a list of clauses or a PySAT `CNF`."""
    if isinstance(source, Formula):
        return source
    if isinstance(source, str | os.PathLike):
        return read_dimacs(source, ignore_header)
    if getattr(source, "atmosts", None) or hasattr(source, "soft"):
        raise InputError("only plain clauses are supported, not cardinality constraints or weights")
    return Formula.from_clauses(getattr(source, "clauses", source), getattr(source, "nv", 0))


def read_dimacs(path: StrPath, ignore_header: bool = False) -> Formula:
    """Read a plain, gzip, bzip2 or xz file, or standard input for `-`.

    A file with fewer clauses than its header declares is taken to be cut short, unless `ignore_header` is set.
    """
    if path == "-":
        return _Reader("standard input", ignore_header).read(sys.stdin.buffer)
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            return _Reader(os.fspath(path), ignore_header).read(stream)
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None


def write_dimacs(formula: Formula, stream: BinaryIO) -> None:
    stream.write(b"p cnf %d %d\n" % (formula.variables, formula.clause_count))
    words = np.insert(formula.literals, formula.offsets[1:], 0)
    for start in range(0, len(words), 1 << 20):
        block = words[start : start + (1 << 20)].tolist()
        stream.write((b" " + b"%d " * len(block) % tuple(block)).replace(b" 0 ", b" 0\n ")[1:])


def prepare_scanner() -> None:
    """Compile and load the kernel that reads large files."""
    scan_clauses(np.frombuffer(b"\n", np.uint8), np.empty(1, np.int32), np.zeros(1, np.int64), np.array([0, 0, 1]))


class _Reader:
    """Feeds blocks of text to the scanner, and deals with each word that stops it."""

    def __init__(self, name: str, ignore_header: bool) -> None:
        self.name, self.ignore_header = name, ignore_header
        self.header: tuple[int, int] | None = None  # variables, clauses
        self.literals, self.ends = np.empty(0, np.int32), np.zeros(1, np.int64)
        self.cursor = np.array([0, 0, 1])
        self.text = b""  # the block in hand
        self.lines_before = 0  # in earlier blocks
        self.ended = False  # by a mark such as SATLIB's `%`

    def read(self, stream: Any) -> Formula:
        rest, first = b"", True
        for block in read_blocks(stream, self.name):
            text = block.removeprefix(codecs.BOM_UTF8) if first else rest + block
            first = False
            whole, rest = self.split(text)
            self.scan(whole)
        if rest:
            self.scan(rest + b"\n")
        return self.finish()

    def split(self, text: bytes) -> tuple[bytes, bytes]:
        """What can be scanned now, and what has to wait for the next block."""
        end = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
        if end or len(text) <= MAX_WORD:
            return text[:end], text[end:]
        # Inside a very long line: keep only its last word, or the fact that it is a comment.
        end = max(text.rfind(b" "), text.rfind(b"\t")) + 1
        if b"c" in text.lower() and (comment := re.search(rb"(?:^|\s)[cC]", text)):
            return text[: comment.start()] + b" ", b"c"
        return (text[:end], text[end:]) if len(text) - end <= MAX_WORD else (text + b" ", b"")

    def scan(self, text: bytes) -> None:
        if self.ended:
            self.check_trailer(b"\n" + text)
        if self.ended or not text:
            return
        self.lines_before += _line_ends(self.text)
        self.text = text
        if not text.endswith((b"\n", b"\r")):
            text += b"\n"
        self.reserve(len(text) // 2 + 1)
        self.cursor[POSITION] = 0
        while True:
            scan_clauses.for_steps(len(text))(np.frombuffer(text, np.uint8), self.literals, self.ends, self.cursor)
            at = int(self.cursor[POSITION])
            if at >= len(text):
                return
            if text[at] in b"%\x1a":  # SATLIB's trailer, or the end-of-file mark of DOS
                self.text, self.ended = text[:at], True
                self.check_trailer(b"\n" + text[at + 1 :] if text[at] == 0x1A else text[at:])
                return
            line = _REST_OF_LINE.match(text, at)[0]  # type: ignore[index]
            self.read_header(line[:MAX_WORD].decode(errors="replace"), at)
            self.cursor[POSITION] += len(line)

    def check_trailer(self, text: bytes) -> None:
        if not text.isspace() and _MORE_FORMULA.search(text):
            self.fail("% or Ctrl-Z ends the formula here, but clauses follow (a comment starts with c)", len(self.text))

    def reserve(self, words: int) -> None:
        if self.cursor[LITERALS] > MAX_LITERALS or self.cursor[CLAUSES] > MAX_CLAUSES:
            raise InputError(f"too large: the limits are {MAX_CLAUSES} clauses and {MAX_LITERALS} literals", self.name)
        self.literals = _with_room(self.literals, int(self.cursor[LITERALS]), words)
        self.ends = _with_room(self.ends, int(self.cursor[CLAUSES]), words)

    def read_header(self, line: str, at: int) -> None:
        """Anything but a first header is an error."""
        word = re.split(r"[ \t\v\f]", line)[0][:40]
        for pattern, cause in _OTHER_FORMATS.items():
            if re.match(pattern, line, re.IGNORECASE):
                self.fail(cause, at)
        if re.fullmatch(r"[-+]?0*[1-9][0-9]*", word):
            self.fail(f"the literal {word} is too large: the highest variable is {MAX_VARIABLE}", at)
        if "\0" in line:
            self.fail("not DIMACS text: it holds NUL bytes, as a binary or UTF-16 file does (save it as UTF-8)", at)
        if word.lower() != "p":
            self.fail(f"{word!r} is not an integer literal (a comment starts with c)", at)
        if self.header or self.cursor[LITERALS] or self.cursor[CLAUSES] > 1:
            self.fail("a header after the formula has begun: a file holds one formula", at)
        if not (header := re.fullmatch(r"p\s+cnf\s+([0-9]+)\s+([0-9]+)\s*(\sc.*)?", line, re.IGNORECASE)):
            self.fail(f"expected the header 'p cnf VARIABLES CLAUSES', not {line[:60]!r}", at)
        self.header = int(header[1]), int(header[2])
        if self.header[1] > MAX_CLAUSES and not self.ignore_header:
            self.fail(f"too large: the header declares {header[2][:40]} clauses, and the limit is {MAX_CLAUSES}", at)

    def fail(self, cause: str, at: int) -> NoReturn:
        raise InputError(cause, self.name, self.lines_before + _line_ends(self.text[:at]) + 1)

    def finish(self) -> Formula:
        count, offsets = int(self.cursor[LITERALS]), self.ends[: self.cursor[CLAUSES]]
        unterminated = count > offsets[-1]
        if unterminated:
            offsets = np.append(offsets, count)
        found = len(offsets) - 1
        if not self.header and not found:
            raise InputError("the file is empty: it has no header and no clause", self.name)
        variables, declared = self.header or (0, found)
        if found > declared and offsets[declared] == count:
            offsets, found = offsets[: declared + 1], declared  # lone zeros after the last clause only end the file
        if found < declared and not self.ignore_header:
            cause = f"cut short: the header declares {declared} clauses but there are {found}"
            self.fail(cause + " (--ignore-header reads it as it is)", len(self.text.rstrip()))
        if not self.ignore_header:
            if not self.header:
                self.warn("there is no 'p cnf' header")
            if found > declared:
                self.warn(f"the header declares {declared} clauses but there are {found}; all are read")
            if (found > declared or not self.header) and offsets[-2] == count:
                self.warn("the lone 0 at the end is read as an empty clause, which cannot be satisfied")
            if unterminated:
                self.warn("the last clause does not end with 0")
        return Formula.from_arrays(self.literals[:count], offsets, variables)

    def warn(self, message: str) -> None:
        warn(f"{self.name}: {message}")


def _with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    """Room that is never written to costs no memory."""
    if used + more < len(array):
        return array
    grown = np.empty(4 * used + more + 1, array.dtype)
    grown[:used] = array[:used]
    return grown


def _line_ends(text: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    return int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r")))
