"""The configurators. Each is a lane over a `Study`, and knows nothing of processes, journals or clocks."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import unknown_name

if TYPE_CHECKING:
    from satzilla.hydra.lanes import Lane
    from satzilla.hydra.study import Study

METHODS = {
    "random": "random_search:random_search",
    "hill-climb": "ils:hill_climb",
    "basic-ils": "ils:basic_ils",
    "paramils": "ils:focused_ils",
    "gga": "gga:gga",
    "frace": "racing:frace",
    "irace": "irace:irace",
    "roar": "intensify:roar",
    "smac": "smac:smac",
    "spo": "spo:spo",
    "rembo": "rembo:rembo",
    "boms": "boms:boms",
    "cmaes": "evolution:cmaes",
    "de": "evolution:de",
}


def find_method(name: str) -> Callable[["Study"], "Lane[None]"]:
    if name.lower() not in METHODS:
        raise InputError(unknown_name("method", name, METHODS))
    module, _, function = METHODS[name.lower()].partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)
