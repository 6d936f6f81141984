"""Clauses in the form that kernels work on, and the clauses in which each literal occurs.

Here a literal is a *code*: `2 * v` for the variable v and `2 * v + 1` for its negation. So `code >> 1` is the variable,
`code ^ 1` the opposite literal, and an array indexed by literal has `2 * variables + 2` entries.
"""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.formula import Formula
from satzilla.solvers.native import inlined, kernel


class Rows(NamedTuple):
    """A list of lists: row i is `items[span(rows, i)]`."""

    items: np.ndarray  # int32
    starts: np.ndarray  # int32, one more than there are rows

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    def select(self, chosen: np.ndarray) -> "Rows":
        """The rows for which the bool array `chosen` is true."""
        sizes = self.sizes
        return rows_of_sizes(self.items[np.repeat(chosen, sizes)], sizes[chosen])


@inlined
def span(rows: Rows, index: int) -> slice:
    """Where the row stands in `items`. (A kernel cannot return a view.)"""
    return slice(rows.starts[index], rows.starts[index + 1])


def rows_of_sizes(items: np.ndarray, sizes: np.ndarray) -> Rows:
    starts = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=starts[1:])
    return Rows(np.ascontiguousarray(items, np.int32), starts)


def concatenated(first: Rows, second: Rows) -> Rows:
    return Rows(np.append(first.items, second.items), np.append(first.starts[:-1], second.starts + first.starts[-1]))


def normalised(formula: Formula) -> Rows:
    """The clauses as codes, in their order, without repeated literals and tautologies. There may be none left."""
    clauses = Rows(np.empty(len(formula.literals), np.int32), np.zeros(formula.clause_count + 1, np.int32))
    last_clause = np.full(2 * formula.variables + 2, -1, np.int32)
    count = _normalise(formula.literals, formula.offsets, last_clause, clauses)
    return Rows(clauses.items[: clauses.starts[count]], clauses.starts[: count + 1])


def occurrences(clauses: Rows, variables: int) -> Rows:
    """For each literal, the indices of the clauses that hold it, in rising order."""
    return transposed(clauses, 2 * variables + 2)


def transposed(rows: Rows, item_count: int) -> Rows:
    """For each item below `item_count`, the indices of the rows that hold it, in rising order."""
    columns = Rows(np.empty(len(rows.items), np.int32), np.zeros(item_count + 1, np.int32))
    _transpose(rows, columns)
    return columns


@kernel
def _normalise(literals: np.ndarray, offsets: np.ndarray, last_clause: np.ndarray, clauses: Rows) -> int:
    count = 0
    for clause in range(len(offsets) - 1):
        end = np.int64(clauses.starts[count])
        is_tautology = False
        for literal in literals[offsets[clause] : offsets[clause + 1]]:
            code = 2 * abs(literal) + (literal < 0)
            is_tautology |= last_clause[code ^ 1] == clause
            if last_clause[code] != clause:
                last_clause[code] = clause
                clauses.items[end] = code
                end += 1
        if not is_tautology:
            count += 1
            clauses.starts[count] = end
    return count


@kernel
def _transpose(rows: Rows, columns: Rows) -> None:
    for item in rows.items:
        columns.starts[item] += 1
    for item in range(1, len(columns.starts)):
        columns.starts[item] += columns.starts[item - 1]
    for index in range(len(rows.starts) - 2, -1, -1):  # each column fills from its end, which leaves its start
        for item in rows.items[span(rows, index)]:
            columns.starts[item] -= 1
            columns.items[columns.starts[item]] = index
