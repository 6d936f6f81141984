"""Reading text files, and writing files atomically."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from satzilla.solvers.errors import InputError

StrPath = str | os.PathLike[str]
MAX_TEXT_BYTES = 256 << 20


def read_text(path: StrPath) -> str:
    """A settings or list file: UTF-8, with any line ends."""
    try:
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"too large: the limit is {MAX_TEXT_BYTES >> 20} MiB", path)
        return Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            "not UTF-8 text: save it as UTF-8", path, error.object.count(b"\n", 0, error.start) + 1
        ) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds, and is removed if not."""
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written to, never replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.name[:200]}.{os.urandom(4).hex()}.part")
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
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
