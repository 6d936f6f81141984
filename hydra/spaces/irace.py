"""irace's parameter files."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satzilla.hydra.spaces.expressions import compile_term, mentioned
from satzilla.hydra.spaces.space import Space
from satzilla.solvers.declarations import MAX_LINE, MAX_PARAMETERS, declare, parents_first, read_number
from satzilla.solvers.errors import InputError, located
from satzilla.solvers.files import StrPath, read_lines
from satzilla.solvers.parameters import Parameter

DIGITS = 4  # of a real, unless the file says otherwise
MAX_NAMES_IN_BOUND = 10

_QUOTED = r""""[^"]*"|'[^']*'"""
DECLARATION = re.compile(
    rf"""([\w.]+)\s+({_QUOTED})\s*([coir])(\s*,\s*log)?\s*\(((?:{_QUOTED}|[^"'()])*+)\)\s*(?:\|(.*))?""", re.I
)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^#])*+")
_ITEM = re.compile(rf"(?:{_QUOTED}|[^,])++")


class _Entry(NamedTuple):
    line: int
    switch: str
    kind: str
    log: bool
    domain: list[str]
    condition: str


def without_comment(line: str) -> str:
    return _BEFORE_COMMENT.findall(line[:MAX_LINE])[0].strip()


def read_irace(path: StrPath) -> Space:
    """The format has no defaults, so a parameter's is its first choice or the middle of its range."""
    entries, formulas, digits = _sections(path)
    outline = [_outline(name, entry) for name, entry in entries.items()]
    parents = {}
    for name, entry in entries.items():
        with located(path, entry.line):
            texts = filter(None, [entry.condition, *filter(_is_formula, entry.domain if entry.kind in "ir" else [])])
            parents[name] = [parent for text in texts for parent in mentioned(text, outline)]
    with located(path):
        order = parents_first(parents)
    table: dict[str, Parameter] = {}
    rules = list(formulas.values())
    for name in order:
        with located(path, (entry := entries[name]).line):
            if entry.kind in "co":
                declare(table, _outline(name, entry))
                continue
            declare(table, _numeric(name, entry, list(table.values()), digits))
            rules += [
                f"{name} {sign} ({end})" for sign, end in zip("<>", entry.domain, strict=True) if _is_formula(end)
            ]
    for line, formula in formulas.items():
        with located(path, line):
            mentioned(formula, outline)

    def space(parameters: Sequence[Parameter]) -> Space:
        conditions = {name: entry.condition for name, entry in entries.items() if entry.condition}
        return Space(parameters, (), conditions, rules, {name: e.switch for name, e in entries.items()}, digits)

    found = space(list(table.values()))
    if found.legal(found.default[None])[0]:
        return found
    legal = found.sample(1, np.random.default_rng(0))
    if not found.legal(legal)[0]:
        raise InputError("nearly every configuration is forbidden: no legal one was found", path)
    settings = found.settings(legal[0])
    return space([p._replace(default=settings.get(name, p.default)) for name, p in table.items()])


def _sections(path: StrPath) -> tuple[dict[str, _Entry], dict[int, str], int]:
    entries: dict[str, _Entry] = {}
    formulas, digits, section = {}, DIGITS, ""
    for line, written in read_lines(path):
        text = without_comment(written)
        if text.lower() in ("[forbidden]", "[global]"):
            section = text.lower()
        elif section == "[forbidden]":
            formulas[line] = text
        elif section:
            if not (found := re.fullmatch(r"digits\s*=\s*(1[0-5]|\d)", text, re.I)):
                raise InputError(f"expected `digits = N`, with N at most 15, not {text[:80]!r}", path, line)
            digits = int(found[1])
        elif found := DECLARATION.fullmatch(text):
            name, switch, kind, log, listed, condition = found.groups("")
            if name in entries:
                raise InputError(f"{name} is declared twice", path, line)
            if len(entries) == MAX_PARAMETERS:
                raise InputError(f"too many parameters: the limit is {MAX_PARAMETERS}", path, line)
            domain = [_unquoted(item.strip()) for item in _ITEM.findall(listed) if item.strip()]
            if not domain or (kind.lower() in "ir" and len(domain) != 2):
                raise InputError(f"{name} needs {'values' if kind.lower() in 'co' else 'two bounds'}", path, line)
            entries[name] = _Entry(line, switch[1:-1], kind.lower(), bool(log), domain, condition.strip())
        else:
            raise InputError(f'expected `name "switch" type (values) | condition`, not {text[:80]!r}', path, line)
    return entries, formulas, digits


def _unquoted(item: str) -> str:
    return item[1:-1].strip() if re.fullmatch(_QUOTED, item) else item


def _is_formula(bound: str) -> bool:
    return not re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", bound)


def _outline(name: str, entry: _Entry) -> Parameter:
    """All of a categorical or ordinal, and of a number as much as parsing a formula needs."""
    if entry.kind in "ir":
        return Parameter(name, 0)
    return Parameter(name, entry.domain[0], choices=tuple(entry.domain), ordered=entry.kind == "o")


def _numeric(name: str, entry: _Entry, earlier: list[Parameter], digits: int) -> Parameter:
    """A bound that depends on other parameters becomes its widest value. A forbidden formula does the rest."""
    whole, ends = entry.kind == "i", []
    for bound, extreme in zip(entry.domain, (min, max), strict=True):
        if _is_formula(bound):
            widest = extreme(_corner_values(bound, earlier))
            bound = str(np.rint(widest) if whole else widest)
        ends.append(read_number(bound, f"a bound of {name}", whole))
    low, high = ends
    middle = math.sqrt(low * high) if entry.log and min(ends) > 0 else (low + high) / 2
    default = round(middle) if whole else min(max(round(middle, digits), low), high)
    return Parameter(name, default, "", low, high, entry.log)


def _corner_values(formula: str, table: list[Parameter]) -> np.ndarray:
    names = mentioned(formula, table)
    if len(names) > MAX_NAMES_IN_BOUND:
        raise InputError(f"a bound may name at most {MAX_NAMES_IN_BOUND} parameters")
    named = [p for p in table if p.name in names]
    if any(p.choices for p in named):
        raise InputError("a bound may name only integer and real parameters")
    return compile_term(formula, named)(np.array(list(itertools.product(*((p.low, p.high) for p in named))), float))
