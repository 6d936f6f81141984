"""A parameter table as a unit cube. A point is a row of coordinates, and every operation takes many rows at once."""

import functools
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from satzilla.hydra.spaces.expressions import Test, compile_test, mentioned
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import (
    COMPARISONS,
    Comparison,
    Parameter,
    Requirement,
    Settings,
    Value,
    parse_settings,
)

STEP = 0.2  # the standard deviation of a numeric mutation, as in SMAC
GRID = 9  # values that stand for a numeric range among `neighbours`
SAMPLING_ROUNDS = 100
_NONE: Mapping[str, str] = MappingProxyType({})


class Space:
    """A choice or an integer owns an equal slice of its axis, after any log transform.

    Beside the table's own conditions and the `forbidden` combinations, there may be `conditions` (by child) and
    forbidden `formulas` in the language of `expressions.py`. `switches` and `digits` are irace's.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter],
        forbidden: Sequence[Settings] = (),
        conditions: Mapping[str, str] = _NONE,
        formulas: Sequence[str] = (),
        switches: Mapping[str, str] = _NONE,
        digits: int | None = None,
    ) -> None:
        self.parameters = table = tuple(parameters)
        self.switches, self._digits = switches, digits
        self.identity = repr((table, list(forbidden), dict(conditions), list(formulas), dict(switches), digits))
        self._columns = {p.name: column for column, p in enumerate(table)}
        self._low = np.array([0 if p.choices else p.low for p in table], float)
        self._high = np.array([len(p.choices) - 1 if p.choices else p.high for p in table], float)
        self._log = np.array([p.log for p in table], bool)
        self._whole = np.array([not isinstance(p.default, float) for p in table], bool)
        self._start = self._scaled(self._low - self._whole / 2)
        self._width = self._scaled(self._high + self._whole / 2) - self._start
        self._rounded = ~self._whole & self._on_digits(self._low) & self._on_digits(self._high)
        self.sizes = np.where(self._whole | (self._width == 0), self._high - self._low + 1, np.inf)  # values of each
        self.categorical = np.array([bool(p.choices) and not p.ordered for p in table], bool)
        self._conditions = {
            column: compile_test(conditions[p.name], table) if p.name in conditions else self._test(p.active_if)
            for column, p in enumerate(table)
            if p.active_if or p.name in conditions
        }
        self.parents = [[self._columns[name] for name in _parents(p, conditions, table)] for p in table]  # as columns
        self._rules = [self._test([[Requirement(n, (v,)) for n, v in pairs.items()]]) for pairs in forbidden]
        self._rules += [compile_test(formula, table) for formula in formulas]
        self.default = self._point({})

    def __len__(self) -> int:
        return len(self.parameters)

    def point(self, settings: Mapping[str, object]) -> np.ndarray:
        """The point of these settings, with defaults for the rest. Illegal settings are an `InputError`."""
        point = self._point(parse_settings(self.parameters, settings))
        if not self.legal(point[None])[0]:
            raise InputError(f"the configuration {dict(settings) or 'of the defaults'} is forbidden")
        return point

    def settings(self, point: np.ndarray) -> dict[str, Value]:
        """The active parameters' values."""
        numbers, usual = self._active_numbers(point[None])[0].tolist(), (point == self.default).tolist()
        return {
            p.name: p.default if is_default else _value(p, number)
            for p, number, is_default in zip(self.parameters, numbers, usual, strict=True)
            if number == number
        }

    def active(self, points: np.ndarray) -> np.ndarray:
        return ~np.isnan(self._active_numbers(points))

    def legal(self, points: np.ndarray) -> np.ndarray:
        legal = np.ones(len(points), bool)
        if self._rules:
            numbers = self._active_numbers(points)
            for rule in self._rules:
                legal &= ~rule(numbers)
        return legal

    def canonical(self, points: np.ndarray) -> np.ndarray:
        """One point for each configuration: slices stand at their value, and inactive parameters at their default."""
        numbers = self._active_numbers(points)
        return np.where(np.isnan(numbers), self.default, np.where(self._whole, self._coordinates(numbers), points))

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform legal points. Where nearly all are forbidden, the rest come from walks that start at the default."""
        points = rng.random((count, len(self)))
        for _ in range(SAMPLING_ROUNDS):
            if not len(illegal := np.flatnonzero(~self.legal(points))):
                return points
            points[illegal] = rng.random((len(illegal), len(self)))
        points[illegal] = self.default
        for _ in range(SAMPLING_ROUNDS):
            points[illegal] = self.mutated(points[illegal], rng)
        return points

    def mutated(self, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each point with one active parameter changed, or as it is if that change is forbidden."""
        rows, free = np.arange(len(points)), self.active(points) & (self.sizes > 1)
        columns = np.argmax(rng.random(points.shape) * free, axis=1)
        old, sizes = points[rows, columns], self.sizes[columns]
        stepped = folded(old + STEP * rng.standard_normal(len(points)))
        listed = self.categorical[columns] | ((sizes <= 1 / STEP) & ~self._log[columns])
        sizes = np.where(listed, sizes, 1)
        other = (old + np.floor(1 + rng.random(len(points)) * (sizes - 1)) / sizes) % 1
        changed = points.copy()
        changed[rows, columns] = np.where(listed, other, stepped)
        return np.where(self.legal(changed)[:, None], changed, points)

    def neighbours(self, point: np.ndarray) -> list[tuple[int, float]]:
        """Each change of one active parameter to another value of its grid, as (column, coordinate), legal or not."""
        numbers = self._active_numbers(point[None])[0].tolist()
        return [
            (column, coordinate)
            for column, number in enumerate(numbers)
            if number == number
            for value, coordinate in self._grids[column].items()
            if value != number
        ]

    @functools.cached_property
    def _grids(self) -> list[dict[float, float]]:
        """For each parameter, coordinates by value: every choice, or evenly spaced numbers and the default."""
        even = np.vstack([np.linspace(np.zeros(len(self)), 1, GRID), self.default])
        numbers = self._numbers(even)
        return [
            {i: (i + 0.5) / len(p.choices) for i in range(len(p.choices))}
            or dict(zip(numbers[:, column].tolist(), even[:, column].tolist(), strict=True))
            for column, p in enumerate(self.parameters)
        ]

    def _point(self, settings: Settings) -> np.ndarray:
        numbers = [_number(p, settings.get(p.name, p.default)) for p in self.parameters]
        return self._coordinates(np.array(numbers, float))

    def _scaled(self, numbers: np.ndarray) -> np.ndarray:
        return np.log(numbers, out=numbers.copy(), where=self._log)

    def _on_digits(self, numbers: np.ndarray) -> np.ndarray:
        return np.zeros(len(numbers), bool) if self._digits is None else numbers.round(self._digits) == numbers

    def _coordinates(self, numbers: np.ndarray) -> np.ndarray:
        return (self._scaled(numbers) - self._start) / np.where(self._width > 0, self._width, 1)

    def _numbers(self, points: np.ndarray) -> np.ndarray:
        """The values, with a choice as its position."""
        numbers = self._start + points * self._width
        np.exp(numbers, out=numbers, where=self._log)
        np.rint(numbers, out=numbers, where=self._whole)
        if self._digits is not None:
            numbers = np.where(self._rounded, numbers.round(self._digits), numbers)
        return numbers.clip(self._low, self._high)

    def _active_numbers(self, points: np.ndarray) -> np.ndarray:
        numbers = self._numbers(points)
        for column, holds in self._conditions.items():
            numbers[~holds(numbers), column] = np.nan
        return numbers

    def _test(self, alternatives: Sequence[Sequence[Requirement]]) -> Test:
        tests = [[self._requirement(need) for need in needs] for needs in alternatives]
        return lambda numbers: functools.reduce(
            np.logical_or, (functools.reduce(np.logical_and, (test(numbers) for test in needs)) for needs in tests)
        )

    def _requirement(self, need: Requirement) -> Test:
        column, values = self._columns[need.parent], need.values
        if isinstance(values, Comparison):
            compare, bound = COMPARISONS[values.sign], values.bound
            return lambda numbers: compare(numbers[:, column], bound) & ~np.isnan(numbers[:, column])
        wanted = np.array([_number(self.parameters[column], value) for value in values], float)
        slack = 0 if self._whole[column] else 1e-9 * np.abs(wanted)  # a real comes back from the cube slightly off
        return lambda numbers: (np.abs(numbers[:, column, None] - wanted) <= slack).any(axis=1)


def folded(coordinates: np.ndarray) -> np.ndarray:
    """Reflected into [0, 1]."""
    return 1 - np.abs(1 - coordinates % 2)


def _parents(child: Parameter, conditions: Mapping[str, str], table: Sequence[Parameter]) -> list[str]:
    if child.name in conditions:
        return mentioned(conditions[child.name], table)
    return [need.parent for needs in child.active_if for need in needs]


def _number(parameter: Parameter, value: Value) -> float:
    return parameter.choices.index(str(value)) if parameter.choices else float(value)


def _value(parameter: Parameter, number: float) -> Value:
    if parameter.choices:
        return parameter.choices[int(number)]
    if isinstance(parameter.default, int):
        return int(number)
    # Ten digits drop the error of the way through the cube, so that a given 0.3 comes back as 0.3.
    return float(min(max(float(f"{number:.10g}"), parameter.low), parameter.high))
