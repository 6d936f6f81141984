"""Atomic file writing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds, and is removed if not."""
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
