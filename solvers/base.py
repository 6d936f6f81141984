"""The one interface behind which every solver stands."""

import enum
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, SupportsIndex, TypeVar

import numpy as np

from satzilla.solvers.errors import InputError
from satzilla.solvers.formula import Formula
from satzilla.solvers.parameters import Parameter, Settings, Value, active_settings, parse_settings

SAT, MPE = "SAT", "MPE"  # the domains, which `catalog.DOMAINS` describes


class Subject(Protocol):
    """What solvers work on: a formula, or a network. Either asks whether there is a model, which can be checked."""

    domain: ClassVar[str]

    @property
    def digest(self) -> str: ...

    @property
    def known_satisfiable(self) -> bool: ...

    def is_satisfied_by(self, model: np.ndarray) -> bool: ...


S = TypeVar("S", bound=Subject)


def targeted_digest(digest: str, target: float | None) -> str:
    """Runs towards different targets are runs on different instances."""
    return digest if target is None else f"{digest}@{target!r}"


class Outcome(enum.StrEnum):
    SAT = "SAT"
    UNSAT = "UNSAT"
    SUCCESS = "SUCCESS"  # solved, in a domain without SAT and UNSAT
    UNKNOWN = "UNKNOWN"  # gave up by itself
    TIMEOUT = "TIMEOUT"
    MEMOUT = "MEMOUT"
    CRASH = "CRASH"
    WRONG = "WRONG"

    @property
    def solved(self) -> bool:
        return self in (Outcome.SAT, Outcome.UNSAT, Outcome.SUCCESS)


class Answer(NamedTuple):
    """What a solver claims. The runner checks the model."""

    outcome: Outcome
    model: np.ndarray | None = None
    detail: str = ""


class Task(NamedTuple, Generic[S]):
    """What a solver is asked. A CNF formula has at least one clause and no empty one."""

    formula: S
    settings: Settings  # a value for every parameter, active or not
    seed: int = 0
    proof: str | None = None  # where to write DRAT, for engines that can


def _nothing() -> None:
    pass


@dataclass(frozen=True, eq=False)
class Engine:
    """A solving program. `search` runs in a process of its own, which is killed from outside: it needs no clock."""

    name: str
    description: str
    search: Callable[[Task], Answer]
    identity: Callable[[], str]  # changes when the program does, so that old runs are not reused
    complete: bool  # answers every formula, given time
    parameters: tuple[Parameter, ...] = ()
    prepare: Callable[[], object] = _nothing  # compiles and loads whatever `search` needs, on a tiny formula
    proves: bool = False
    external: bool = False  # starts an outside program
    forbidden: tuple[Settings, ...] = ()  # combinations of values that are not allowed
    domain: str = SAT

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A built-in engine goes to another process by its name."""
        from satzilla.solvers.catalog import ENGINES, built_in_engine

        if self.name in ENGINES and built_in_engine(self.name) is self:
            return built_in_engine, (self.name,)
        return super().__reduce_ex__(protocol)


@dataclass(frozen=True)
class Solver:
    """An engine with settings, under a name: one column of the table of runs."""

    name: str
    engine: Engine
    settings: Settings = field(default_factory=dict)  # those that were set, the rest being the engine's defaults

    def configured(self, settings: Mapping[str, object], name: str | None = None) -> "Solver":
        """A copy with these settings changed. An unknown name or a value out of range is an `InputError`."""
        try:
            changed = parse_settings(self.engine.parameters, settings)
        except InputError as error:
            raise InputError(f"solver {self.name}: {error}") from None
        solver = replace(self, name=name or self.name, settings={**self.settings, **changed})
        for combination in self.engine.forbidden:
            if combination.items() <= solver.active_settings().items():
                pairs = ", ".join(f"{key}={value}" for key, value in combination.items())
                raise InputError(f"solver {self.name}: the combination {pairs} is forbidden")
        return solver

    def active_settings(self) -> dict[str, Value]:
        return active_settings(self.engine.parameters, self.settings)

    def key(self) -> str:
        """Equal for two solvers exactly if one's runs can stand for the other's."""
        return self._key

    @cached_property
    def _key(self) -> str:
        return json.dumps([self.engine.identity(), self.active_settings()], sort_keys=True)

    def search(self, formula: Subject, seed: int = 0, proof: str | None = None) -> Answer:
        """Solve in this process, with no limit and no check. Use the runner for anything but a tiny formula."""
        if isinstance(formula, Formula) and not formula.clause_count:
            return Answer(Outcome.SAT, formula.model_from_literals([]))
        if isinstance(formula, Formula) and formula.has_empty_clause:
            if proof:
                with open(proof, "w") as file:  # noqa: PTH123
                    file.write("0\n")
            return Answer(Outcome.UNSAT)
        defaults = {parameter.name: parameter.default for parameter in self.engine.parameters}
        return self.engine.search(Task(formula, defaults | self.active_settings(), seed, proof))
