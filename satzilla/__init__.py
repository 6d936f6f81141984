"""A portfolio SAT solver and algorithm-selection toolkit. Each name is imported when it is first used."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from satzilla.api.mpe import mpe as mpe
    from satzilla.api.solve import solve as solve

_MODULES = {
    "solve": "api.solve",
    "Solution": "solving.solution",
    "mpe": "api.mpe",
    "Explanation": "solving.explaining",
    "ImpossibleEvidenceError": "solving.explaining",
    "read_network": "solvers.mpe.reading",
    "train": "api.train",
    "evaluate": "api.evaluate",
    "select": "api.select",
    "analyze": "api.analyze",
    "compute_features": "api.features",
    "configure": "api.configure",
    "grow_portfolio": "api.hydra",
    "list_solvers": "api.solvers",
    "GaussianProcess": "gp.regressor",
    "Source": "api.sources",
    "load_scenario": "api.sources",
    "Scenario": "scenario",
    "Portfolio": "portfolio",
    "Outcome": "solvers.base",
    "InputError": "solvers.errors",
    "SatzillaWarning": "solvers.errors",
    "read_dimacs": "solvers.dimacs",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'satzilla' has no attribute {name!r}")
    return getattr(importlib.import_module(f"satzilla.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
