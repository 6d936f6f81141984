"""Functions for the executors' tests. A worker imports them, so this module is light."""

import os
import time
import warnings
from pathlib import Path

from satzilla.solvers.errors import InputError
from satzilla.solvers.running.child import Child, run_to_end


def complain():
    warnings.warn("mind the gap", UserWarning, stacklevel=1)
    raise InputError("no good", "a.cnf", 3)


def unsendable():
    return lambda: None


def meet(folder, name, count):
    """Ends only if so many calls run at once."""
    Path(folder, name).touch()
    while len(list(Path(folder).iterdir())) < count:
        time.sleep(0.01)
    return name


def hang_once(note):
    """The first call forks a run that hangs, and writes down the launcher and the run. A later one returns."""

    def hang():
        Path(f"{note}.part").write_text(f"{os.getppid()} {os.getpid()}")
        Path(f"{note}.part").rename(note)
        time.sleep(1000)

    return "again" if Path(note).exists() else run_to_end(Child(hang)).outcome


def read(instance):
    return instance.path, list(instance.formula().clauses())
