"""The solvers that are available."""

from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import load_catalog
from satzilla.solvers.files import StrPath


def list_solvers(solver_file: StrPath | None = None) -> dict[str, Solver]:
    """The built-in solvers and those of `solver_file`, by name. `solver.engine.parameters` lists what can be set."""
    catalog = load_catalog(solver_file)
    return {name: catalog[name] for name in catalog}
