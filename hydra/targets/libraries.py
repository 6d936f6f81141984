"""Libraries that a function imports as it runs. Its worker loads them too, so that later runs start with them."""

import contextlib
import importlib
import itertools
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_INSTALLED = tuple(
    f"{folder}{os.sep}"
    for folder in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
)
_tried: set[str] = set()


def noting_imports(work: Callable[[], T]) -> tuple[T, list[str]]:
    """In a run's own process: what `work` returns, and the modules that it imported and that are safe to load early.

    The user's own modules are not, as a run may have written them. None is if the work sets an environment variable,
    since that is how a library is told how to load.
    """
    before, prepared = len(sys.modules), False  # a copy of the names would make the fork copy hundreds of pages

    def watch(event: str, _: object) -> None:
        nonlocal prepared
        if event in ("os.putenv", "os.unsetenv"):
            codes = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
            loading = next((code.co_filename for code in codes if code.co_name == "<module>"), "")
            prepared |= not loading.startswith(_INSTALLED)

    sys.addaudithook(watch)
    value = work()
    new = [] if prepared else [*itertools.islice(reversed(sys.modules), max(0, len(sys.modules) - before))][::-1]
    return value, [name for name in new if str(getattr(sys.modules[name], "__file__", "")).startswith(_INSTALLED)]


def load(modules: Iterable[str]) -> bool:
    """In the worker. Returns whether any of them is new."""
    count = len(sys.modules)
    for name in modules:
        if name not in _tried:
            _tried.add(name)
            with contextlib.suppress(Exception):  # then each run imports it for itself
                importlib.import_module(name)
    return len(sys.modules) > count
