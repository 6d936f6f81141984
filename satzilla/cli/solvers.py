"""`satzilla solvers`."""

import click

from satzilla.api.solvers import list_solvers
from satzilla.cli import options
from satzilla.solvers.base import Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import unknown_name


@click.command("solvers")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.solver_file
def command(names: tuple[str, ...], solver_file: str | None) -> None:
    """List the solvers and their parameters, or only the named ones."""
    solvers = list_solvers(solver_file)
    names = tuple(name.lower() if name not in solvers and name.lower() in solvers else name for name in names)
    for name in set(names) - solvers.keys():
        raise InputError(unknown_name("solver", name, solvers))
    width = max(map(len, names or solvers))
    for name in names or solvers:
        click.echo(f"{name:<{width}}  {_summary(solvers[name])}")
    for solver in (solvers[name] for name in names or solvers):
        if solver.engine.parameters and (names or solver.name == solver.engine.name):
            click.echo(f"\nParameters of {solver.name}, as name=value, range and meaning:")
            for parameter in solver.engine.parameters:
                setting = f"{parameter.name}={solver.settings.get(parameter.name, parameter.default)}"
                click.echo(f"  {setting:<26} {parameter.domain:<14} {parameter.help}".rstrip())


def _summary(solver: Solver) -> str:
    engine = solver.engine
    traits = ["complete" if engine.complete else "incomplete", *["proofs"] * engine.proves]
    what = engine.description if solver.name == engine.name else f"a configuration of {engine.name}"
    return f"{what} ({', '.join(traits)})"
