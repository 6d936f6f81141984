"""Conditions and forbidden clauses as formulas, in the part of R and of Java that parameter files use.

The text is translated to Python's syntax only to be parsed. Nothing in it is ever run as code.
"""

import ast
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter, unknown_name

# Both take a row of numbers for each configuration: a choice as its position, and NaN where inactive.
Test = Callable[[np.ndarray], np.ndarray]
Term = Callable[[np.ndarray], Any]

MAX_LENGTH = 10_000
MAX_DEPTH = 100
_TOKEN = r"""\s*(?:("[^"]*"|'[^']*')|({words})(?![\w.])|(\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+)L?|([\w.]+)|({signs}))"""
_SIGNS = {"&&": "and", "||": "or", "%in%": "in", "%%": "%", "^": "**", "&": "and", "|": "or"} | {
    sign: sign for sign in ("==", "!=", "<=", ">=", *"<>+-*/(),")
}
_SIGNS |= {"!": "not", ":": "@"}
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    # Truth is 0, 1, or one half for R's NA: a test on an inactive parameter, which `!` leaves undecided.
    ast.And: lambda *truths: functools.reduce(np.minimum, truths),
    ast.Or: lambda *truths: functools.reduce(np.maximum, truths),
    ast.Not: lambda truth: 1 - truth,
}
_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log10", "floor", "trunc")},
    **{"min": np.minimum, "max": np.maximum, "ceiling": np.ceil, "ceil": np.ceil, "round": np.rint},
    **{"as.numeric": np.positive, "as.integer": np.trunc, "is.na": np.isnan},
}


def compile_test(text: str, table: Sequence[Parameter]) -> Test:
    term = compile_term(text, table)
    return lambda numbers: term(numbers) == 1


def compile_term(text: str, table: Sequence[Parameter]) -> Term:
    term = _Compiler(text, table).compiled()

    def evaluate(numbers: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.broadcast_to(term(numbers), len(numbers))

    return evaluate


def mentioned(text: str, table: Sequence[Parameter]) -> list[str]:
    """The parameters that a formula reads."""
    compiler = _Compiler(text, table)
    compiler.compiled()
    return [table[column].name for column in sorted(compiler.columns)]


class _Compiler:
    def __init__(self, text: str, table: Sequence[Parameter]) -> None:
        self.text, self.table = text.strip(), table
        self.columns: set[int] = set()
        self._symbols: dict[str, float] = {}

    def compiled(self) -> Term:
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"the expression is too long: the limit is {MAX_LENGTH} characters")
        try:
            return self._term(ast.parse(self._translated(), mode="eval").body, 0)
        except (SyntaxError, RecursionError, MemoryError):
            raise InputError(f"cannot read the expression {self.text[:80]!r}") from None

    def _translated(self) -> str:
        """Names may hold signs, and Java leaves choices unquoted, so the known words are matched first."""
        names = {p.name: f"_{column}" for column, p in enumerate(self.table) if p.name in self.text}
        choices = {c: repr(c) for p in self.table if p.name in names for c in p.choices if c[:1].isalpha()}
        known = choices | names
        words = "|".join(re.escape(word) + r"(?!\s*\()" for word in sorted(known, key=len, reverse=True)) or "(?!)"
        token = re.compile(_TOKEN.format(words=words, signs="|".join(map(re.escape, _SIGNS))))
        parts, position = [], 0
        while position < len(self.text):
            if not (found := token.match(self.text, position)):
                raise SyntaxError
            (quoted, word, number, other, sign), position = found.groups(), found.end()
            if other and other not in (*_FUNCTIONS, "c", "TRUE", "FALSE"):
                raise InputError(unknown_name("name", other, (p.name for p in self.table)))
            if quoted or number:
                parts.append(repr(quoted[1:-1].strip() if quoted else number))
            else:
                parts.append(known[word] if word else _SIGNS[sign] if sign else other.replace(".", "_"))
        return " ".join(parts)

    def _term(self, node: ast.expr, depth: int) -> Term:
        def applied(function: Any, *operands: ast.expr) -> Term:
            terms = [self._term(operand, depth + 1) for operand in operands]
            return lambda numbers: function(*(np.asarray(term(numbers), float) for term in terms))

        if depth > MAX_DEPTH:
            raise RecursionError
        match node:
            case ast.Constant(str(text)) | ast.Name("TRUE" | "FALSE" as text):
                code = self._code(text)
                return lambda numbers: code
            case ast.Name(name) if name[0] == "_":
                return self._parameter(int(name[1:]))
            case ast.Compare(left, [ast.In()], [ast.BinOp(low, ast.MatMult(), high)]):
                return applied(lambda x, a, b: (x >= a) & (x <= b) & (x % 1 == 0), left, low, high)
            case ast.Compare(left, [ast.In()], [right]):
                listed = isinstance(right, ast.Call) and ast.unparse(right.func) == "c"
                return applied(_among, left, *(right.args if isinstance(right, ast.Call) and listed else [right]))
            case ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
                if ranked := self._ranked(left, _OPERATORS[type(sign)], right):
                    return ranked
                return applied(functools.partial(_compared, _OPERATORS[type(sign)]), left, right)
            case ast.BoolOp(connective, operands):
                return applied(_OPERATORS[type(connective)], *operands)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return applied(_OPERATORS[type(operator)], left, right)
            case ast.UnaryOp(unary, operand) if type(unary) in _OPERATORS:
                return applied(_OPERATORS[type(unary)], operand)
            case ast.Call(ast.Name(name), arguments, []) if function := _FUNCTIONS.get(name.replace("_", ".")):
                if len(arguments) == function.nin:
                    return applied(function, *arguments)
        raise SyntaxError

    def _parameter(self, column: int) -> Term:
        self.columns.add(column)
        if not (choices := self.table[column].choices):
            return lambda numbers: numbers[:, column]
        codes = np.array([*map(self._code, choices), np.nan])
        return lambda numbers: codes[np.nan_to_num(numbers[:, column], nan=-1).astype(int)]

    def _ranked(self, left: ast.expr, compare: Any, right: ast.expr) -> Term | None:
        """An ordinal is compared with one of its values by position."""
        if isinstance(left, ast.Name) and left.id[0] == "_" and isinstance(right, ast.Constant):
            parameter = self.table[column := int(left.id[1:])]
            if parameter.ordered and right.value in parameter.choices:
                self.columns.add(column)
                position = parameter.choices.index(str(right.value))
                return lambda numbers: _compared(compare, numbers[:, column], position)
        return None

    def _code(self, text: str) -> float:
        """Text that spells a number is that number. Any other gets a number of its own, beyond all real values."""
        try:
            return float({"TRUE": "1", "FALSE": "0"}.get(text, text))
        except ValueError:
            return self._symbols.setdefault(text, 1e300 * (1 + len(self._symbols)))


def _compared(compare: Any, left: Any, right: Any) -> np.ndarray:
    return np.where(np.isnan(left) | np.isnan(right), 0.5, compare(left, right))


def _among(value: np.ndarray, *listed: np.ndarray) -> np.ndarray:
    return functools.reduce(np.logical_or, (value == item for item in listed), np.zeros(np.shape(value), bool))
