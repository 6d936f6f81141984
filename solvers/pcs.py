"""Parameter files in the three PCS dialects: ParamILS's, and the old and the new one of SMAC."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from satzilla.solvers.declarations import MAX_LINE, declare, parents_first, read_number
from satzilla.solvers.errors import InputError, located
from satzilla.solvers.files import StrPath, read_lines
from satzilla.solvers.parameters import (
    COMPARISONS,
    Comparison,
    Parameter,
    Requirement,
    Settings,
    Value,
    active_settings,
    unknown_name,
)

MAX_ALTERNATIVES = 1000  # in one parameter's conditions, multiplied out
MAX_TESTS = 10_000  # likewise; and ten times as many in a file

_NAME = r"[^\s{}\[\]|,=]+"
_CHOICES = re.compile(rf"({_NAME})(?:\s++(categorical|ordinal))?\s*+\{{([^{{}}]*)\}}\s*\[([^][]*)\]", re.I)
_RANGE = re.compile(rf"({_NAME})(?:\s++(real|integer))?\s*+\[([^][,]*),([^][,]*)\]\s*\[([^][]*)\]([a-z\s]*)", re.I)
_CONDITION = re.compile(rf"({_NAME})\s*\|(.*)")
_TEST = re.compile(r"([^\s<>=!]+)(?:\s+in\s*\{([^{}]*)\}|\s*(==|!=|<=|>=|<|>)\s*(\S+))", re.I)
_FORMULA_SIGN = re.compile(r"==|[<>]|!=|&&|\|\|")
_HEADINGS = ("conditionals:", "forbidden:")


class Declarations(NamedTuple):
    parameters: tuple[Parameter, ...]  # parents before their children
    forbidden: tuple[Settings, ...]
    formulas: dict[int, str]  # by line: forbidden clauses such as `p > q && r == 1`


def read_pcs(path: StrPath) -> tuple[tuple[Parameter, ...], tuple[Settings, ...]]:
    """A solver's parameters, parents before their children, and its forbidden combinations."""
    parameters, forbidden, formulas = read_declarations(path)
    for line in formulas:
        raise InputError("in a solver file's PCS, write a forbidden clause as pairs: {a=x, b=y}", path, line)
    return parameters, forbidden


def read_declarations(path: StrPath) -> Declarations:
    table: dict[str, Parameter] = {}
    conditions, clauses = [], {}
    for line, written in read_lines(path):
        text = written.partition("#")[0].strip()
        with located(path, line):
            if len(text) > MAX_LINE:
                raise InputError(f"the line is too long: the limit is {MAX_LINE} characters")
            if text.startswith("{") and text.endswith("}"):
                clauses[line] = text[1:-1]
            elif condition := _CONDITION.fullmatch(text):
                conditions.append((line, condition[1], condition[2]))
            elif text and text.lower() not in _HEADINGS:
                declare(table, _parameter(text))
    tests = 0
    for line, child, text in conditions:
        with located(path, line):
            tests -= _tests(_known(child, table).active_if)
            table[child] = _conditioned(table[child], text, table)
            if (tests := tests + _tests(table[child].active_if)) > 10 * MAX_TESTS:
                raise InputError(f"the conditions have too many tests: the limit is {10 * MAX_TESTS}")
    with located(path):
        parents = {name: [need.parent for needs in p.active_if for need in needs] for name, p in table.items()}
        parameters = tuple(table[name] for name in parents_first(parents))
    formulas = {line: text for line, text in clauses.items() if _FORMULA_SIGN.search(text)}
    default, forbidden = active_settings(parameters, {}), []
    for line in sorted(clauses.keys() - formulas.keys()):
        with located(path, line):
            forbidden.append(_combination(clauses[line], table))
            if forbidden[-1].items() <= default.items():
                raise InputError("the default configuration is forbidden by this clause")
    return Declarations(parameters, tuple(forbidden), formulas)


def _parameter(text: str) -> Parameter:
    if found := _CHOICES.fullmatch(text):
        name, kind, listed, default = found.groups("")
        return Parameter(name, default, choices=_listed(listed), ordered=kind.lower() == "ordinal")
    if found := _RANGE.fullmatch(text):
        name, kind, low, high, default, suffix = found.groups("")
        flags = "".join(suffix.lower().split()).replace("log", "l")
        if flags not in ("", "i", "l", "il", "li"):
            raise InputError(f"after the default of {name}, expected i, l, il or log, not {suffix.strip()!r}")
        whole = "i" in flags or kind.lower() == "integer"
        least, most = (read_number(bound, f"a bound of {name}", whole) for bound in (low, high))
        return Parameter(name, read_number(default, f"the default of {name}", whole), "", least, most, "l" in flags)
    raise InputError(f"expected `x {{a, b}} [a]`, `x [1, 9] [2]`, a condition or a forbidden clause: {text[:80]!r}")


def _listed(text: str) -> tuple[str, ...]:
    values = tuple(value.strip() for value in text.split(","))
    if not all(values):
        raise InputError(f"a value is missing in {{{text[:80]}}}")
    return values


def _known(name: str, table: Mapping[str, Parameter]) -> Parameter:
    if name not in table:
        raise InputError(unknown_name("parameter", name, table))
    return table[name]


def _conditioned(child: Parameter, text: str, table: Mapping[str, Parameter]) -> Parameter:
    """All of a child's lines must hold."""
    added = [tuple(_requirement(test.strip(), table) for test in tests.split("&&")) for tests in text.split("||")]
    earlier = child.active_if or ((),)
    if len(earlier) * len(added) > MAX_ALTERNATIVES:
        raise InputError(f"the conditions of {child.name} have too many alternatives: the limit is {MAX_ALTERNATIVES}")
    if len(earlier) * _tests(added) + len(added) * _tests(earlier) > MAX_TESTS:
        raise InputError(f"the conditions of {child.name} have too many tests: the limit is {MAX_TESTS}")
    return child._replace(active_if=tuple(old + new for old in earlier for new in added))


def _tests(alternatives: Iterable[tuple[Requirement, ...]]) -> int:
    return sum(map(len, alternatives))


def _requirement(test: str, table: Mapping[str, Parameter]) -> Requirement:
    if not (found := _TEST.fullmatch(test)):
        raise InputError(f"expected a test such as `p in {{a, b}}`, `p == a` or `p > 3`, not {test[:80]!r}")
    name, listed, sign, bound = found.groups()
    parent = _known(name, table)
    if listed is not None or sign == "==":
        return Requirement(name, tuple(_value(parent, value) for value in _listed(listed or bound or "")))
    if not parent.choices:
        return Requirement(name, Comparison(sign, read_number(bound, f"what {name} is compared with")))
    if sign != "!=" and not parent.ordered:
        raise InputError(f"{name} is categorical, so {sign} does not apply to it")
    position = parent.choices.index(str(_value(parent, bound)))
    return Requirement(name, tuple(c for i, c in enumerate(parent.choices) if COMPARISONS[sign](i, position)))


def _combination(text: str, table: Mapping[str, Parameter]) -> dict[str, Value]:
    pairs = [[side.strip() for side in pair.split("=", 1)] for pair in text.split(",")]
    if any(len(pair) != 2 for pair in pairs) or len({pair[0] for pair in pairs}) < len(pairs):
        raise InputError("expected a forbidden clause such as {a=x, b=y}, with each parameter once")
    return {name: _value(_known(name, table), value) for name, value in pairs}


def _value(parameter: Parameter, text: str) -> Value:
    """A choice may be spelt as another form of the same number: 0.10 for 0.1."""
    if text not in parameter.choices:
        for choice in parameter.choices:
            try:
                if float(choice) == float(text):
                    return choice
            except ValueError:
                continue
    return parameter.parse(text)
