"""Reading a stream in blocks, unpacked if its content is compressed."""

import contextlib
import importlib
import io
import os
import zlib
from collections.abc import Iterator

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import check_size

BLOCK_BYTES = 1 << 20
MAX_BYTES = 8 << 30
# A stream that has unpacked to more than BOMB_BYTES at over MAX_RATIO to 1 is refused. Public formulas reach 50 to 1.
BOMB_BYTES, MAX_RATIO = 64 << 20, 500
# The standard library's modules, because they start no thread or process: `solve` forks after reading.
_FORMATS = {
    b"\x1f\x8b": ("gzip", "gzip"),
    b"BZh": ("bzip2", "bz2"),
    b"\xfd7zXZ": ("xz", "lzma"),
    b"]\0\0": ("lzma", "lzma"),
}
_UNSUPPORTED = {b"PK\3\4": "zip", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}


class _Counted:
    """A pipe cannot tell how much of it has been read."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self.size = stream, 0

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        self.size += len(block)
        return block


def read_blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    with contextlib.suppress(OSError):  # a stream in memory has no descriptor
        check_size(os.fstat(stream.fileno()).st_size, MAX_BYTES, name)
    start = stream.peek(6)
    for magic, kind in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise InputError(f"this is a {kind} file: unpack it, or use gzip, bzip2 or xz", name)
    kind, module = next((entry for magic, entry in _FORMATS.items() if start.startswith(magic)), ("", ""))
    library = importlib.import_module(module or "io")
    packed = _Counted(stream)
    source = library.open(packed) if kind else packed
    size = 0
    try:
        while block := source.read(BLOCK_BYTES):
            check_size(size := size + len(block), MAX_BYTES, name)
            if size > max(BOMB_BYTES, MAX_RATIO * packed.size):
                cause = f"too large: it unpacks to over {MAX_RATIO} times its size, as a compression bomb does"
                raise InputError(f"{cause}; if it is genuine, unpack it first", name)
            yield block
    except EOFError:
        raise InputError(f"the {kind} stream is cut short", name) from None
    except (OSError, zlib.error, getattr(library, "LZMAError", OSError)) as error:
        raise InputError(f"the {kind or 'input'} stream is damaged: {error}", name) from None
