"""A Python function as the target."""

import contextlib
import functools
import hashlib
import inspect
import math
import random
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np

from satzilla.hydra.problem import Job, Objective, Result, Target, at_once
from satzilla.hydra.targets import libraries
from satzilla.hydra.targets.parcels import Parcel, Unpacked, pickled, submit_with
from satzilla.hydra.targets.reports import reported, supervised, with_grace
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError

ARGUMENTS = ("instance", "seed", "cutoff")
START_SECONDS = 0.05  # allowed beyond the limit, for starting the process
KEPT_SHARE = 0.25  # of a run's memory limit: what a worker may hold of other instances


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
        self._parcel = functools.cache(lambda name: Parcel(function if name is None else instances[name]))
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
        return hashlib.sha256(pickled(self.function) + pickled(self.instances) + source.encode()).hexdigest()

    def submit(self, job: Job, executor: Executor) -> Future[Any]:
        if not self.isolated:
            return at_once(_call_here, _bound(job, self.wanted, self.function, self.instances[job.instance]))
        parcels = [self._parcel(None), *([self._parcel(job.instance)] if "instance" in self.wanted else [])]
        call = functools.partial(_call_apart, job, self.wanted, self.memory_mb)
        return submit_with(executor, call, parcels, KEPT_SHARE * self.memory_mb)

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


def _bound(
    job: Job, wanted: list[str], function: Callable[..., Any], instance: object = None
) -> Callable[[], float | None]:
    given = {"instance": instance, "seed": job.seed, "cutoff": job.limit}

    def call() -> float | None:
        value = function(dict(job.settings), **{name: given[name] for name in wanted})
        return None if value is None else float(value)

    return call


def _call_here(call: Callable[[], float | None]) -> tuple[float | None, Result]:
    started = time.process_time()
    try:
        return call(), Result(Outcome.SUCCESS, time.process_time() - started)
    except Exception as error:
        return None, Result(Outcome.CRASH, time.process_time() - started, detail=f"{type(error).__name__}: {error}")


def _call_apart(job: Job, wanted: list[str], memory_mb: float, unpacked: Unpacked) -> tuple[float | None, Result]:
    """In the worker, which holds the function, its data and its libraries, so that no run is charged for them."""

    def work() -> tuple[float | None, list[str]]:
        random.seed(job.seed)
        np.random.seed(job.seed % 2**32)  # or every fork would draw the same numbers
        return libraries.noting_imports(_bound(job, wanted, *unpacked.values))

    allowance = with_grace(job.limit) if "cutoff" in wanted else job.limit + START_SECONDS
    spent = 0.0
    while True:
        returned, measured = supervised(work, job.limit, allowance, memory_mb + unpacked.others_mb)
        (value, modules), spent = returned or (None, []), spent + measured.spent
        # A measured time that includes imports would be unfair to this run alone.
        if not libraries.load(modules) or value is not None:
            return value, measured._replace(spent=spent)
