"""A small process that kills this one's children when this one dies, however it dies."""

import contextlib
import itertools
import os
import select
import signal
from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from satzilla.solvers.running.family import Family

_lifeline: int | None = None
_owner: int | None = None
_pid = 0  # the guard's
_children: dict[int, str] = {}  # each one's scratch folder, for a guard that takes a killed one's place
_SELF = 0  # stands among them for this process, with the folder of `hold`


def start(owner: int | None = None) -> None:
    """Fork the guard, unless it lives. If the pipe `owner` closes or is written to, it kills this process as well."""
    global _lifeline, _owner, _pid
    _owner = owner or _owner
    if _lifeline is not None:
        if not os.waitpid(_pid, os.WNOHANG)[0]:
            return
        os.close(_lifeline)
    listening, _lifeline = os.pipe()
    guarded = os.getpid()
    if not (_pid := os.fork()):
        _guard(listening, _owner, guarded, _children)
    os.close(listening)


def remember(pid: int, scratch: str | None) -> None:
    """Called by the parent of a new child."""
    _children[pid] = scratch or ""


def enlist(scratch: str | None) -> None:
    """Called by a new child, which keeps the lifeline open until the guard knows of it."""
    global _lifeline, _owner
    assert _lifeline is not None
    _tell(os.getpid(), scratch)
    os.close(_lifeline)
    _lifeline = _owner = None
    _children.clear()


def release(pid: int) -> None:
    """Called before a child is reaped, after which its number may go to a stranger."""
    _children.pop(pid, None)
    _tell(-pid, None)


@contextlib.contextmanager
def hold(folder: str) -> Iterator[None]:
    """A scratch folder that is removed after the block, or by the guard if this process is killed in it."""
    import shutil

    start()
    remember(_SELF, folder)
    _tell(_SELF, folder)
    try:
        os.mkdir(folder)  # noqa: PTH102
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        release(_SELF)


def _tell(pid: int, scratch: str | None) -> None:
    assert _lifeline is not None
    with contextlib.suppress(BrokenPipeError):
        os.write(_lifeline, b"%d %s\0" % (pid, os.fsencode(scratch or "")))


def signal_tree(pid: int, number: int, family: "Family | None") -> None:
    """Signal a child's process group and, if it spawns programs, those of its family that have left the group."""
    if family:
        family.signal(pid, number)
    for target in (pid, -pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)


def end_tree(pid: int, scratch: str | None, family: "Family | None" = None) -> None:
    if scratch:
        import shutil

        from satzilla.solvers.running.family import Family

        family = family or Family(root_exists=True)
        signal_tree(pid, signal.SIGSTOP, family)  # so that nothing forks between the listing and the kill
    signal_tree(pid, signal.SIGKILL, family)
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)


def _keep_only(*descriptors: int) -> None:
    """Close every other file, so that this process holds nobody's pipe open."""
    bounds = [-1, *sorted(descriptors), os.sysconf("SC_OPEN_MAX")]
    for below, above in itertools.pairwise(bounds):
        if above > below + 1:
            os.closerange(below + 1, above)


def _guard(listening: int, owner: int | None, guarded: int, children: dict[int, str]) -> NoReturn:
    try:
        os.setsid()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        watched = [listening] if owner is None else [listening, owner]
        _keep_only(*watched)
        pending = b""
        while True:
            if listening not in select.select(watched, [], [])[0]:
                watched = [listening]
                if os.getppid() == guarded:
                    os.kill(guarded, signal.SIGKILL)
            elif received := os.read(listening, 1 << 16):
                *messages, pending = (pending + received).split(b"\0")
                for pid, _, scratch in (message.partition(b" ") for message in messages):
                    if int(pid) > 0 or scratch:
                        children[int(pid)] = os.fsdecode(scratch)
                    else:
                        children.pop(-int(pid), None)
            else:
                break
        held = children.pop(_SELF, None)
        for child, folder in children.items():
            end_tree(child, folder)
        if held:  # last, when nothing writes to it any more
            import shutil

            shutil.rmtree(held, ignore_errors=True)
    finally:
        os._exit(0)
