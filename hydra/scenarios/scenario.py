"""Everything that a scenario file can say, as one frozen object."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from satzilla.hydra.problem import Budget, Objective
from satzilla.hydra.scenarios.instance_lists import InstanceList
from satzilla.hydra.targets.wrapper import NO_STEP_LIMIT
from satzilla.solvers.base import Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath

BUILT_IN_PREFIX = "builtin:"
SOLVER_CUTOFF = 10.0
QUALITY_CUTOFF = 3600.0  # only so that a hang ends


@dataclass(frozen=True)
class TuningScenario:
    # A solver or "builtin:NAME"; the words of a wrapper's command; or a function.
    target: Solver | str | Sequence[str] | Callable[..., float | None]
    space: Any = None  # a PCS or irace file, `Parameter`s or a `ConfigurationSpace`; a solver has its own
    instances: InstanceList | StrPath | Sequence[Any] = ()  # a list file, a folder, or the instances themselves
    test_instances: InstanceList | StrPath | Sequence[Any] = ()
    features: StrPath | Sequence[Sequence[float]] | Mapping[Any, Sequence[float]] | None = None
    objective: Literal["runtime", "quality"] | None = None  # by default a function's is quality, any other's runtime
    cutoff: float | None = None  # CPU seconds for each run
    penalty: float = 10
    median: bool = False
    crash_cost: float = math.inf
    deterministic: bool = False
    memory: float | None = None  # megabytes for each run
    runs: float = math.inf
    cpu_seconds: float = math.inf
    wall_seconds: float = math.inf
    random_start: bool = False
    output: StrPath | None = None  # the folder for the result files
    solver_file: StrPath | None = None  # for a solver
    folder: StrPath = "."  # where a wrapper runs
    cutoff_length: int = NO_STEP_LIMIT  # for a wrapper
    aclib: bool = False  # for a wrapper
    isolated: bool = True  # for a function

    def __post_init__(self) -> None:
        for name in ("instances", "test_instances"):
            if not isinstance(given := getattr(self, name), InstanceList | str | os.PathLike):
                object.__setattr__(self, name, tuple(given))  # an array has no truth value, and a generator runs dry
        if self.objective not in ("runtime", "quality", None):
            raise InputError(f"the objective must be runtime or quality, not {self.objective!r}")
        if self.tunes_solver and not self.runtime:
            raise InputError("a SAT solver has no quality: its objective is runtime")
        if self.tunes_solver and not self.instances:
            raise InputError("a solver needs CNF files to train on (instance_file)")
        if not self.tunes_solver and self.space is None:
            raise InputError("the target needs a parameter space (paramfile)")
        if not self.tunes_solver and self.runtime and self.cutoff is None:
            raise InputError("a runtime objective needs a cutoff (cutoff_time)")

    @property
    def tunes_solver(self) -> bool:
        return isinstance(self.target, Solver | str)

    @property
    def runtime(self) -> bool:
        return self.objective == "runtime" or (self.objective is None and not callable(self.target))

    @property
    def budget(self) -> Budget:
        return Budget(self.runs, self.cpu_seconds, self.wall_seconds)

    @property
    def scoring(self) -> Objective:
        usual = SOLVER_CUTOFF if self.runtime else QUALITY_CUTOFF
        cutoff = usual if self.cutoff is None else self.cutoff
        return Objective(cutoff, self.runtime, self.penalty, self.crash_cost, self.median)
