"""The domains and the solvers, by name. A module is imported only when its solver is asked for."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from satzilla.solvers.base import MPE, SAT, Engine, Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.parameters import unknown_name

_SAT_ENGINES = {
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
_MPE_ENGINES = {
    "hybrid": "mpe.engines:HYBRID",
    "bbmb": "mpe.engines:BBMB",
    "gls+": "mpe.engines:GLS_PLUS",
    "gls": "mpe.engines:GLS",
    "ils": "mpe.engines:ILS",
    "g+sts": "mpe.engines:G_STS",
}
ENGINES = _SAT_ENGINES | _MPE_ENGINES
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
BUILT_IN = (*_SAT_ENGINES, *PRESETS)  # for formulas; a solver file cannot take these names
DEFAULT_SOLVERS = (*(name for name in _SAT_ENGINES if name != "satenstein"), "probsat", "gnovelty+", "ddfw")


class Domain(NamedTuple):
    """A kind of problem. Its instances are `Subject`s, and `features/groups.py` lists its features.

    Functions are named as "module:function", so that none is imported before it is needed.
    """

    instances: str  # what messages call them
    suffixes: tuple[str, ...]
    solvers: tuple[str, ...]  # the built-in ones
    default_solvers: tuple[str, ...]  # what `train` runs unless it is told otherwise
    last_resort: tuple[str, ...]  # for when no solver of a portfolio can finish the job
    reader: str  # (path, ignore_header) -> subject
    satisfiable: str  # () -> subjects that have a model, for vetting
    target_finder: str | None = None  # (subject, limits) -> `Target`, if the domain optimises

    def function(self, field: str) -> Any:
        return _member(getattr(self, field))


DOMAINS = {
    SAT: Domain(
        "CNF files",
        (".cnf", ".dimacs"),
        BUILT_IN,
        DEFAULT_SOLVERS,
        ("kissat", "cadical"),
        "dimacs:read_dimacs",
        "vetting:satisfiable_formulas",
    ),
    MPE: Domain(
        "networks",
        (".uai", ".bif"),
        tuple(_MPE_ENGINES),
        ("hybrid", "bbmb", "gls+", "ils"),
        ("hybrid",),
        "mpe.reading:read_instance",
        "mpe.examples:possible_networks",
        "mpe.incumbents:find_target",
    ),
}
_DOMAIN_OF = {solver: name for name, domain in DOMAINS.items() for solver in domain.solvers}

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


def check_domain(what: str, domain: str | None, wanted: str | None) -> None:
    if domain and wanted and domain != wanted:
        raise InputError(f"{what} is for {DOMAINS[domain].instances}, not for {DOMAINS[wanted].instances}")


def load_catalog(solver_file: StrPath | None = None, domain: str | None = None) -> "Catalog":
    declared = {} if solver_file is None else _member("external.solver_file:read_solver_file")(solver_file).declared
    return Catalog(declared, domain)


class Catalog:
    """The built-in solvers, and those that the user declared. With a `domain`, asking for another's is an error."""

    def __init__(self, declared: Mapping[str, Solver] | None = None, domain: str | None = None) -> None:
        self.declared, self.domain = dict(declared or {}), domain

    def __iter__(self) -> Iterator[str]:
        domains = _DOMAIN_OF | {name: solver.engine.domain for name, solver in self.declared.items()}
        return (name for name, domain in domains.items() if self.domain in (None, domain))

    def __getitem__(self, name: str) -> Solver:
        if name in self.declared:
            check_domain(name, self.declared[name].engine.domain, self.domain)
            return self.declared[name]
        if name.lower() not in _DOMAIN_OF:
            raise InputError(unknown_name("solver", name, self))
        check_domain(name, _DOMAIN_OF[name.lower()], self.domain)
        return built_in(name.lower())

    def defaults(self) -> tuple[str, ...]:
        return (*DOMAINS[self.domain or SAT].default_solvers, *(name for name in self if name in self.declared))

    def check(self, name: str, defined: Definition) -> None:
        """That `restore` will find the engine, without importing it."""
        engine = defined.get("engine")
        check_domain("the portfolio", SAT if defined.get("external") else _DOMAIN_OF.get(str(engine)), self.domain)
        if defined.get("external"):
            if engine not in self.declared or not self.declared[engine].engine.external:
                raise InputError(f"the portfolio uses the external solver {engine!r}: pass its --solver-file")
        elif engine not in ENGINES:
            raise InputError(f"the portfolio's solver {name!r} needs the engine {engine!r}, which this version lacks")

    def restore(self, name: str, defined: Definition) -> Solver:
        self.check(name, defined)
        base = self.declared[defined["engine"]] if defined.get("external") else built_in(defined["engine"])
        return Solver(name, base.engine).configured(defined.get("settings", {}))
