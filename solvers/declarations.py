"""The checks on declared parameters that every format shares."""

import graphlib
import math
from collections.abc import Iterable, Mapping

from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter

MAX_PARAMETERS = 10_000
MAX_LINE = 100_000
MAX_INTEGER = 2**53  # beyond it, floats skip integers


def declare(table: dict[str, Parameter], parameter: Parameter) -> None:
    """Add a parameter whose domain is sound and holds its default."""
    name, low, high = parameter.name, parameter.low, parameter.high
    if name in table:
        raise InputError(f"{name} is declared twice")
    if len(table) == MAX_PARAMETERS:
        raise InputError(f"too many parameters: the limit is {MAX_PARAMETERS}")
    if len(set(parameter.choices)) < len(parameter.choices):
        raise InputError(f"{name} lists a value twice")
    if low > high:
        raise InputError(f"the range of {name} is empty: {low} is above {high}")
    if parameter.log and low <= 0:
        raise InputError(f"{name} is on a log scale, so its range must be positive")
    try:
        table[name] = parameter._replace(default=parameter.parse(parameter.default))
    except InputError as error:
        raise InputError(f"the default of {error}") from None


def parents_first(parents: Mapping[str, Iterable[str]]) -> list[str]:
    """The names in their own order, except that a child waits for its parents."""
    if not parents:
        raise InputError("no parameter is declared")
    depth: dict[str, int] = {}
    try:
        for name in graphlib.TopologicalSorter(parents).static_order():
            depth[name] = 1 + max((depth[parent] for parent in parents[name]), default=0)
    except graphlib.CycleError as error:
        raise InputError("the conditions form a cycle: " + " -> ".join(error.args[1])) from None
    return sorted(parents, key=depth.__getitem__)


def read_number(text: str, what: str, whole: bool = False) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (whole and not (number.is_integer() and abs(number) <= MAX_INTEGER)):
        raise InputError(f"{what} must be {'an integer within 2^53' if whole else 'a number'}, not {text.strip()!r}")
    return int(number) if whole else number
