"""A small process that kills this one's children when this one dies, however it dies."""

import contextlib
import itertools
import os
import select
import signal
from typing import NoReturn

_lifeline: int | None = None


def start(owner: int | None = None) -> None:
    """Fork the guard, once. If the pipe `owner` closes, the guard kills this process as well."""
    global _lifeline
    if _lifeline is None:
        listening, _lifeline = os.pipe()
        guarded = os.getpid()
        if not os.fork():
            _guard(listening, owner, guarded)
        os.close(listening)


def enlist(scratch: str | None) -> None:
    """Called by a new child, which keeps the lifeline open until the guard knows of it."""
    global _lifeline
    assert _lifeline is not None
    os.write(_lifeline, b"%d %s\0" % (os.getpid(), os.fsencode(scratch or "")))
    os.close(_lifeline)
    _lifeline = None


def release(pid: int) -> None:
    """Called before a child is reaped, after which its number may go to a stranger."""
    assert _lifeline is not None
    with contextlib.suppress(BrokenPipeError):
        os.write(_lifeline, b"%d \0" % -pid)


def signal_tree(pid: int, number: int, spawns: bool) -> None:
    """Signal a child's process group and, if it `spawns` programs, descendants that have left the group."""
    targets = [pid, -pid]
    if spawns:
        import psutil

        with contextlib.suppress(psutil.Error):
            targets += [process.pid for process in psutil.Process(pid).children(recursive=True)]
    for target in targets:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)


def end_tree(pid: int, scratch: str | None) -> None:
    if scratch:
        import shutil

        signal_tree(pid, signal.SIGSTOP, True)  # so that nothing forks between the listing and the kill
    signal_tree(pid, signal.SIGKILL, bool(scratch))
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)


def keep_only(*descriptors: int) -> None:
    """Close every other file, so that this process holds nobody's pipe open."""
    bounds = [-1, *sorted(descriptors), os.sysconf("SC_OPEN_MAX")]
    for below, above in itertools.pairwise(bounds):
        if above > below + 1:
            os.closerange(below + 1, above)


def _guard(listening: int, owner: int | None, guarded: int) -> NoReturn:
    children: dict[int, str] = {}
    try:
        os.setsid()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        watched = [listening] if owner is None else [listening, owner]
        keep_only(*watched)
        pending = b""
        while True:
            if listening not in select.select(watched, [], [])[0]:
                watched = [listening]
                if os.getppid() == guarded:
                    os.kill(guarded, signal.SIGKILL)
            elif received := os.read(listening, 1 << 16):
                *messages, pending = (pending + received).split(b"\0")
                for pid, _, scratch in (message.partition(b" ") for message in messages):
                    if int(pid) > 0:
                        children[int(pid)] = os.fsdecode(scratch)
                    else:
                        children.pop(-int(pid), None)
            else:
                break
        for child, folder in children.items():
            end_tree(child, folder)
    finally:
        os._exit(0)
