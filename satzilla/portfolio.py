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
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, write_atomically

VERSION = 1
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
}


class Portfolio(NamedTuple):
    """A policy, how to run its solvers, and notes on its training. The last two hold only what JSON can."""

    policy: Policy
    solver_definitions: Mapping[str, Mapping[str, Any]] = {}
    info: Mapping[str, Any] = {}

    def save(self, path: StrPath) -> None:
        """Write the file atomically."""
        arrays = bytearray()
        header = {
            "solver_definitions": self.solver_definitions,
            "info": self.info,
            "policy": _encode(self.policy, arrays),
        }
        text = json.dumps(header, default=lambda v: v.item() if isinstance(v, np.generic) else dict(v)).encode()
        body = text + b" " * (-(len(text) + 1) % _ALIGNMENT) + b"\n" + arrays
        write_atomically(path, b"%s %d %08x\n" % (MAGIC, VERSION, zlib.crc32(body)) + body)

    @classmethod
    def load(cls, path: StrPath) -> "Portfolio":
        """Read and check a file. No code in it is run."""
        try:
            with Path(path).open("rb", buffering=0) as file:
                first = re.match(MAGIC + rb" (\d{1,9})\b ?(\w*)\r?\n?", start := file.read(64))
                if first is None:
                    raise InputError("not a portfolio file; `satzilla train` writes one", path)
                body = start[first.end() :] + file.read()
        except OSError as error:
            raise InputError(f"cannot read the portfolio: {error.strerror}", path) from error
        if int(first[1]) != VERSION:
            cause = f"the portfolio has format {int(first[1])}, and this satzilla reads format {VERSION}"
            raise InputError(f"{cause}; upgrade satzilla, or train it again", path)
        if first[2] != b"%08x" % zlib.crc32(body):
            raise InputError("the portfolio is damaged (cut short, edited, or copied as text): wrong checksum", path)
        try:
            end = body.index(b"\n") + 1
            header = json.loads(body[:end])
            policy = _decode(header["policy"], memoryview(body)[end:])
            definitions, info = header["solver_definitions"], header["info"]
            require(isinstance(policy, Policy) and isinstance(info, dict), "header")
            require(all(isinstance(definition, dict) for definition in definitions.values()), "solver definition")
            policy.check()
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"the portfolio is damaged: {error}", path) from error
        return cls(policy, definitions, info)


def _encode(value: Any, arrays: bytearray) -> Any:
    if isinstance(value, np.ndarray):
        array = value.astype(value.dtype.newbyteorder("<"))
        require(array.dtype.str in _DTYPES, "array type")
        entry = {"type": "array", "dtype": array.dtype.str, "shape": array.shape, "offset": len(arrays)}
        arrays += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
        return entry
    if type(value).__name__ in _RECORDS:
        fields = vars(value) if isinstance(value, Model) else value._asdict()
        return {"type": type(value).__name__, **{name: _encode(item, arrays) for name, item in fields.items()}}
    if isinstance(value, tuple):
        return [_encode(item, arrays) for item in value]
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
