"""The portfolio file: a line that names the format, a line of JSON, then arrays (see docs/portfolio-file.md)."""

import importlib
import json
import math
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.model import Model, require
from satzilla.solvers.catalog import is_definition
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, check_size, read_rest, write_atomically

VERSION = 2  # the newest that can be read; a file has the lowest that knows all its records
MAX_BYTES = 4 << 30
MAX_HEADER_BYTES = 16 << 20  # JSON can take 25 times its size in memory
MAGIC = b"satzilla-portfolio"
_ALIGNMENT = 8
_DTYPES = ("|u1", "<u2", "<i4", "<i8", "<f4", "<f8")
# The only classes that a file can name, with their modules, which are imported when a file needs them.
_RECORDS = {
    "Slot": "schedule",
    "Policy": "policy.policy",
    "Forest": "policy.trees",
    "Runs": "policy.planning",
    "Neighbours": "policy.neighbours",
    "TreeSums": "policy.ensembles",
    "PairwiseVotes": "policy.ensembles",
    "Scaling": "policy.linear",
    "RidgeMixture": "policy.linear",
    "Clusters": "policy.nearest",
    "Sunny": "policy.nearest",
    "GaussianMeans": "policy.gaussian",
}
_ADDED_IN = {"GaussianMeans": 2}  # the format, for records that the first one lacks


class Portfolio(NamedTuple):
    """A policy, how to run its solvers, and notes on its training. The last two hold only what JSON can."""

    policy: Policy
    solver_definitions: Mapping[str, Mapping[str, Any]] = {}
    info: Mapping[str, Any] = {}

    def save(self, path: StrPath) -> None:
        """Write the file atomically."""
        arrays, records = bytearray(), set[str]()
        header = {
            "solver_definitions": self.solver_definitions,
            "info": self.info,
            "policy": _encode(self.policy, arrays, records),
        }
        text = json.dumps(header, default=lambda v: v.item() if isinstance(v, np.generic) else dict(v)).encode()
        body = text + b" " * (-(len(text) + 1) % _ALIGNMENT) + b"\n" + arrays
        version = max(_ADDED_IN.get(name, 1) for name in records)
        content = b"%s %d %08x\n" % (MAGIC, version, zlib.crc32(body)) + body
        check_size(len(content), MAX_BYTES, path)
        check_size(body.index(b"\n"), MAX_HEADER_BYTES, f"the header of {path}")
        write_atomically(path, content)

    @classmethod
    def load(cls, path: StrPath) -> "Portfolio":
        """Read and check a file. No code in it is run."""
        body = _checked_body(path)
        check_size(body.find(b"\n"), MAX_HEADER_BYTES, f"the header of {path}")
        try:
            end = body.index(b"\n") + 1
            header = json.loads(body[:end])
            policy = _decode(header["policy"], memoryview(body)[end:])
            definitions, info = header["solver_definitions"], header["info"]
            require(isinstance(policy, Policy) and isinstance(info, dict), "header")
            require(all(map(is_definition, definitions.values())), "solver definition")
            policy.check()
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"the portfolio is damaged: {error}", path) from error
        return cls(policy, definitions, info)


def _checked_body(path: StrPath) -> bytes:
    """All after the first line."""
    try:
        with Path(path).open("rb") as file:
            if not (first := re.match(MAGIC + rb" (\d{1,9})\b ?(\w*)", file.readline(64))):
                raise InputError("not a portfolio file; `satzilla train` writes one", path)
            if not 1 <= int(first[1]) <= VERSION:
                cause = f"the portfolio has format {int(first[1])}, and this satzilla reads formats 1 to {VERSION}"
                raise InputError(f"{cause}; upgrade satzilla, or train it again", path)
            body = read_rest(file, path, MAX_BYTES)
    except OSError as error:
        raise InputError(f"cannot read the portfolio: {error.strerror}", path) from error
    if first[2] != b"%08x" % zlib.crc32(body):
        raise InputError("the portfolio is damaged (cut short, edited, or copied as text): wrong checksum", path)
    return body


def _encode(value: Any, arrays: bytearray, records: set[str]) -> Any:
    if isinstance(value, np.ndarray):
        array = value.astype(value.dtype.newbyteorder("<"))
        require(array.dtype.str in _DTYPES, "array type")
        entry = {"type": "array", "dtype": array.dtype.str, "shape": array.shape, "offset": len(arrays)}
        arrays += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
        return entry
    if type(value).__name__ in _RECORDS:
        records.add(type(value).__name__)
        fields = vars(value) if isinstance(value, Model) else value._asdict()
        return {"type": type(value).__name__, **{name: _encode(item, arrays, records) for name, item in fields.items()}}
    if isinstance(value, tuple):
        return [_encode(item, arrays, records) for item in value]
    return {"type": "infinity"} if value == math.inf else value


def _decode(value: Any, arrays: memoryview) -> Any:
    match value:
        case {"type": "array", "dtype": dtype, "shape": shape, "offset": offset}:
            require(dtype in _DTYPES and all(isinstance(n, int) and n >= 0 for n in shape), "array type")
            return np.frombuffer(arrays, dtype, math.prod(shape), offset).reshape(shape)
        case {"type": "infinity"}:
            return math.inf
        case {"type": name, **fields}:
            require(name in _RECORDS, f"record type {name!r}")
            record = getattr(importlib.import_module(f"satzilla.{_RECORDS[name]}"), name)
            return record(**{str(field): _decode(item, arrays) for field, item in fields.items()})
        case list():
            return tuple(_decode(item, arrays) for item in value)
    return value
