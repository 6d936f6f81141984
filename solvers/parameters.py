"""A solver's parameters, declared once: help text, validation and search spaces all read this table."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from satzilla.solvers.errors import InputError

Value = int | float | str
Settings = Mapping[str, Value]
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Comparison(NamedTuple):
    """The numbers x for which `x sign bound` holds."""

    sign: str
    bound: float

    def __contains__(self, value: Any) -> bool:
        return COMPARISONS[self.sign](value, self.bound)


class Requirement(NamedTuple):
    """Holds if the parameter `parent` is active and has one of `values`."""

    parent: str
    values: Sequence[Value] | Comparison


class Parameter(NamedTuple):
    """One of `choices` if it has any. Otherwise a number from `low` to `high`: whole if its default is an int."""

    name: str
    default: Value
    help: str = ""
    low: float = 0
    high: float = 1
    log: bool = False
    choices: tuple[str, ...] = ()
    # Active if all requirements of any one alternative hold, or if there are no alternatives.
    active_if: tuple[tuple[Requirement, ...], ...] = ()
    ordered: bool = False  # the choices run from least to greatest

    @property
    def domain(self) -> str:
        return "{" + ", ".join(self.choices) + "}" if self.choices else f"{self.low}..{self.high}"

    def parse(self, value: object) -> Value:
        """The value in this parameter's type, from text or a Python value."""
        text = str(value).strip()
        if self.choices:
            same = [c for c in self.choices if c == text] or [c for c in self.choices if c.lower() == text.lower()]
            if len(same) == 1:
                return same[0]
            raise InputError(f"{self.name} must be one of {self.domain}, not {text!r}")
        whole = isinstance(self.default, int)
        try:
            number = float({"true": "1", "false": "0"}.get(text.lower(), text))
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            kind = "an integer" if whole else "a number"
            raise InputError(f"{self.name} must be {kind} in the range {self.domain}, not {text!r}")
        return int(number) if whole else number


def when(**values: Value | tuple[Value, ...]) -> tuple[tuple[Requirement, ...], ...]:
    """An `active_if` that needs each named parameter to have the value, or one of the values. `+` gives "or"."""
    return (tuple(Requirement(name, v if isinstance(v, tuple) else (v,)) for name, v in values.items()),)


def parse_settings(table: Sequence[Parameter], given: Mapping[str, object]) -> dict[str, Value]:
    """`given` with its names and values checked against the table."""
    by_name = {parameter.name: parameter for parameter in table}
    for name in given.keys() - by_name.keys():
        raise InputError(unknown_name("parameter", name, by_name))
    return {name: by_name[name].parse(value) for name, value in given.items()}


def active_settings(table: Sequence[Parameter], settings: Settings) -> dict[str, Value]:
    """The value of each active parameter, defaults included. Parents stand before their children in the table."""
    active: dict[str, Value] = {}
    for parameter in table:
        if not parameter.active_if or any(
            all(need.parent in active and active[need.parent] in need.values for need in alternative)
            for alternative in parameter.active_if
        ):
            active[parameter.name] = settings.get(parameter.name, parameter.default)
    return active


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a misspelt name, with the likely one."""
    import difflib

    names = list(known)
    if close := difflib.get_close_matches(name.lower(), names, n=1):
        return f"unknown {kind} {name!r}; did you mean {close[0]!r}?"
    listed = ", ".join(names[:25]) + (", ..." if len(names) > 25 else "")
    return f"unknown {kind} {name!r}; " + (f"choose from {listed}" if names else "there are none")
