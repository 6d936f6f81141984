"""Find a kernel's object file, compiling it if there is none, and load it into this process."""

import contextlib
import ctypes
import hashlib
import os
import struct
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from satzilla.solvers.files import write_atomically
from satzilla.solvers.native.kernels import NotCompiledError

_started = time.thread_time()
import llvmlite.binding as llvm  # noqa: E402

INSTALLED = Path(__file__).parents[1] / "compiled"  # filled when the package is built
FORMAT = 1  # of the object files and of their calling convention

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
_CPU, _CPU_FEATURES = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)


def _machine() -> llvm.TargetMachine:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(_CPU, _CPU_FEATURES, opt=3, codemodel="jitdefault", jit=True)


_engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
_lock = threading.Lock()
START_SECONDS = time.thread_time() - _started  # what a process pays before its first kernel


def load(kernel: Any, signature: Any, identity: str, may_compile: bool) -> Callable[[bytes], Any]:
    """The kernel as a function of its packed arguments."""
    target = (FORMAT, llvm.get_process_triple(), _CPU, _CPU_FEATURES, os.environ.get("NUMBA_BOUNDSCHECK"))
    symbol = "kernel_" + hashlib.sha256(f"{identity}{target}".encode()).hexdigest()[:32]
    with _lock:
        code = _read(INSTALLED / symbol) or _read(_cache() / symbol)
        if not code and not may_compile:
            raise NotCompiledError
        code = code or _compile(kernel, signature, symbol)
        if not _engine.get_function_address(symbol):
            _engine.add_object_file(llvm.ObjectFileRef.from_data(code[1:]))
            _engine.finalize_object()
        entry = _ENTRY(_engine.get_function_address(symbol))
    result_format = struct.Struct(code[:1])

    def call(arguments: bytes) -> Any:
        slots = (ctypes.c_int64 * 2)()  # the result, and numba's exception record
        if entry(slots, ctypes.byref(slots, 8), arguments) > 0:
            raise RuntimeError(f"kernel {kernel.__name__} raised an exception")
        return next(iter(result_format.unpack_from(slots)), None)

    return call


def _cache() -> Path:
    import platformdirs

    return Path(os.environ.get("SATZILLA_KERNEL_CACHE") or platformdirs.user_cache_path("satzilla") / "kernels")


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content[32:] if hashlib.sha256(content[32:]).digest() == content[:32] else None


def _compile(kernel: Any, signature: Any, symbol: str) -> bytes:
    from satzilla.solvers.native.compiler import compile_object

    code = compile_object(kernel.dispatcher, signature, symbol, _machine())
    with contextlib.suppress(OSError):  # without a cache the kernel still runs
        _cache().mkdir(parents=True, exist_ok=True)
        write_atomically(_cache() / symbol, hashlib.sha256(code).digest() + code)
    return code
