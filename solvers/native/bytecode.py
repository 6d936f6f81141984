"""What a function does, as text: its bytecode, and the functions and constants that it reaches by their names."""

from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def digest(lines: Iterable[str]) -> str:
    import hashlib  # loads OpenSSL, which `solve` can often do without

    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:24]


def describe(value: Any, seen: set[Any]) -> Iterator[str]:
    """Neither comments nor layout count. The functions and classes that are met go into `seen`."""
    value = getattr(value, "__wrapped__", value)
    if isinstance(value, FunctionType):
        if value not in seen and value.__module__.partition(".")[0] not in ("numpy", "numba"):
            seen.add(value)
            yield from describe(value.__defaults__, seen)
            yield from describe(tuple(cell.cell_contents for cell in value.__closure__ or ()), seen)
            yield from _describe_code(value.__code__, value.__globals__, value.__doc__, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype.str + value.tobytes().hex()
    elif isinstance(value, tuple):
        for item in value:
            yield from describe(item, seen)
    elif isinstance(value, type):
        seen.add(value)
        yield value.__name__ + repr(getattr(value, "_fields", ""))
    elif value is None or isinstance(value, int | float | str | bytes | np.generic):
        yield repr(value)


def _describe_code(code: CodeType, scope: dict[str, Any], doc: str | None, seen: set[Any]) -> Iterator[str]:
    yield code.co_code.hex() + repr(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, scope, None, seen)
        elif isinstance(constant, frozenset):
            yield repr(sorted(map(repr, constant)))
        elif doc is None or constant != doc:
            yield repr(constant)
    for value in (scope[name] for name in code.co_names if name in scope):
        if isinstance(value, ModuleType) and value.__name__.startswith("satzilla"):
            value = tuple(vars(value)[name] for name in code.co_names if name in vars(value))
        yield from describe(value, seen)
