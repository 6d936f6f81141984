"""The other side of launcher.py: the template process, and the launchers that it forks."""

import contextlib
import gc
import importlib
import os
import pickle
import socket
import tempfile  # noqa: F401
import traceback
import warnings
from typing import Any, NoReturn

# Loaded once here, so that no run pays for them.
import satzilla.solvers.native.loader
import satzilla.solvers.running.family  # noqa: F401
from satzilla.solvers.running import guard
from satzilla.solvers.running.launcher import ORDER_BYTES


def serve() -> NoReturn:
    """Each order names modules and brings a new launcher's sockets: one for calls, one whose closing kills it."""
    orders = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while (order := socket.recv_fds(orders, ORDER_BYTES, 2))[1]:
        channel, lifeline = order[1]
        for module in (word for word in order[0].split() if word.startswith(b"satzilla.")):
            with contextlib.suppress(Exception):  # the call will report it
                importlib.import_module(module.decode())
        gc.freeze()  # or collecting would copy the shared memory into each fork
        if not os.fork():
            orders.close()
            _launch(channel, lifeline)
        os.close(channel)
        os.close(lifeline)
        _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


def _reap(options: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _launch(channel: int, lifeline: int) -> NoReturn:
    try:
        # If a run kept the channel open, the owner would not hear of this process's death.
        os.set_inheritable(channel, False)
        os.register_at_fork(after_in_child=lambda: _disconnect(channel))
        os.set_inheritable(lifeline, False)
        guard.start(owner=lifeline)
        requests, replies = os.fdopen(channel, "rb"), os.fdopen(channel, "wb")
        while True:
            pickle.dump(_reply(*pickle.load(requests)), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
    finally:
        os._exit(0)


def _disconnect(channel: int) -> None:
    with contextlib.suppress(OSError):
        os.dup2(0, channel, inheritable=False)


def _reply(folder: str, request: bytes) -> bytes:
    result: Any = None
    error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            os.chdir(folder)
            function, arguments = pickle.loads(request)
            result = function(*arguments)
        except Exception as raised:
            error = raised
            error.add_note("In the worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        return pickle.dumps((result, error, [record.message for record in caught]), pickle.HIGHEST_PROTOCOL)
    except Exception as cause:
        return pickle.dumps((None, RuntimeError(f"the worker cannot send back {error or result!r}: {cause}"), []))
