"""The `@kernel` decorator, and how arguments cross from Python to machine code."""

import contextvars
import ctypes
import functools
import struct
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from satzilla.solvers.native.bytecode import describe, digest

# Loading LLVM takes as long as the interpreter needs for about this many loop steps.
INTERPRETED_STEPS = 150_000
_LOADER = "satzilla.solvers.native.loader"
_may_compile = contextvars.ContextVar("may_compile", default=True)


class NotCompiledError(BaseException):
    """Not an `Exception`, so that it passes through code that turns failures into a status."""


class Kernel:
    """A function that runs as machine code, whether Python or another kernel calls it."""

    def __init__(self, function: Callable[..., Any], inline: bool) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._inline = inline
        self._loaded: dict[Any, Callable[[bytes], Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        words: list[bytes] = []
        signature = _pack(arguments, words)
        if signature not in self._loaded:
            from satzilla.solvers.native.loader import load

            identity = f"{digest(describe(self.function, set()))}{signature!r}"
            self._loaded[signature] = load(self, signature, identity, _may_compile.get())
        return self._loaded[signature](b"".join(words))

    def for_steps(self, steps: int) -> Callable[..., Any]:
        """This kernel, interpreted if it will take so few steps that loading LLVM would be slower.

        Only for kernels that call no other kernel and use their arrays through plain indexing and `len`.
        """
        if steps > INTERPRETED_STEPS or _LOADER in sys.modules:
            return self
        return lambda *arguments: self.function(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))

    @functools.cached_property
    def dispatcher(self) -> Any:
        from satzilla.solvers.native.compiler import jit

        return jit(self.function, self._inline)

    @property
    def _numba_type_(self) -> Any:
        """Lets numba type a call from another kernel."""
        return self.dispatcher._numba_type_


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile `function` on first use. The package's docstring says what it may do."""
    return Kernel(function, inline=False)


def inlined(function: Callable[..., Any]) -> Kernel:
    """A kernel that is always inlined into its callers: for small steps of a hot loop."""
    return Kernel(function, inline=True)


def loads_without_compiling(prepare: Callable[[], object]) -> bool:
    """Call `prepare`, but stop at the first kernel that has no machine code yet."""
    token = _may_compile.set(False)
    try:
        prepare()
    except NotCompiledError:
        return False
    finally:
        _may_compile.reset(token)
    return True


def _pack(value: Any, words: list[bytes]) -> Any:
    """Append `value` in numba's memory layout, and return a hashable description of its type."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("a kernel takes only C-contiguous arrays")
        header = (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        words.append(struct.pack(f"{len(header)}q", *header))
        return ("array", value.dtype.str, value.ndim)
    if isinstance(value, tuple):
        return ("tuple", type(value), getattr(value, "_fields", ()), tuple([_pack(item, words) for item in value]))
    if isinstance(value, float | np.floating):
        words.append(struct.pack("d", value))
        return ("float",)
    if isinstance(value, int | np.integer | np.bool_):
        words.append(struct.pack("q", int(value)))
        return ("int",)
    words.append(struct.pack("q", ctypes.cast(value, ctypes.c_void_p).value))
    return ("function", value.restype, tuple(value.argtypes))
