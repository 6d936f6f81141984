"""A small process without threads that calls functions for its owner, and so can safely fork runs."""

import atexit
import contextlib
import os
import pickle
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

ATTEMPTS = 3  # of a call whose launcher dies
CHECK_SECONDS = 0.25  # between two looks at whether a call is still wanted
EXIT_SECONDS = 5
ORDER_BYTES = 512  # of the message that asks the template for a launcher
_START = "import sys; sys.path[:] = sys.argv[1:]; from satzilla.solvers.running.serving import serve; serve()"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class LauncherDiedError(ChildProcessError):
    """The worker process was killed from outside, so nothing is known of the call."""


class Request(NamedTuple):
    call: bytes  # the function and its arguments, pickled
    modules: str  # where they are defined, to be imported once for all launchers


def pack(function: Callable[..., Any], *arguments: Any) -> Request:
    modules = {str(getattr(getattr(part, "func", part), "__module__", "")) for part in (function, *arguments)}
    return Request(pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL), " ".join(sorted(modules)))


def unpack(reply: bytes) -> Any:
    """The call's result, with its exception and warnings passed on."""
    result, error, warned = pickle.loads(reply)
    for warning in warned:
        warnings.warn(warning, stacklevel=2)
    if error:
        raise error
    return result


class Launchers:
    """As many as there are calls at once, each kept for the next. They die with their owner, and their runs with them.

    All are forked from one template process, so only the first pays for starting Python. Any thread may call.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._template: _Template | None = None
        self._idle: list[_Launcher] = []
        self._busy: set[_Launcher] = set()
        self._closed = False

    @property
    def busy(self) -> bool:
        return bool(self._busy)

    def call(self, request: Request, wanted: Callable[[], bool] = lambda: True) -> bytes:
        """From `pack` to `unpack`. An interrupt ends the launcher, as does `wanted` turning false."""
        for _ in range(ATTEMPTS):
            if not (wanted() and (launcher := self._take(request.modules))):
                raise LauncherDiedError("the call was cancelled")
            reply = None
            try:
                with contextlib.suppress(EOFError, ConnectionError, pickle.UnpicklingError):
                    return (reply := launcher.call(request.call, wanted))
            finally:
                self._give_back(launcher, usable=reply is not None)
        raise LauncherDiedError(f"a worker process died {ATTEMPTS} times in one call: is the machine out of memory?")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for launcher in self._busy:
                launcher.kill()
            while self._idle:
                self._idle.pop().close()
            if self._template:
                self._template.close()

    def _take(self, modules: str) -> "_Launcher | None":
        with self._lock:
            if self._closed:
                return None
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            if not self._idle and not (self._template and self._template.alive):
                self._template = _Template()
            assert self._template
            self._busy.add(launcher := self._idle.pop() if self._idle else _Launcher(self._template, modules))
            return launcher

    def _give_back(self, launcher: "_Launcher", usable: bool) -> None:
        with self._lock:
            self._busy.remove(launcher)
            if usable and not self._closed:
                self._idle.append(launcher)
            else:
                launcher.close()


class _Template:
    def __init__(self) -> None:
        self.orders, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
                stdin=theirs.fileno(),
                stdout=2,
                env=os.environ | _ONE_THREAD,
                process_group=0,  # Ctrl-C is for the owner alone
            )

    @property
    def alive(self) -> bool:
        if self._process.poll() is not None:
            self.orders.close()
        return self._process.returncode is None

    def close(self) -> None:
        """It leaves once its launchers have."""
        with contextlib.suppress(OSError), self.orders:
            self.orders.shutdown(socket.SHUT_RDWR)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_SECONDS)
        self._process.kill()
        self._process.wait()


class _Launcher:
    def __init__(self, template: _Template, modules: str) -> None:
        self._channel, theirs = socket.socketpair()
        self._lifeline, listening = socket.socketpair()
        order = modules.encode().ljust(ORDER_BYTES)[:ORDER_BYTES]
        with theirs, listening, contextlib.suppress(ConnectionError):  # the first call then fails
            socket.send_fds(template.orders, [order], [theirs.fileno(), listening.fileno()])

    @property
    def alive(self) -> bool:
        """Between calls there is nothing to read but the end."""
        return not self._readable(0)

    def call(self, request: bytes, wanted: Callable[[], bool]) -> bytes:
        with self._channel.makefile("rwb") as stream:
            pickle.dump((os.getcwd(), request), stream, pickle.HIGHEST_PROTOCOL)  # noqa: PTH109
            stream.flush()
            while not self._readable(CHECK_SECONDS):
                if not wanted():
                    raise EOFError
            return pickle.load(stream)

    def kill(self) -> None:
        """Its guard does the killing. Unlike closing, this works while a thread reads or a fork holds a copy."""
        for end in (self._lifeline, self._channel):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill()
        self._lifeline.close()
        self._channel.close()

    def _readable(self, seconds: float) -> bool:
        self._channel.settimeout(seconds)
        try:
            with contextlib.suppress(ConnectionError):
                self._channel.recv(1, socket.MSG_PEEK)
        except (TimeoutError, BlockingIOError):
            return False
        finally:
            self._channel.settimeout(None)
        return True


_shared: dict[int, Launchers] = {}  # by process, since a fork must not use its parent's


def call_in_launcher(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`. Launchers are kept between calls, so only the first pays for starting one."""
    return unpack(_shared.setdefault(os.getpid(), Launchers()).call(pack(function, *arguments)))


@atexit.register
def _close_shared() -> None:
    if launchers := _shared.pop(os.getpid(), None):
        launchers.close()
