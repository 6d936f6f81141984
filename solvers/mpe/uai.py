"""The model format of the UAI inference competitions."""

import math
import re
from typing import NoReturn

import numpy as np

from satzilla.solvers.mpe.layout import Factors, starts_of
from satzilla.solvers.mpe.network import MAX_ENTRIES, MAX_VALUES, MAX_VARIABLES, Network, with_probabilities
from satzilla.solvers.mpe.words import Text

_KIND = re.compile(r"\s*(BAYES|MARKOV)\s", re.IGNORECASE)
_COMMENT = re.compile(r"(?m)#.*|^[ \t]*c(?:[ \t].*)?$")


def parse_uai(source: Text) -> Network:
    source.drop_comments(_COMMENT)
    if not (kind := _KIND.match(source.text)):
        found = "".join(source.text.lstrip()[:40].split()[:1])
        what = f"it starts with {found!r}" if found else "it is empty"
        source.fail_at_word(f"expected a UAI network (BAYES or MARKOV) or a BIF network, but {what}", 0)
    return _Reader(source, kind.end()).network()


def uai_text(network: Network) -> str:
    """Without the evidence."""
    tables, rows = network.factors, range(len(network.factors.starts) - 1)
    scopes = (tables.variables[tables.starts[row] : tables.starts[row + 1]] for row in rows)
    entries = (np.exp(tables.values[tables.offsets[row] : tables.offsets[row + 1]]) for row in rows)
    lines = [" ".join(map(str, [len(row), *row.tolist()])) for row in (tables.sizes, *scopes, *entries)]
    return "\n".join(["MARKOV", lines[0], str(len(rows)), *lines[1:], ""])


class _Reader:
    def __init__(self, source: Text, start: int) -> None:
        self._source, self._start, self._at = source, start, 0
        self._numbers = source.numbers(start)
        self._floats = self._numbers.data

    def network(self) -> Network:
        count = self._integer("the number of variables", 1, MAX_VARIABLES)
        sizes = [self._integer("a domain size", 1, MAX_VALUES) for _ in range(count)]
        if sum(sizes) > MAX_VALUES:
            self._fail(f"too large: the limit is {MAX_VALUES:,} values for all variables together")
        scopes = [self._scope(count) for _ in range(self._integer("the number of tables", 0, MAX_ENTRIES))]
        first, heads = self._at, self._table_heads(scopes, sizes)
        if self._at < len(self._numbers):
            self._fail(f"{len(self._numbers) - self._at} more numbers follow the last table", self._at)
        variables = np.array([variable for scope in scopes for variable in scope], np.int64)
        layout = Factors.laid_out(np.array(sizes), starts_of(np.array(list(map(len, scopes)), np.int64)), variables)
        entries = np.delete(self._numbers[first:], np.array(heads, np.int64) - first)
        return Network(with_probabilities(layout, entries))

    def _scope(self, count: int) -> list[int]:
        length = self._integer("the size of a scope", 0, count)
        scope = [self._integer("a variable of a scope", 0, count - 1) for _ in range(length)]
        if len(set(scope)) < length:
            self._fail("a scope names the same variable twice")
        return scope

    def _table_heads(self, scopes: list[list[int]], sizes: list[int]) -> list[int]:
        """Where each table's count stands."""
        heads, total = [], 0
        for table, scope in enumerate(scopes):
            heads.append(self._at)
            needed = math.prod([sizes[variable] for variable in scope])
            if (total := total + needed) > MAX_ENTRIES:
                self._fail(f"too large: the limit is {MAX_ENTRIES:,} entries for all tables together", self._at)
            if self._at < len(self._floats) and (found := self._floats[self._at]) != needed:
                hint = ", or the table before it has too few or too many" * bool(table)
                self._fail(f"table {table} declares {found:g} entries, but its scope needs {needed}{hint}", self._at)
            self._at += 1 + needed
            if self._at > len(self._floats):
                self._fail(f"the file is cut short: table {table} lacks some of its {needed} entries")
        return heads

    def _integer(self, what: str, least: int, most: int) -> int:
        if self._at == len(self._floats):
            self._fail(f"the file is cut short: expected {what}")
        number = self._floats[self._at]
        self._at += 1
        if not (least <= number <= most and number % 1 == 0):
            self._fail(f"expected {what}, from {least} to {most:,}, not {number:.15g}")
        return int(number)

    def _fail(self, cause: str, index: int | None = None) -> NoReturn:
        self._source.fail_at_word(cause, max(0, self._at - 1) if index is None else index, self._start)
