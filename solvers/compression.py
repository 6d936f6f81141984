"""Reading a stream in blocks, unpacked if its content is compressed."""

import importlib
import io
import zlib
from collections.abc import Iterator

from satzilla.solvers.errors import InputError

BLOCK_BYTES = 1 << 20
MAX_BYTES = 8 << 30
# The standard library's modules, because they start no thread or process: `solve` forks after reading.
_FORMATS = {
    b"\x1f\x8b": ("gzip", "gzip"),
    b"BZh": ("bzip2", "bz2"),
    b"\xfd7zXZ": ("xz", "lzma"),
    b"]\0\0": ("lzma", "lzma"),
}
_UNSUPPORTED = {b"PK\3\4": "zip", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}


def read_blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    start = stream.peek(6)
    for magic, kind in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise InputError(f"this is a {kind} file: unpack it, or use gzip, bzip2 or xz", name)
    kind, module = next((entry for magic, entry in _FORMATS.items() if start.startswith(magic)), ("", ""))
    library = importlib.import_module(module or "io")
    source = library.open(stream) if kind else stream
    size = 0
    try:
        while block := source.read(BLOCK_BYTES):
            size += len(block)
            if size > MAX_BYTES:
                raise InputError(f"too large: the limit is {MAX_BYTES >> 30} GiB unpacked", name)
            yield block
    except EOFError:
        raise InputError(f"the {kind} stream is cut short", name) from None
    except (OSError, zlib.error, getattr(library, "LZMAError", OSError)) as error:
        raise InputError(f"the {kind or 'input'} stream is damaged: {error}", name) from None
