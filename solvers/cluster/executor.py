"""The executor that sends calls to Dask workers.

Dask carries each call to a worker that is chosen here, since only the driver knows which worker has which formula.
"""

import contextlib
import errno
import functools
import itertools
import logging
import os
import re
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import distributed
from distributed.utils import silence_logging_cmgr

from satzilla.solvers.base import Engine, Solver
from satzilla.solvers.cluster import node
from satzilla.solvers.cluster.checks import call_checked
from satzilla.solvers.cluster.roster import Member, Roster
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.executor import MAX_JOBS, LocalExecutor, RunExecutor
from satzilla.solvers.instances import Instance
from satzilla.solvers.running.launcher import LauncherDiedError, Request, pack, unpack
from satzilla.solvers.running.machine import default_jobs

T = TypeVar("T")

LOSSES = 10  # of workers during one call, after which the call is taken to be the cause
WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 20  # without any worker, before that is mentioned
REPLENISH_SECONDS = 20
CONNECT_SECONDS = 15
BLOCK_BYTES = 8 << 20
READERS = 4  # processes on the driver's machine, which is often a login node
_NO_SCHEDULER = "lost the Dask scheduler; the finished runs are kept, so repeat the command"


class DaskExecutor(RunExecutor):
    """Made by `open_executor`. It waits for the first worker; others may come and go at any time."""

    def __init__(self, jobs: int | None, scheduler: str | None, cluster: str | None) -> None:
        self._roster, self._asked = Roster(use_every_thread=jobs is not None), jobs
        self._name, self._numbers = uuid.uuid4().hex, itertools.count()
        self._stopping = threading.Event()
        self._tasks: dict[distributed.Future, Member] = {}
        self._batch = None
        with contextlib.ExitStack() as stack:
            for logger in ("distributed", "tornado.application"):  # every fault that matters is raised or warned of
                stack.enter_context(silence_logging_cmgr(logging.CRITICAL + 1, logger))
            if cluster is not None:
                from satzilla.solvers.cluster.batch import BatchCluster

                self._batch = stack.enter_context(BatchCluster(cluster, jobs))
            self._client = _connect(self._batch.cluster if self._batch else scheduler)
            self._threads = stack.enter_context(ThreadPoolExecutor(jobs or MAX_JOBS))
            stack.callback(self._client.close)
            self.local = stack.enter_context(LocalExecutor(min(default_jobs(), READERS)))
            stack.callback(self._stop)
            threading.Thread(target=self._watch, daemon=True).start()
            started = time.monotonic()
            first = self._roster.take(())
            self.waited = time.monotonic() - started
            self._roster.give_back(first)
            self.machine = self._roster.machine
            self.memory_mb = min(member.description.memory_mb for member in [first, *self._roster.members.values()])
            self._stack = stack.pop_all()

    @property
    def jobs(self) -> int:
        """Unless a number was asked for, it follows the workers."""
        return self._asked or max(1, self._roster.slots)

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        return self._threads.submit(self._call, function, arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._stack.close()

    def _stop(self) -> None:
        self._stopping.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._roster.close(LauncherDiedError("the call was cancelled"))

    def _watch(self) -> None:
        staffed = time.monotonic()
        replenished, waiting = -float(REPLENISH_SECONDS), False
        try:
            while not self._stopping.is_set():
                if self._batch and time.monotonic() - replenished >= REPLENISH_SECONDS:
                    self._replenish(self._batch.replenish)
                    replenished = time.monotonic()
                self._muster()
                if self._roster.members:
                    staffed, waiting = time.monotonic(), False
                elif not waiting and time.monotonic() - staffed > PATIENCE_SECONDS:
                    waiting = True
                    warn("waiting for a worker to join the cluster; if its job has started, see that job's output")
                self._stopping.wait(WATCH_SECONDS)
        except Exception as error:
            self._roster.close(error if isinstance(error, InputError | Warning) else InputError(_NO_SCHEDULER))
            with contextlib.suppress(Exception):
                self._client.cancel(list(self._tasks))

    def _replenish(self, submit: Callable[[], None]) -> None:
        """While there are workers, a refusal (such as a limit on jobs) need not end the command."""
        try:
            submit()
        except InputError as error:
            if not self._roster.members:
                raise
            self._roster.warn_once(str(error))

    def _muster(self) -> None:
        if self._client.status != "running":
            raise ConnectionError
        new = self._roster.keep_only(self._client.nthreads())
        if stranded := [task for task, member in self._tasks.copy().items() if member.lost]:
            self._client.cancel(stranded)  # or they would wait for their worker to come back
        if new:
            found = self._client.run(node.describe, workers=new, on_error="return")
            # One that could not be reached is asked again next time.
            self._roster.admit({address: about for address, about in found.items() if not isinstance(about, OSError)})

    def _call(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        originals = {_name(argument): argument.path for argument in arguments if isinstance(argument, Instance)}
        identities = [_identity(argument.engine) for argument in arguments if isinstance(argument, Solver)]
        for _ in range(LOSSES):
            member = self._roster.take(originals)
            copies = {name: f"{member.description.folder}/{name}" for name in originals}
            there = [a._replace(path=copies[_name(a)]) if isinstance(a, Instance) else a for a in arguments]
            call = (call_checked, identities, function) if identities else (function,)
            request = pack(*call, *there)
            try:
                if all(self._send(member, name, originals[name]) for name in originals):
                    reply = self._run(member, request, list(copies.values()))
                    if reply is not None:
                        return unpack(reply)
                member.copies.difference_update(originals)
                self._stopping.wait(2 * WATCH_SECONDS)  # by when a worker that has gone is off the roster
            except InputError as error:
                for name in (name for name in copies if copies[name] in str(error)):
                    self._ask(member, node.discard, [copies[name]])  # it is not what its name says
                    raise InputError(str(error).replace(copies[name], originals[name])) from None
                raise
            finally:
                self._roster.give_back(member)
        raise LauncherDiedError(f"one run lost its worker {LOSSES} times: do the jobs have enough time and memory?")

    def _run(self, member: Member, request: Request, copies: list[str]) -> bytes | None:
        """None if the worker is lost."""
        key = f"satzilla-{self._name}{next(self._numbers)}"
        with self._scheduler_needed():
            task = self._client.submit(node.serve, self._name, request, copies, key=key, workers=[member.address])
            self._tasks[task] = member
            try:
                self._roster.check()
                return task.result()
            except (distributed.KilledWorker, distributed.CancelledError):
                return None
            finally:
                del self._tasks[task]
                task.release()

    def _send(self, member: Member, name: str, original: str) -> bool:
        """See that the worker has a copy of the file. False if the worker is lost."""
        if name in member.copies:
            return True
        copy = f"{member.description.folder}/{name}"
        with member.sending, open(original, "rb") as file, contextlib.suppress(_UnreachableError):  # noqa: PTH123
            if name not in member.copies and self._ask(member, node.make_room, copy, os.fstat(file.fileno()).st_size):
                for offset in itertools.count(0, BLOCK_BYTES):
                    self._ask(member, node.receive, copy, self._name, offset, block := file.read(BLOCK_BYTES))
                    if not block:
                        break
            member.copies.add(name)
        return name in member.copies

    def _ask(self, member: Member, function: Callable[..., T], *arguments: Any) -> T:
        self._roster.check()
        with self._scheduler_needed():
            (answer,) = self._client.run(function, *arguments, workers=[member.address], on_error="return").values()
        if isinstance(answer, OSError) and answer.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            raise InputError(f"the worker {member.address} cannot keep a formula: {answer.strerror}")
        if isinstance(answer, Exception):
            raise _UnreachableError from answer
        return answer

    @contextlib.contextmanager
    def _scheduler_needed(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._roster.check()
            if self._client.status != "running":
                raise InputError(_NO_SCHEDULER) from None
            raise


class _UnreachableError(ConnectionError):
    pass


def _connect(address: Any) -> distributed.Client:
    if isinstance(address, str) and not re.fullmatch(r"(\w+://)?[^\s/]+:\d+/?", address.strip()):
        raise InputError(f"--scheduler: expected an address such as tcp://node1:8786, not {address!r}")
    try:
        where = address.strip().rstrip("/") if isinstance(address, str) else address
        return distributed.Client(where, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, ImportError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"--scheduler: cannot reach a Dask scheduler at {address}: {cause}") from None


@functools.lru_cache
def _identity(engine: Engine) -> str:
    return engine.identity()


def _name(instance: Instance) -> str:
    return f"{instance.digest}-{instance.declared_variables}.cnf"
