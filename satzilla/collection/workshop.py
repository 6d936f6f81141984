"""What every step of a collection shares."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

from satzilla.solvers.executor import RunExecutor, as_finished
from satzilla.solvers.progress import Progress, silent
from satzilla.solvers.running.runner import Limits
from satzilla.solvers.store import RunStore

K = TypeVar("K")
T = TypeVar("T")


@dataclass(frozen=True)
class Workshop:
    executor: RunExecutor
    store: RunStore
    limits: Limits  # of a full run
    seed: int = 0
    progress: Progress = silent
    deadline: float = math.inf  # on the monotonic clock; nothing is started after it

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def each(
        self,
        stage: str,
        jobs: Sequence[K],
        submit: Callable[[K], Future[T]],
        keep: Callable[[K, T], None] | None = None,
    ) -> Iterator[tuple[K, T]]:
        """Each job with its result, as they finish."""
        if jobs:
            self.progress(stage, 0, len(jobs))
        submissions = ((job, submit(job)) for job in jobs if self.seconds_left > 0)
        for done, finished in enumerate(as_finished(submissions, self.executor, keep), 1):
            yield finished
            self.progress(stage, done, len(jobs))

    def collect(
        self, stage: str, jobs: Sequence[K], submit: Callable[[K], Future[T]], queue: Callable[[K, T], None]
    ) -> None:
        """Do the jobs for the store, to which `queue` hands each result."""
        for _ in self.each(stage, jobs, submit, queue):
            self.store.save()
