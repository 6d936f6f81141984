"""A space from a file, a solver, a parameter table or a ConfigSpace object."""

import itertools
import os
from collections.abc import Sequence
from typing import Any

from satzilla.hydra.spaces.irace import DECLARATION, read_irace, without_comment
from satzilla.hydra.spaces.space import Space
from satzilla.solvers.base import Solver
from satzilla.solvers.declarations import declare, parents_first
from satzilla.solvers.errors import InputError, located
from satzilla.solvers.files import StrPath, read_lines
from satzilla.solvers.parameters import Parameter
from satzilla.solvers.pcs import read_declarations


def as_space(source: "Space | StrPath | Sequence[Parameter] | Any") -> Space:
    if isinstance(source, Space):
        return source
    if isinstance(source, str | os.PathLike):
        return read_space(source)
    if hasattr(source, "forbidden_clauses"):
        from satzilla.hydra.spaces.config_space import from_config_space

        return from_config_space(source)
    table: dict[str, Parameter] = {}
    for parameter in source:
        if not isinstance(parameter, Parameter):
            raise InputError("a space is a parameter file, a list of `Parameter`s or a `ConfigurationSpace`")
        declare(table, parameter)
    parents = {name: [need.parent for need in itertools.chain(*p.active_if)] for name, p in table.items()}
    for unknown in set(itertools.chain(*parents.values())) - table.keys():
        raise InputError(f"a condition names {unknown!r}, which is no parameter")
    return Space([table[name] for name in parents_first(parents)])


def read_space(path: StrPath) -> Space:
    """From a PCS file of any dialect, or from irace's parameter file."""
    if any(DECLARATION.fullmatch(without_comment(line)) for _, line in read_lines(path)):
        return read_irace(path)
    parameters, forbidden, formulas = read_declarations(path)
    for line, formula in formulas.items():
        with located(path, line):
            alone = Space(parameters, formulas=[formula])
            if not alone.legal(alone.default[None])[0]:
                raise InputError("the default configuration is forbidden by this clause")
    return Space(parameters, forbidden, formulas=list(formulas.values()))


def solver_space(solver: Solver) -> Space:
    """All the parameters of the solver's engine, with the solver's own settings as their defaults."""
    if not solver.engine.parameters:
        raise InputError(f"solver {solver.name} has no parameters to configure")
    table = [p._replace(default=p.parse(solver.settings.get(p.name, p.default))) for p in solver.engine.parameters]
    return Space(table, solver.engine.forbidden)
