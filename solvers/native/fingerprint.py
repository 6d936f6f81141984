"""The identity of an engine or a feature group, under which its runs are stored."""

import functools
import re
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from satzilla.solvers.formula import Formula
from satzilla.solvers.native.bytecode import describe, digest

_WRAPPED_AS = ("fget", "func", "__wrapped__")  # a property, a cached one, and a class, static or decorated method
# The identities in users' run stores leave out these pieces, so each counts only from its first edit on.
_IMPLIED = """
    19b73948 33ad8bd2 52f81c1d 56b200d6 5d10fa7d 655c55fb 69536222 70ddc9ca 719118f6 7273374b 78b96bde 7d988176
    8860c420 a683f271 a9eb4c28 c5013f8d cb679aae cc926bde db4b64fa f232deab febda053
"""


def fingerprint(function: Callable[..., Any]) -> str:
    """Changes with any edit that can change the function's result, in any file, but not with comments or layout.

    It does not see the contents of global lists and dicts, nor what is imported inside a function.
    """
    seen: set[Any] = {Formula}  # which comes as an argument
    lines = list(describe(function, seen))
    pieces = {digest([piece])[:8] for piece in _beyond_bytecode(seen)}
    return digest([*lines, *sorted(pieces.difference(_IMPLIED.split()))])


def _beyond_bytecode(seen: set[Any]) -> Iterator[str]:
    """Default values, and the methods that the code names with all that they reach. The same in every Python."""
    described = set(seen)
    while methods := set(_named_methods(seen)) - seen:
        list(describe(tuple(methods), seen))
        seen |= methods
    for value in seen:
        if defaults := getattr(value, "__kwdefaults__", None) or getattr(value, "_field_defaults", None):
            yield value.__qualname__ + repr(list(describe(tuple(defaults.items()), set(seen))))
        if isinstance(value, FunctionType) and value not in described:
            used = tuple(value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__)
            yield _source(value) + repr(list(describe(used, set(seen))))


def _named_methods(seen: set[Any]) -> Iterator[FunctionType]:
    names = {name for value in seen if isinstance(value, FunctionType) for name in _names(value.__code__)}
    for kind in [value for value in seen if isinstance(value, type) and value.__module__.startswith("satzilla")]:
        for name, member in vars(kind).items():
            method = next((getattr(member, key) for key in _WRAPPED_AS if hasattr(member, key)), member)
            if isinstance(method, FunctionType) and (name in names or name.startswith("__")) and _source(method):
                yield method


def _names(code: CodeType) -> list[str]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return sorted({*code.co_names, *inner})


@functools.cache
def _source(function: FunctionType) -> str:
    """Empty for what Python or a library wrote, such as a named tuple's methods."""
    import inspect

    if not function.__module__.startswith("satzilla") or function.__code__.co_filename.startswith("<"):
        return ""
    return re.sub(r'(?s)""".*?"""|# [^\n]*|\s', "", inspect.getsource(function))
