"""In a worker's launcher: a run is stored under the driver's key, so the worker must have the very same solver."""

import socket
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from satzilla.solvers.base import Engine, Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.external.program import Program

T = TypeVar("T")

_confirmed: set[str] = set()


def call_checked(identities: list[str], function: Callable[..., T], *arguments: Any) -> T:
    """`identities` are those of the engines of the solvers among the arguments, as the driver has them."""
    engines = [argument.engine for argument in arguments if isinstance(argument, Solver)]
    for engine, identity in zip(engines, identities, strict=True):
        if identity not in _confirmed and _identity_here(engine) != identity:
            needed = "its program and files at the same paths" if engine.external else "the same versions of packages"
            raise InputError(f"{engine.name} is missing or different on {socket.gethostname()}: workers need {needed}")
        _confirmed.add(identity)
    return function(*arguments)


def _identity_here(engine: Engine) -> str:
    program = getattr(engine.identity, "__self__", None)
    # A program remembers its identity, and brought that along.
    return replace(program).identity() if isinstance(program, Program) else engine.identity()
