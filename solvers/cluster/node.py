"""What happens in a Dask worker. Its threads only wait: the calls are made in launchers, as on one machine."""

import contextlib
import importlib.metadata
import os
import shutil
import socket
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

from distributed import Status, Worker, get_worker

from satzilla.solvers.running import machine
from satzilla.solvers.running.launcher import LauncherDiedError, Launchers, Request

FREE_BYTES = 256 << 20  # left on a worker's disk, for the scratch files of runs
IDLE_SECONDS = 60  # after which a driver's launchers make way for another's

# Each driver has launchers of its own, so that it never meets modules that were imported before they were edited.
_launchers: dict[str, Launchers] = {}
_last_call: dict[str, float] = {}
_lock = threading.Lock()


class Description(NamedTuple):
    software: str
    machine: str
    threads: int
    memory_mb: int  # for each thread's run
    cpus: tuple[str, tuple[int, ...]]  # the host and its CPUs that the worker may use, perhaps along with other workers
    quiet_jobs: int  # how many runs those can bear without slowing each other
    folder: str  # for the copies of formulas


def software() -> str:
    """What the driver and its workers must have in common."""
    version = "from source"
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        version = importlib.metadata.version("satzilla-hydra")
    return f"satzilla {version} on Python {sys.version_info.major}.{sys.version_info.minor}"


def describe(dask_worker: Worker) -> Description:
    threads, granted = dask_worker.state.nthreads, dask_worker.memory_manager.memory_limit
    memory_mb = machine.memory_limit_mb(threads)
    if granted:
        memory_mb = min(memory_mb, int(machine.MEMORY_SHARE * granted / threads) >> 20)
    cpus = socket.gethostname(), tuple(machine.allowed_cpus())
    folder = str(Path(dask_worker.local_directory, "formulas"))
    return Description(software(), machine.machine_type(), threads, memory_mb, cpus, machine.default_jobs(), folder)


def make_room(path: str, size: int) -> bool:
    """Whether the copy is still to be sent. On a full disk, those that were used longest ago go."""
    copy = Path(path)
    if copy.exists():
        return False
    copy.parent.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(copy.parent).free < size + FREE_BYTES:
        with contextlib.suppress(FileNotFoundError):
            for old in sorted(copy.parent.glob("*.cnf"), key=os.path.getmtime):
                # One that a run has just asked for may not be open yet.
                in_use = time.time() - old.stat().st_mtime < IDLE_SECONDS
                if in_use or shutil.disk_usage(copy.parent).free >= size + FREE_BYTES:
                    break
                old.unlink()
    return True


def receive(path: str, driver: str, offset: int, block: bytes) -> None:
    """An empty block ends the file."""
    draft = Path(f"{path}.{driver}")
    with draft.open("r+b" if offset else "wb") as file:
        file.seek(offset)
        file.write(block)
    if not block:
        draft.replace(path)


def discard(paths: list[str]) -> None:
    for path in paths:
        Path(path).unlink(missing_ok=True)


def serve(driver: str, request: Request, copies: list[str]) -> bytes | None:
    """The launcher's reply. None asks for the call to be made again: a copy is missing, or the worker is closing."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())

    def wanted() -> bool:
        """The scheduler cancels the tasks of a driver that has left or died."""
        closing = worker.status in (Status.closing, Status.closed, Status.failed)
        return not closing and task is not None and task.state in ("executing", "resumed")

    try:
        for path in copies:
            os.utime(path)
    except FileNotFoundError:
        return None
    try:
        return _launchers_of(driver).call(request, wanted)
    except LauncherDiedError:
        if wanted():
            raise
        return None


def _launchers_of(driver: str) -> Launchers:
    # Dask sets this for its own memory, and it would slow the solvers' allocations.
    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
    with _lock:
        _last_call[driver] = now = time.monotonic()
        for other in list(_launchers):
            if now - _last_call[other] > IDLE_SECONDS and not _launchers[other].busy:
                _launchers.pop(other).close()
        return _launchers.setdefault(driver, Launchers())
