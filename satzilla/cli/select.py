"""`satzilla select`."""

import json
import math

import click

from satzilla.cli import options


@click.command("select")
@click.argument("portfolio", metavar="P")
@click.option("--features", required=True, metavar="CSV", help="A table of features, by instance.")
@click.option("--timeout", type=options.SECONDS, help="The time to fill.  [default: the portfolio's cutoff]")
@options.as_json
def command(portfolio: str, features: str, timeout: float | None, as_json: bool) -> None:
    """Print a solver and a schedule for each row of a feature table, in any problem domain."""
    from satzilla.api.select import select
    from satzilla.tables.csv_tables import csv_text

    selections = select(portfolio, features, timeout=timeout)
    if as_json:
        result = {
            instance: {
                "solver": solver,
                "schedule": [[name, seconds if seconds < math.inf else None] for name, seconds in schedule],
                "predictions": predictions,
            }
            for instance, (solver, schedule, predictions) in selections.items()
        }
        click.echo(json.dumps(result))
        return
    rows = (
        (instance, solver, " ".join(f"{name}:{t:g}" if t < math.inf else f"{name}:rest" for name, t in schedule))
        for instance, (solver, schedule, _) in selections.items()
    )
    click.echo(csv_text(("instance", "solver", "schedule"), rows), nl=False)
