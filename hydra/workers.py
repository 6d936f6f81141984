"""Where the driver's jobs run, and whose clocks it reads."""

import queue
import time
from collections.abc import Hashable
from concurrent.futures import Executor, Future
from typing import Any, Protocol

from satzilla.hydra.problem import Job, Result, Target


class Workers(Protocol):
    jobs: int

    def start(self, key: Hashable, target: Target, job: Job) -> None: ...

    def finished(self) -> tuple[Any, Result]:
        """Wait for any job, and give its key and result."""

    def clocks(self) -> tuple[float, float]:
        """This process's CPU time and the wall time, in seconds from any origin."""


class ExecutorWorkers:
    """Keeps at most `jobs` runs in an executor, which stays open and may be shared."""

    def __init__(self, executor: Executor, jobs: int) -> None:
        self.executor, self.jobs = executor, jobs
        self._done: queue.SimpleQueue[tuple[Hashable, Target, Job, Future[Any]]] = queue.SimpleQueue()

    def start(self, key: Hashable, target: Target, job: Job) -> None:
        target.submit(job, self.executor).add_done_callback(lambda future: self._done.put((key, target, job, future)))

    def finished(self) -> tuple[Any, Result]:
        key, target, job, future = self._done.get()
        return key, target.result(job, future.result())

    def clocks(self) -> tuple[float, float]:
        return time.process_time(), time.monotonic()
