"""Gaussian elimination modulo 2, on rows packed into 64-bit words."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.clauses import rows_of_sizes, span
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.reasoning.xors import Xors


class Echelon(NamedTuple):
    """Equations of which no two start in the same column. After the variables' columns comes one for the parity."""

    variables: np.ndarray  # int64, by column
    matrix: np.ndarray  # int64 words, a row for each equation
    pivots: np.ndarray  # int64, by column: the row that starts there, or -1
    column_of: np.ndarray  # int64, by variable
    ones: np.ndarray  # int64 words: room for a solution

    @property
    def contradictory(self) -> bool:
        return bool(self.pivots[-1] >= 0)

    def projection(self, first_column: int) -> Xors:
        """All that the equations say about the variables from this column on."""
        rows = self.pivots[first_column:-1]
        words = self.matrix[rows[rows >= 0]].astype("<i8")
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=len(self.pivots), bitorder="little").view(bool)
        members = self.variables[np.nonzero(bits[:, :-1])[1]]
        return Xors(rows_of_sizes(members, bits[:, :-1].sum(axis=1)), bits[:, -1].copy())


def empty_echelon(xors: Xors, variables: np.ndarray) -> Echelon:
    """Room to eliminate all of the equations' `variables`, in that order."""
    columns, words = len(variables) + 1, len(variables) // 64 + 1
    matrix, column_of = np.empty((len(xors.parities), words), np.int64), np.zeros(variables.max(initial=0) + 1, int)
    return Echelon(variables.copy(), matrix, np.full(columns, -1), column_of, np.empty(words, np.int64))


@kernel
def eliminate(xors: Xors, echelon: Echelon, budget: int) -> bool:
    """Fill `echelon` with the equations. False if that takes more than `budget` operations on words."""
    parity_column = len(echelon.variables)
    for column in range(parity_column):
        echelon.column_of[echelon.variables[column]] = column
        echelon.pivots[column] = -1
    for index in range(len(xors.parities)):
        row = echelon.matrix[index]
        _clear(row)
        for variable in xors.variables.items[span(xors.variables, index)]:
            _flip(row, echelon.column_of[variable])
        if xors.parities[index]:
            _flip(row, parity_column)
        column = _next_one(row, 0)
        while column <= parity_column and echelon.pivots[column] >= 0:
            target, source = row[column >> 6 :], echelon.matrix[echelon.pivots[column]][column >> 6 :]
            for word in range(len(target)):
                target[word] ^= source[word]
            budget -= len(target) + 16  # finding the next column costs about as much as 16 words
            column = _next_one(row, column)
        if column <= parity_column:
            echelon.pivots[column] = index
        if column == parity_column:
            break
        if budget < 0:
            return False
    return True


@kernel
def substitute(echelon: Echelon, model: np.ndarray) -> None:
    """Make `model` a solution, by changing only variables in whose columns a row starts."""
    ones = echelon.ones
    _clear(ones)
    _flip(ones, len(echelon.variables))
    for column in range(len(echelon.variables) - 1, -1, -1):
        variable = echelon.variables[column]
        if echelon.pivots[column] >= 0:
            row = echelon.matrix[echelon.pivots[column]]
            total = 0
            for word in range(len(row)):
                total ^= row[word] & ones[word]
            for shift in (32, 16, 8, 4, 2, 1):
                total ^= total >> shift
            model[variable] = total & 1
        if model[variable]:
            _flip(ones, column)


@inlined
def _clear(row: np.ndarray) -> None:
    for word in range(len(row)):
        row[word] = 0


@inlined
def _flip(row: np.ndarray, column: int) -> None:
    row[column >> 6] ^= 1 << (column & 63)


@inlined
def _next_one(row: np.ndarray, column: int) -> int:
    """The first set bit from `column` on, or the row's length in bits."""
    while column < 64 * len(row):
        rest = row[column >> 6] >> (column & 63)
        if rest & 1:
            break
        column = column + 1 if rest else (column | 63) + 1
    return column
