"""Reading text files, checking where output may go, and writing files atomically."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from satzilla.solvers.errors import InputError

StrPath = str | os.PathLike[str]
MAX_TEXT_BYTES = 256 << 20  # a list of instances
MAX_SETTINGS_BYTES = 4 << 20  # a file that declares solvers, parameters or a scenario
MAX_LINES = 2_000_000
NOT_TEXT = "not UTF-8 text: save it as plain text in UTF-8, uncompressed"
_INSTANCE_NAME = r"(?i)\.(cnf|dimacs|uai|bif)(\.(gz|bz2|xz))?$"


def read_text(path: StrPath, limit: int = MAX_TEXT_BYTES) -> str:
    """A settings or list file of at most `limit` bytes: UTF-8, with any line ends."""
    try:
        with Path(path).open("rb") as file:
            text = read_rest(file, path, limit).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(NOT_TEXT, path, error.object.count(b"\n", 0, error.start) + 1) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None
    if "\0" in text:
        raise InputError(NOT_TEXT, path, text.count("\n", 0, text.index("\0")) + 1)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"too large: the limit is {MAX_LINES:,} lines", path)
    return text


def read_lines(path: StrPath, limit: int = MAX_SETTINGS_BYTES) -> list[tuple[int, str]]:
    """The lines that are neither blank nor a `#` comment, stripped, with their numbers."""
    lines = enumerate(map(str.strip, read_text(path, limit).split("\n")), 1)
    return [(number, line) for number, line in lines if line and line[0] != "#"]


def read_rest(file: BinaryIO, path: StrPath, limit: int) -> bytes:
    """The rest of an open file. A pipe tells no size, so it is read no further than the limit."""
    check_size(size := os.fstat(file.fileno()).st_size, limit, path)
    blocks, total = [], 0
    while block := file.read(max(size - total, 1 << 16)):
        blocks.append(block)
        check_size(total := total + len(block), limit, path)
    return b"".join(blocks)


def check_size(size: int, limit: int, path: StrPath) -> None:
    if size > limit:
        stated = f"{limit >> 30} GiB" if limit >= 1 << 30 else f"{limit >> 20} MiB"
        raise InputError(f"too large: the limit is {stated}", path)


def check_output(
    path: StrPath, what: str, begins: bytes = b"", inputs: Mapping[str, object] | None = None, streams: bool = False
) -> None:
    """Refuse, before the work, a path at which `what` cannot be written or would destroy something.

    An existing file is overwritten only if it is empty or `begins` like such output, and is neither an instance nor
    one of `inputs` (paths or descriptors, by what they are). `streams` allows a pipe or a device.
    """
    if not os.fspath(path):  # as an unset shell variable gives
        raise InputError(f"the file name for the {what} is empty")
    for name, source in (inputs or {}).items():
        with suppress(OSError):
            if isinstance(source, int | str | os.PathLike) and os.path.samefile(source, path):  # noqa: PTH121
                raise InputError(f"the {what} would overwrite the {name}", path)
    file = Path(path)
    if file.is_dir() or os.fspath(path).endswith(os.sep):
        raise InputError(f"this is a folder; name a file for the {what}", path)
    if file.exists() and not file.is_file():
        if streams:
            return
        raise InputError(f"the {what} must go to an ordinary file", path)
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write the {what}: its folder is missing or read-only", path)
    if file.exists() and file.stat().st_size:
        with file.open("rb") as old:
            if old.read(len(begins)) != begins or (not begins and re.search(_INSTANCE_NAME, file.name)):
                raise InputError(f"this file exists and is not a {what}, so it is not overwritten", path)


def check_output_folder(path: StrPath, what: str) -> None:
    """Likewise for a folder, which is made later if it is missing."""
    if not os.fspath(path):
        raise InputError(f"the folder name for the {what} is empty")
    nearest = next(filter(os.path.lexists, (Path(path), *Path(path).absolute().parents)))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the {what} here: this is no folder, or is read-only", nearest)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds, and is removed if not."""
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written to, never replaced
        yield Path(path)
        return
    target = Path(os.path.realpath(path))  # `resolve` raises on a loop of links
    scratch = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = os.fspath(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Write text (as UTF-8) or bytes, so that a reader sees the old file or the whole new one."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
