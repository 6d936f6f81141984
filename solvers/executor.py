"""Where calls run: the interface is `concurrent.futures.Executor`."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from satzilla.solvers.running.launcher import Launcher, LauncherDiedError
from satzilla.solvers.running.machine import default_jobs

T = TypeVar("T")
K = TypeVar("K")

ATTEMPTS = 3  # of a call whose worker dies


class LocalExecutor(Executor):
    """A launcher process for each job. Leaving its `with` block kills whatever still runs."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or default_jobs()
        self._threads = ThreadPoolExecutor(self.jobs)
        self._launchers: dict[int, Launcher] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        """The function must be importable by name, and the arguments picklable."""
        return self._threads.submit(self._call, function, arguments, ATTEMPTS)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._lock:
            self._closed = True
            for launcher in self._launchers.values():
                launcher.kill()
        self._threads.shutdown(cancel_futures=True)
        for launcher in self._launchers.values():
            launcher.close()

    def _call(self, function: Callable[..., T], arguments: tuple[Any, ...], attempts: int) -> T:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise LauncherDiedError("the executor is shut down")
            if thread not in self._launchers:
                self._launchers[thread] = Launcher()
        try:
            return self._launchers[thread].call(function, *arguments)
        except LauncherDiedError:
            with self._lock:
                del self._launchers[thread]
            if attempts == 1:
                raise
        return self._call(function, arguments, attempts - 1)


def as_finished(submissions: Iterable[tuple[K, Future[T]]], at_once: int) -> Iterator[tuple[K, T]]:
    """Each key with its result. `submissions` is drawn from only as places come free, so it may use earlier results."""
    running: dict[Future[T], K] = {}

    def finished() -> Iterator[tuple[K, T]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()

    for key, future in submissions:
        running[future] = key
        if len(running) >= at_once:
            yield from finished()
    while running:
        yield from finished()
