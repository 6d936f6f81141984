"""A Python function as the target."""

import contextlib
import functools
import hashlib
import inspect
import math
import pickle
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from typing import Any

import cloudpickle

from satzilla.hydra.problem import Job, Objective, Result, Target, at_once
from satzilla.hydra.targets.reports import reported, supervised, with_grace
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError

ARGUMENTS = ("instance", "seed", "cutoff")
START_SECONDS = 0.05  # allowed beyond the limit, for starting the process


class Function(Target):
    """It gets the settings as a dict, and those of `instance`, `seed` and `cutoff` that it has arguments for.

    It returns the quality or the runtime. If a runtime is wanted and it returns None, its CPU time is measured.
    Unless `isolated` is off, each call has a process of its own, so a hang or a crash costs only that run.
    """

    def __init__(
        self,
        function: Callable[..., float | None],
        objective: Objective,
        instances: Mapping[str, object],
        memory_mb: float = math.inf,
        isolated: bool = True,
    ) -> None:
        self.function, self.objective, self.instances = function, objective, instances
        self.memory_mb, self.isolated = memory_mb, isolated
        signature = inspect.signature(function)
        self.wanted = [name for name in ARGUMENTS if name in signature.parameters]
        try:
            signature.bind({}, **dict.fromkeys(self.wanted))
        except TypeError as error:
            raise InputError(f"the target must take the settings, and then any of {ARGUMENTS}: {error}") from None

    def identity(self) -> str:
        source = ""
        with contextlib.suppress(OSError, TypeError):
            source = inspect.getsource(self.function)  # a pickle names an importable function without its code
        return hashlib.sha256(self._pickled + _pickled(self.instances) + source.encode()).hexdigest()

    def submit(self, job: Job, executor: Executor) -> Future[Any]:
        given = {"instance": self.instances[job.instance], "seed": job.seed, "cutoff": job.limit}
        arguments = {name: given[name] for name in self.wanted}
        if not self.isolated:
            return at_once(_call_here, self.function, dict(job.settings), arguments)
        allowance = with_grace(job.limit) if "cutoff" in self.wanted else job.limit + START_SECONDS
        return executor.submit(_call_apart, self._pickled, job, _pickled(arguments), allowance, self.memory_mb)

    def result(self, job: Job, returned: tuple[float | None, Result]) -> Result:
        value, measured = returned
        if measured.outcome != Outcome.SUCCESS:
            return measured
        if not self.objective.runtime:
            measured = measured._replace(quality=math.nan if value is None else value)
        elif value is not None:
            measured = measured._replace(seconds=value)
        result = reported(measured, job, self.objective)
        # The driver's own clock has already counted a call in its process.
        return result if self.isolated or (self.objective.runtime and value is not None) else result._replace(spent=0.0)

    @functools.cached_property
    def _pickled(self) -> bytes:
        return _pickled(self.function)


def _pickled(value: object) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"the target cannot be sent to a worker ({error}); pass isolated=False and no work") from None


def _call(function: Callable[..., Any], settings: dict, arguments: dict) -> float | None:
    value = function(settings, **arguments)
    return None if value is None else float(value)


def _call_here(function: Callable[..., Any], settings: dict, arguments: dict) -> tuple[float | None, Result]:
    started = time.process_time()
    try:
        return _call(function, settings, arguments), Result(Outcome.SUCCESS, time.process_time() - started)
    except Exception as error:
        return None, Result(Outcome.CRASH, time.process_time() - started, detail=f"{type(error).__name__}: {error}")


def _call_apart(function: bytes, job: Job, arguments: bytes, allowance: float, memory_mb: float) -> tuple[Any, Result]:
    """The function's modules load once, in the worker, so that no run is charged for them."""
    call = functools.partial(_call, _loaded(function), dict(job.settings), pickle.loads(arguments))
    return supervised(call, job.limit, allowance, memory_mb)


_loaded = functools.lru_cache(maxsize=1)(pickle.loads)
