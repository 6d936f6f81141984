"""A space declared with the ConfigSpace library, which SMAC3's users have. A choice reaches the target as text."""

from typing import Any

import ConfigSpace as cs

from satzilla.hydra.spaces.space import Space
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter

_SIGNS = {"NotEquals": "!=", "Equals": "==", "LessThan": "<", "GreaterThan": ">"}
_SIGNS |= {"LessThanEquals": "<=", "GreaterThanEquals": ">="}


def from_config_space(space: Any) -> Space:
    conditions = {name: _formula(tests[0]) for name, tests in space.parent_conditions_of.items() if tests}
    formulas = [_formula(clause) for clause in space.forbidden_clauses]
    return Space([_parameter(declared) for declared in space.values()], (), conditions, formulas)


def _parameter(declared: Any) -> Parameter:
    name, default = declared.name, declared.default_value
    if hasattr(declared, "lower"):
        kind = int if isinstance(declared, cs.hyperparameters.IntegerHyperparameter) else float
        return Parameter(name, kind(default), "", kind(declared.lower), kind(declared.upper), declared.log)
    values = getattr(declared, "choices", None) or getattr(declared, "sequence", None) or [default]
    return Parameter(name, str(default), choices=tuple(map(str, values)), ordered=hasattr(declared, "sequence"))


def _formula(clause: Any) -> str:
    kind = type(clause).__name__.removeprefix("Forbidden")
    if kind.endswith("Conjunction"):
        return "(" + (" & " if kind.startswith("And") else " | ").join(map(_formula, clause.components)) + ")"
    if kind.endswith("Relation"):
        return f"{clause.left.name} {_SIGNS[kind.removesuffix('Relation')]} {clause.right.name}"
    name = (clause.parent if kind.endswith("Condition") else clause.hyperparameter).name
    if (kind := kind.removesuffix("Condition").removesuffix("Clause")) == "In":
        return f"{name} %in% c({', '.join(repr(str(value)) for value in clause.values)})"
    if kind not in _SIGNS:
        raise InputError(f"the clause {clause} is of a kind that is not supported")
    return f"{name} {_SIGNS[kind]} {str(clause.value)!r}"
