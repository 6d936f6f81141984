"""The scanner for DIMACS clause lines."""

import numpy as np

from satzilla.solvers.formula import MAX_VARIABLE
from satzilla.solvers.native import kernel

POSITION, LITERALS, CLAUSES = range(3)  # the fields of `cursor`
NEWLINE, RETURN, SPACE, TAB, MINUS, PLUS, ZERO, COMMENT = b"\n\r \t-+0c"
COMMENT_UPPER = ord("C")


@kernel
def scan_clauses(text: np.ndarray, literals: np.ndarray, ends: np.ndarray, cursor: np.ndarray) -> None:
    """Read literals and clause ends, skipping comments, up to the end or to the first word that is neither.

    `text` ends with a line end, so no inner loop needs to look for its end.
    """
    at, count, clauses = cursor[POSITION], cursor[LITERALS], cursor[CLAUSES]
    while at < len(text):
        byte = text[at]
        if byte == SPACE or TAB <= byte <= RETURN:
            at += 1
            continue
        if byte == COMMENT or byte == COMMENT_UPPER:  # noqa: SIM109
            while text[at] != NEWLINE and text[at] != RETURN:
                at += 1
            continue
        negative = byte == MINUS
        first = at + (negative | (byte == PLUS))
        end, value = first, 0
        digit = text[end] - ZERO
        while 0 <= digit <= 9 and value <= MAX_VARIABLE:
            value = 10 * value + digit
            end += 1
            digit = text[end] - ZERO
        byte = text[end]
        if end == first or value > MAX_VARIABLE or not (byte == SPACE or TAB <= byte <= RETURN):
            break
        if value == 0 and first > at:
            break
        # Both are written and one is kept, which spares a branch that cannot be predicted.
        literals[count] = -value if negative else value
        ends[clauses] = count
        count += value != 0
        clauses += value == 0
        at = end + 1
    cursor[POSITION], cursor[LITERALS], cursor[CLAUSES] = at, count, clauses
