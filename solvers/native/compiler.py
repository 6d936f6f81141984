"""From a kernel to a self-contained object file. The only module that imports numba."""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core.typing.ctypes_utils import make_function_type
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def jit(function: Callable[..., Any], inline: bool) -> Any:
    return numba.njit(function, forceinline=inline, **_OPTIONS)


def compile_object(dispatcher: Any, signature: Any, symbol: str, machine: llvm.TargetMachine) -> bytes:
    """A `struct` format letter for the result, then an object file that exports `symbol`.

    The symbol follows numba's convention, `int status(result *, exception **, packed arguments *)`.
    """
    argument_types = _numba_type(signature)

    @intrinsic
    def unpack(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return builder.load(builder.inttoptr(values[0], context.get_value_type(argument_types).as_pointer()))

        return argument_types(address), generate

    entry = jit(lambda address: dispatcher(*unpack(address)), inline=False)  # type: ignore[call-arg]
    entry.compile((types.int64,))
    (compiled,) = entry.overloads.values()
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    _export_only(module, compiled.fndesc.mangled_name, symbol, machine)
    process = ctypes.CDLL(None)
    needed = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
    if missing := [name for name in needed if name.startswith(("numba", "NRT", "Py")) or not hasattr(process, name)]:
        raise TypeError(f"kernel {dispatcher.__name__} needs numba's runtime: {', '.join(missing)}")
    result = types.unliteral(compiled.signature.return_type)
    letter = "x" if result == types.none else np.dtype(str(result)).char
    return letter.encode() + bytes(machine.emit_object(module))


def _export_only(module: llvm.ModuleRef, name: str, symbol: str, machine: llvm.TargetMachine) -> None:
    for value in (*module.functions, *module.global_variables):
        if value.name == name:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = llvm.Linkage.internal
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _numba_type(signature: Any) -> Any:
    match signature:
        case ("array", dtype, dimensions):
            return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")
        case ("tuple", kind, _, items):
            return types.BaseTuple.from_types([_numba_type(item) for item in items], None if kind is tuple else kind)
        case ("function", result, arguments):
            return make_function_type(ctypes.CFUNCTYPE(result, *arguments)())
        case ("float",):
            return types.float64
    return types.int64
