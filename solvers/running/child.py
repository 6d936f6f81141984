"""A function at work in a forked process, which can be timed, paused and killed.

Only a process without threads may use this: a launcher, or the `solve` command.
"""

import contextlib
import ctypes
import math
import os
import pickle
import re
import select
import signal
import sys
import time
from collections.abc import Callable, Collection
from typing import Any, NoReturn

from satzilla.solvers.base import Outcome
from satzilla.solvers.running import guard

POLL_SECONDS = 0.05
DOZING_POLL_SECONDS = 0.5  # while every child sleeps, and so uses neither time nor more memory
LONGEST_GAP = 1.0  # between polls; in a longer one this process was suspended, and the child with it
CLOCK_TICK = 0.005  # polling faster than this tells nothing new
IDLE_GRACE = 1.0  # a child may sleep this much longer than its CPU allowance
OUTPUT_KEPT = 2000  # bytes
_PR_SET_CHILD_SUBREAPER = 36


class Child:
    """`outcome` is None while it lives, then SUCCESS (with `result`), MEMOUT, CRASH (with `detail`), or TIMEOUT."""

    def __init__(self, work: Callable[[], Any], memory_mb: float = math.inf, spawns: bool = False) -> None:
        """Start `work`. If it `spawns` programs, they count as part of it and get a scratch folder."""
        self.outcome: Outcome | None = None
        self.result: Any = None
        self.detail = ""
        self.allowance = math.inf  # CPU seconds since the start, at which `wait` hands the child back
        self.seconds = self.peak_mb = self._idle = 0.0
        self.memory_mb, self._scratch, self._family, self.asleep = memory_mb, None, None, False
        guard.start()
        if spawns:
            import tempfile

            from satzilla.solvers.running.family import Family

            # The child makes the folder once the guard knows of it, so that no kill can leave it behind.
            self._scratch, self._family = f"{tempfile.gettempdir()}/satzilla-{os.urandom(8).hex()}", Family()
        (self.result_pipe, result_end), (self.output_pipe, output_end) = os.pipe(), os.pipe()
        self.received = {self.result_pipe: bytearray(), self.output_pipe: bytearray()}
        self.open_pipes = set(self.received)
        self._polled = self.started = time.monotonic()
        self.pid = os.fork()
        if not self.pid:
            _work(work, result_end, output_end, self._scratch)
        guard.remember(self.pid, self._scratch)
        os.close(result_end)
        os.close(output_end)

    @property
    def exhausted(self) -> bool:
        """Waiting for a busy core is neither CPU time nor sleep, so a loaded machine causes no timeout."""
        return self.seconds >= self.allowance or self._idle >= self.allowance + IDLE_GRACE

    def pause(self) -> None:
        guard.signal_tree(self.pid, signal.SIGSTOP, self._family)

    def resume(self) -> None:
        self._polled = time.monotonic()
        guard.signal_tree(self.pid, signal.SIGCONT, self._family)

    def kill(self, outcome: Outcome = Outcome.TIMEOUT) -> None:
        if self.outcome is None:
            self._reap()
            self.outcome = outcome

    def read(self, pipe: int) -> None:
        if not self._receive(pipe) and pipe == self.result_pipe:
            self._conclude()

    def poll(self) -> None:
        """Bring the clocks up to date, and enforce the memory limit."""
        import psutil

        seconds, memory, runnable = 0.0, 0, False
        guard.start()
        for process in [psutil.Process(self.pid), *(self._family.descendants(self.pid) if self._family else ())]:
            with contextlib.suppress(psutil.Error), process.oneshot():
                seconds += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                runnable |= process.status() == psutil.STATUS_RUNNING
        now = time.monotonic()
        self.asleep = not runnable and seconds <= self.seconds + 2 * CLOCK_TICK
        if not runnable:
            self._idle += max(0, min(now - self._polled, LONGEST_GAP) - max(0, seconds - self.seconds))
        self.seconds, self.peak_mb, self._polled = max(self.seconds, seconds), max(self.peak_mb, memory / 2**20), now
        if self.peak_mb > self.memory_mb:
            self.kill(Outcome.MEMOUT)

    def _receive(self, pipe: int) -> bool:
        self.received[pipe] += (chunk := os.read(pipe, 1 << 16))
        del self.received[self.output_pipe][:-OUTPUT_KEPT]
        if not chunk:
            self.open_pipes.discard(pipe)
        return bool(chunk)

    def _conclude(self) -> None:
        if select.select([self.output_pipe], [], [], 0)[0]:
            self._receive(self.output_pipe)
        status = self._reap()
        try:
            self.outcome, self.result = Outcome.SUCCESS, pickle.loads(self.received[self.result_pipe])
        except (EOFError, pickle.UnpicklingError):
            output = self.received[self.output_pipe].decode(errors="replace").strip()
            self.outcome = Outcome.MEMOUT if ran_out_of_memory(output) else Outcome.CRASH
            last_line, code = output.rpartition("\n")[2], os.waitstatus_to_exitcode(status)
            self.detail = last_line if last_line and code >= 0 else f"{describe_exit(code)}: {last_line}".rstrip(": ")

    def _reap(self) -> int:
        guard.end_tree(self.pid, self._scratch, self._family)
        guard.release(self.pid)
        _, status, usage = os.wait4(self.pid, 0)
        self.seconds = max(self.seconds, usage.ru_utime + usage.ru_stime)
        for pipe in self.received:
            os.close(pipe)
        self.open_pipes.clear()
        return status


def wait(children: Collection[Child], deadline: float = math.inf) -> Child | None:
    """The first child to end or to use up its allowance, or None when the monotonic clock reaches `deadline`."""
    while True:
        for child in children:
            if child.outcome or child.exhausted:
                return child
        now = time.monotonic()
        if now >= deadline:
            return None
        soonest = min(child.allowance - child.seconds for child in children)
        interval = DOZING_POLL_SECONDS if all(child.asleep for child in children) else POLL_SECONDS
        next_poll = min(deadline, now + min(interval, max(CLOCK_TICK, soonest)))
        while (left := next_poll - time.monotonic()) > 0:
            owners = {pipe: child for child in children for pipe in child.open_pipes}
            for pipe in select.select(owners, [], [], left)[0]:
                owners[pipe].read(pipe)
                if owners[pipe].outcome:
                    return owners[pipe]
        for child in children:
            child.poll()


def run_to_end(child: Child, seconds: float = math.inf, deadline: float = math.inf) -> Child:
    try:
        child.allowance = seconds
        wait([child], deadline)
    finally:
        child.kill()
    return child


def ran_out_of_memory(output: str) -> bool:
    return bool(re.search(r"(?i)out.?of.?memory|bad_alloc|MemoryError|cannot allocate", output))


def describe_exit(code: int) -> str:
    return f"killed by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"


def _work(work: Callable[[], Any], result_end: int, output_end: int, scratch: str | None) -> NoReturn:
    try:
        os.setpgid(0, 0)  # a new session would also escape the user's `nice`
        guard.enlist(scratch)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output_end, 1)
        os.dup2(output_end, 2)
        if scratch:
            os.mkdir(scratch, 0o700)  # noqa: PTH102
            os.environ["TMPDIR"] = scratch
            if sys.platform == "linux":  # adopt orphans, which would otherwise escape the clock and the kill
                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        with os.fdopen(result_end, "wb", closefd=False) as pipe:
            pickle.dump(work(), pipe, pickle.HIGHEST_PROTOCOL)
        os.close(result_end)
        if scratch:
            signal.pause()  # until the kill, so that what the work left running is still known as this one's
    except BaseException as error:
        os.write(2, f"\n{type(error).__name__}: {error}".encode(errors="replace"))
    finally:
        os._exit(1)
