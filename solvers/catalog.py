"""The solvers by name. A module is imported only when its solver is asked for."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from satzilla.solvers.base import Engine, Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.parameters import unknown_name

ENGINES = {
    "kissat": "cdcl.kissat:ENGINE",
    "cadical": "cdcl.cadical:ENGINE",
    "lingeling": "cdcl.bindings:LINGELING",
    "glucose": "cdcl.bindings:GLUCOSE",
    "maplechrono": "cdcl.bindings:MAPLECHRONO",
    "minisat": "cdcl.bindings:MINISAT",
    "cryptominisat": "cdcl.bindings:CRYPTOMINISAT",
    "lookahead": "lookahead:ENGINE",
    "gauss": "reasoning.gauss:ENGINE",
    "counting": "reasoning.counting:ENGINE",
    "satenstein": "satenstein:ENGINE",
}
PRESETS = (
    "walksat",
    "novelty",
    "g2wsat",
    "vw2",
    "saps",
    "paws",
    "gnovelty+",
    "sparrow",
    "probsat",
    "captainjack",
    "ddfw",
)
BUILT_IN = (*ENGINES, *PRESETS)
# What `train` runs unless it is told otherwise.
DEFAULT_SOLVERS = (*(name for name in ENGINES if name != "satenstein"), "probsat", "gnovelty+", "ddfw")

Definition = Mapping[str, Any]  # a solver as JSON: {"engine": name, "settings": {...}}, and "external": true if it is


def _member(place: str) -> Any:
    module, _, name = place.partition(":")
    return getattr(importlib.import_module(f"satzilla.solvers.{module}"), name)


def built_in_engine(name: str) -> Engine:
    return _member(ENGINES[name])


def built_in(name: str) -> Solver:
    if name in PRESETS:
        return Solver(name, built_in_engine("satenstein"), _member("satenstein:PRESETS")[name])
    return Solver(name, built_in_engine(name))


def definition(solver: Solver) -> Definition:
    """What a portfolio file keeps of a solver. It holds no command, so that loading one starts no program."""
    external = {"external": True} if solver.engine.external else {}
    return {"engine": solver.engine.name, "settings": dict(solver.settings), **external}


def is_definition(value: object) -> bool:
    """Whether what a file holds has the shape of a `Definition`."""
    kinds = {"engine": str, "settings": dict}
    return isinstance(value, dict) and all(isinstance(value.get(key, kind()), kind) for key, kind in kinds.items())


def load_catalog(solver_file: StrPath | None = None) -> "Catalog":
    if solver_file is None:
        return Catalog()
    return _member("external.solver_file:read_solver_file")(solver_file)


class Catalog:
    """The built-in solvers, and those that the user declared."""

    def __init__(self, declared: Mapping[str, Solver] | None = None) -> None:
        self.declared = dict(declared or {})

    def __iter__(self) -> Iterator[str]:
        return iter((*BUILT_IN, *self.declared))

    def __getitem__(self, name: str) -> Solver:
        if name in self.declared:
            return self.declared[name]
        if name.lower() not in BUILT_IN:
            raise InputError(unknown_name("solver", name, self))
        return built_in(name.lower())

    def defaults(self) -> tuple[str, ...]:
        return (*DEFAULT_SOLVERS, *self.declared)

    def check(self, name: str, defined: Definition) -> None:
        """That `restore` will find the engine, without importing it."""
        engine = defined.get("engine")
        if defined.get("external"):
            if engine not in self.declared or not self.declared[engine].engine.external:
                raise InputError(f"the portfolio uses the external solver {engine!r}: pass its --solver-file")
        elif engine not in ENGINES:
            raise InputError(f"the portfolio's solver {name!r} needs the engine {engine!r}, which this version lacks")

    def restore(self, name: str, defined: Definition) -> Solver:
        self.check(name, defined)
        return Solver(name, self[defined["engine"]].engine).configured(defined.get("settings", {}))
