"""The Bayesian Interchange Format, version 0.15, as JavaBayes, bnlearn and pgmpy write it."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from satzilla.solvers.errors import warn
from satzilla.solvers.mpe.layout import Factors, starts_of
from satzilla.solvers.mpe.network import MAX_ENTRIES, MAX_VALUES, MAX_VARIABLES, Network, with_probabilities
from satzilla.solvers.mpe.words import NotANumberError, Text, numbers_in

SUM_TOLERANCE = 0.02  # published tables are rounded
STARTS_LIKE_BIF = re.compile(r"(?i)\s*(?://|/\*|(?:network|variable|probability)\b)")
_REMARK = re.compile(r'("[^"\n]*")|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|(?<=[{;])\s*+property\s(?:"[^"]*+"|[^;"{}])*+;')
_BLOCK = re.compile(r"(?i)\s*+(network|variable|probability)\b([^{}]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}")
_TYPE = re.compile(r"(?i)\s*type\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{([^{}]*)\}[\s;]*")
_ROW = re.compile(r"(?i)\s*+(?:\(([^()]*+)\)|(table|default)\b)([^;()]*+);")
_NAME = re.compile(r'"([^"]*)"|([^\s,|()"]+)')


def parse_bif(source: Text) -> Network:
    for _ in range(2):  # a property after a comment shows only once that is gone
        if any(mark in source.text for mark in ("//", "/*", "property")):
            source.text = _REMARK.sub(lambda remark: remark[1] or " " + "\n" * remark[0].count("\n"), source.text)
    return _Reader(source).network()


def _names(text: str) -> list[str]:
    if '"' in text:
        return [quoted or bare for quoted, bare in _NAME.findall(text)]
    return text.replace(",", " ").replace("|", " ").replace("(", " ").replace(")", " ").split()


class _Reader:
    def __init__(self, source: Text) -> None:
        self._source, self._entries = source, 0
        self._states: dict[str, dict[str, int]] = {}
        self._tables: dict[str, tuple[list[str], np.ndarray]] = {}  # by child: the scope with the child last
        self._warned = False

    def network(self) -> Network:
        blocks = list(self._matches(_BLOCK, 0, len(self._source.text), "a network, variable or probability block"))
        declarations = [block for block in blocks if block[1].lower() == "variable"]
        for block in declarations:
            self._variable(block)
        sizes = np.array([len(states) for states in self._states.values()], np.int64)
        if not 0 < len(sizes) <= MAX_VARIABLES or sizes.sum() > MAX_VALUES:
            self._source.fail(f"expected from 1 to {MAX_VARIABLES:,} variables, with {MAX_VALUES:,} values at most")
        for block in blocks:
            if block[1].lower() == "probability":
                self._probability(block)
        for name, block in zip(self._states, declarations, strict=True):
            if name not in self._tables:
                self._fail(f"{name} has no probability block: is the file cut short?", block)
        numbers = dict(zip(self._states, itertools.count()))
        scopes, tables = zip(*(self._tables[name] for name in self._states), strict=True)
        variables = np.array([numbers[name] for scope in scopes for name in scope])
        layout = Factors.laid_out(sizes, starts_of(np.array(list(map(len, scopes)))), variables)
        states = tuple(map(tuple, self._states.values()))
        return Network(with_probabilities(layout, np.concatenate(tables, axis=None)), tuple(self._states), states)

    def _variable(self, block: re.Match[str]) -> None:
        names, declared = _names(block[2]), _TYPE.fullmatch(block[3])
        if len(names) != 1 or not declared:
            self._fail("expected `variable NAME { type discrete [ N ] { A, B, ... }; }`", block)
        states = _names(declared[2])
        if names[0] in self._states:
            self._fail(f"{names[0]} is declared twice", block)
        if not 0 < int(declared[1]) == len(states) == len(set(states)):
            self._fail(f"{names[0]} declares {declared[1]} values, but lists {len(set(states))} different ones", block)
        self._states[names[0]] = dict(zip(states, itertools.count()))

    def _probability(self, block: re.Match[str]) -> None:
        if not (names := _names(block[2])) or len(set(names)) < len(names):
            self._fail("expected `probability ( CHILD | PARENT, ... )`, with no variable twice", block)
        for name in (name for name in names if name not in self._states):
            self._fail(f"{name!r} is not a declared variable", block)
        child, *parents = names
        if child in self._tables:
            self._fail(f"{child} has a second probability block", block)
        self._entries += math.prod(len(self._states[name]) for name in names)
        if self._entries > MAX_ENTRIES:
            self._fail(f"too large: the limit is {MAX_ENTRIES:,} entries for all tables together", block)
        table = self._table(block, child, parents)
        if not self._warned and (errors := np.abs(table.sum(axis=1) - 1)).max() > SUM_TOLERANCE:
            place, self._warned = f"{self._source.file}, line {self._source.line(block.start(1))}", True
            warn(f"{place}: a row of {child} adds up to {table[errors.argmax()].sum():g}, not 1; it is used as it is")
        self._tables[child] = [*parents, child], table

    def _table(self, block: re.Match[str], child: str, parents: list[str]) -> np.ndarray:
        """A row for each combination of the parents' values."""
        width, domains = len(self._states[child]), [self._states[parent] for parent in parents]
        table = np.full((math.prod(map(len, domains)), width), np.nan)
        rows: dict[int, re.Match[str]] = {}
        default = np.full(width, np.nan)
        for row in self._matches(_ROW, *block.span(3), "`(VALUES) P, ...;`, `table P, ...;` or `default P, ...;`"):
            if row[2] is None:
                if rows.setdefault(self._row_number(row, parents, domains), row) is not row:
                    self._fail(f"{child} has a second row for ({row[1]})", row)
            elif row[2].lower() == "default":
                default = self._numbers([row], width, child)
            else:  # here the child changes slowest
                table[:] = self._numbers([row], table.size, child).reshape(width, -1).T
        table[list(rows)] = self._numbers(list(rows.values()), width, child).reshape(-1, width)
        table[np.isnan(table[:, 0])] = default
        if len(missing := np.flatnonzero(np.isnan(table[:, 0]))):
            values = next(itertools.islice(itertools.product(*domains), int(missing[0]), None))
            self._fail(f"{child} has no " + (f"row for ({', '.join(values)})" if values else "table"), block)
        return table

    def _row_number(self, row: re.Match[str], parents: list[str], domains: list[dict[str, int]]) -> int:
        values, number = _names(row[1]), 0
        if len(values) != len(parents):
            self._fail(f"expected a value for each of {len(parents)} parents, not ({row[1][:80]})", row)
        for parent, domain, value in zip(parents, domains, values, strict=True):
            if value not in domain:
                self._fail(f"{value!r} is not a value of {parent}", row)
            number = number * len(domain) + domain[value]
        return number

    def _numbers(self, rows: list[re.Match[str]], each: int, child: str) -> np.ndarray:
        texts = [row[3].replace(",", " ") for row in rows]
        for row, text in zip(rows, texts, strict=True):
            if (found := len(text.split())) != each:
                self._fail(f"expected {each} probabilities for {child}, but found {found}", row)
        try:
            return numbers_in(" ".join(texts))
        except NotANumberError as error:
            self._fail(error.args[1], rows[error.args[0] // each])

    def _matches(self, pattern: re.Pattern[str], start: int, end: int, expected: str) -> Iterator[re.Match[str]]:
        """One after the other, with nothing but space left over."""
        while match := pattern.match(self._source.text, start, end):
            yield match
            start = match.end()
        if rest := self._source.text[start:end].lstrip():
            found = rest[:40].partition("\n")[0]
            self._source.fail(f"expected {expected}, whole and closed, at {found!r}", end - len(rest))

    def _fail(self, cause: str, match: re.Match[str]) -> NoReturn:
        self._source.fail(cause, match.end() - len(match[0].lstrip()))
