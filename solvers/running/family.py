"""The descendants of a process, followed without reading about every process on the machine each time."""

import contextlib
import os
import sys

import psutil


class Family:
    """Made before the root is forked, it need never look at the processes that were there by then."""

    def __init__(self, root_exists: bool = False) -> None:
        self._seen = set() if root_exists else set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}

    def descendants(self, root: int) -> list[psutil.Process]:
        """One that was seen once stays a member, even if its parents die."""
        present = set(psutil.pids())
        self._members = {pid: process for pid, process in self._members.items() if process.is_running()}
        children: dict[int | None, list[int]] = {}
        for pid in present - self._seen:
            children.setdefault(_parent(pid), []).append(pid)
        self._seen = present
        for parent in (parents := [root, *self._members]):
            for pid in children.pop(parent, ()):
                parents.append(pid)
                with contextlib.suppress(psutil.Error):
                    self._members[pid] = psutil.Process(pid)
        return list(self._members.values())

    def signal(self, root: int, number: int) -> None:
        for process in self.descendants(root):
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)


def _parent(pid: int) -> int | None:
    try:
        if sys.platform != "linux":
            return psutil.Process(pid).ppid()
        # Every worker asks about every new process, and psutil takes several times as long.
        descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
        try:
            return int(os.read(descriptor, 256).rpartition(b")")[2].split(None, 2)[1])
        finally:
            os.close(descriptor)
    except (OSError, IndexError, psutil.Error):
        return None
