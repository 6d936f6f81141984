"""Where calls run: on this machine, or on a cluster. The interface is `concurrent.futures.Executor`."""

import functools
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from satzilla.solvers.errors import InputError
from satzilla.solvers.running.launcher import Launchers, pack, unpack
from satzilla.solvers.running.machine import default_jobs, machine_type, memory_limit_mb

T = TypeVar("T")
K = TypeVar("K")

MAX_JOBS = 10_000


class RunExecutor(Executor):
    """Calls functions in processes that may fork runs. Leaving its `with` block kills whatever still runs.

    A function must be importable by name, and its arguments picklable. The file of an `Instance` that is itself one of
    the arguments is at hand wherever the call runs. A call whose worker dies is made again.
    """

    machine: str  # the one type of machine that makes the calls
    memory_mb: int  # a fair limit for each call
    local: "RunExecutor"  # for calls that need this machine's files
    waited = 0.0  # seconds until the first worker came, which no budget should pay

    @property
    def jobs(self) -> int:
        """How many calls run at once."""
        raise NotImplementedError


class LocalExecutor(RunExecutor):
    """A launcher process for each job. It starts none until it gets a call, and opens no port."""

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = checked_jobs(jobs) or default_jobs()
        self.machine, self.memory_mb, self.local = machine_type(), memory_limit_mb(self._jobs), self
        self._threads, self._launchers = ThreadPoolExecutor(self._jobs), Launchers()

    @property
    def jobs(self) -> int:
        return self._jobs

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        return self._threads.submit(lambda: unpack(self._launchers.call(pack(function, *arguments))))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._launchers.close()
        self._threads.shutdown()


def open_executor(jobs: int | None = None, scheduler: str | None = None, cluster: str | None = None) -> RunExecutor:
    """On this machine; on the workers of the Dask `scheduler` at an address; or on a `cluster` that it starts.

    `cluster` is a batch system with settings for dask-jobqueue, such as "slurm,cores=16,memory=64GB".
    """
    if scheduler is None and cluster is None:
        return LocalExecutor(jobs)
    if scheduler is not None and cluster is not None:
        raise InputError("give --scheduler for a running cluster or --cluster to start one, not both")
    try:
        from satzilla.solvers.cluster.executor import DaskExecutor

        return DaskExecutor(checked_jobs(jobs), scheduler, cluster)
    except ModuleNotFoundError as error:
        raise InputError(f"clusters need an extra: pip install 'satzilla-hydra[cluster]' ({error})") from None


def checked_jobs(jobs: int | None) -> int | None:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    return jobs


def as_finished(
    submissions: Iterable[tuple[K, Future[T]]], executor: RunExecutor, keep: Callable[[K, T], None] | None = None
) -> Iterator[tuple[K, T]]:
    """Each key with its result. `submissions` is drawn from only as places come free.

    `keep` gets each result the moment that it comes, in any thread, even after an error or an interrupt.
    """
    done: queue.SimpleQueue[tuple[K, Future[T]]] = queue.SimpleQueue()
    waiting, running = iter(submissions), 0

    def arrive(key: K, future: Future[T]) -> None:
        try:
            if keep and not future.cancelled() and future.exception() is None:
                keep(key, future.result())
        finally:
            done.put((key, future))

    def fill() -> None:
        nonlocal running
        while running < executor.jobs and (submission := next(waiting, None)):
            running += 1
            submission[1].add_done_callback(functools.partial(arrive, submission[0]))

    fill()
    while running:
        key, future = done.get()
        running -= 1
        result = future.result()
        fill()  # first, so that no worker waits for what the caller does with the result
        yield key, result
