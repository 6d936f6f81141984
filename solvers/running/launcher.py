"""A small process without threads that calls functions for its owner, and so can safely fork runs."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from satzilla.solvers.running import guard

T = TypeVar("T")

_START = "import sys; sys.path[:] = sys.argv[2:]; from satzilla.solvers.running.launcher import serve; serve()"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_idle: list["Launcher"] = []
os.register_at_fork(after_in_child=_idle.clear)


class LauncherDiedError(ChildProcessError):
    """The worker process was killed from outside, so nothing is known of the call."""


class Launcher:
    """It dies with its owner, and its children with it."""

    def __init__(self) -> None:
        listening, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(listening), *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listening],
            env=os.environ | _ONE_THREAD,
            process_group=0,  # Ctrl-C is for the owner alone
        )
        os.close(listening)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(*arguments)`, with its exception and warnings passed on. An interrupt ends the launcher."""
        assert self._process.stdin and self._process.stdout
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        try:
            pickle.dump((os.getcwd(), request), self._process.stdin, pickle.HIGHEST_PROTOCOL)  # noqa: PTH109
            self._process.stdin.flush()
            result, error, warned = pickle.load(self._process.stdout)
        except BaseException as cause:
            self.close()
            if isinstance(cause, EOFError | OSError | pickle.UnpicklingError):
                raise LauncherDiedError("a worker process died: was the machine out of memory?") from None
            raise
        for warning in warned:
            warnings.warn(warning, stacklevel=2)
        if error:
            raise error
        return result

    def kill(self) -> None:
        """Safe from any thread."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._lifeline.close()
        with contextlib.suppress(OSError):
            self._process.__exit__(None, None, None)


def call_in_launcher(function: Callable[..., T], *arguments: Any) -> T:
    """Launchers are kept between calls, so only the first pays for starting one."""
    try:
        while not (launcher := _idle.pop()).alive:
            launcher.close()
    except IndexError:
        launcher = Launcher()
    try:
        return launcher.call(function, *arguments)
    finally:
        _idle.append(launcher)


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    guard.start(owner=int(sys.argv[1]))
    # Loaded once here, so that no run pays for them.
    import psutil  # noqa: F401

    import satzilla.solvers.native.loader  # noqa: F401

    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            replies.write(_reply(*pickle.load(requests)))
            replies.flush()


def _reply(folder: str, request: bytes) -> bytes:
    result, error = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            os.chdir(folder)
            function, arguments = pickle.loads(request)
            result = function(*arguments)
        except Exception as raised:
            import traceback

            error = raised
            error.add_note("In the worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return pickle.dumps((result, error, [record.message for record in caught]), pickle.HIGHEST_PROTOCOL)
