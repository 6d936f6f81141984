"""Telling the machine's faults from a run's own, so that only the latter count against it."""

import errno
import os
import re
import signal
from collections.abc import Callable
from typing import Any

from satzilla.solvers.running.child import Child, run_to_end

ATTEMPTS = 3  # a run that is killed so often in a row is taken to bring that on itself
_FROM_OUTSIDE = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)
# As `describe_exit` words it. A shell exits with 128 plus the signal that ended its command.
_KILLED = re.compile("|".join(rf"killed by signal {n:d}\b|exit code {128 + n}\b" for n in _FROM_OUTSIDE))


def was_killed(detail: str) -> bool:
    """Whether a failure's detail names a signal that an operator, a batch system or the kernel sends."""
    return bool(_KILLED.search(detail))


def run_undisturbed(start: Callable[[], Child], seconds: float, failure: Callable[[Any], str] = lambda _: "") -> Child:
    """Like `run_to_end`, but a run that is killed from outside starts again, and a full disk is an `OSError`.

    If the child runs a program, `failure` tells from the child's result how that failed, and is "" if it did not.
    """
    for _ in range(ATTEMPTS):
        child = run_to_end(start(), seconds)
        detail = child.detail if child.result is None else failure(child.result)
        for code in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(code) in detail:
                raise OSError(f"a run found its disk full, so it does not count: {detail}")
        if not was_killed(detail):
            break
    return child
