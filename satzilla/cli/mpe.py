"""`satzilla mpe`."""

import json
import math
from collections.abc import Iterator
from typing import Any

import click

from satzilla.cli import options
from satzilla.cli.solve import parsed_settings, start_time
from satzilla.solvers.errors import warn
from satzilla.solvers.mpe.reading import evidence_beside, read_network
from satzilla.solving.explaining import DEFAULT_SECONDS, Explanation, ImpossibleEvidenceError, explain_here
from satzilla.solving.solution import Request


@click.command("mpe")
@click.argument("model")
@click.option("--evidence", metavar="F", help="A UAI evidence file, or NAME=VALUE lines.")
@click.option("--timeout", type=options.SECONDS, help=f"Wall time.  [default: {DEFAULT_SECONDS:g} s of search]")
@click.option("--portfolio", metavar="P", help="A file that `train` or `hydra` made from networks.")
@click.option("--solver", metavar="NAME", help="Run this solver.  [default: hybrid]")
@click.option("--param", multiple=True, metavar="K=V", help="Set a parameter of the solver. May be repeated.")
@click.option("--memory", type=click.IntRange(1), metavar="MB", help="For all solvers.  [default: 80% of all]")
@options.seed
@options.solver_file
@options.as_json
def command(model: str, evidence: str | None, param: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Find the most probable explanation of a UAI or BIF network, or of standard input for -."""
    started, request = start_time("mpe"), Request(parameters=parsed_settings(param), **given)
    if evidence is None and (beside := evidence_beside(model)):
        warn(f"{beside} is not used: give it as --evidence if it should be")
    try:
        found = explain_here(lambda: read_network(model, evidence), request, started)
    except ImpossibleEvidenceError as error:
        raise ImpossibleEvidenceError(str(error), evidence or model) from None
    if found.assignment is None:
        warn("no possible assignment was found, though one may exist: allow a longer --timeout")
    click.echo(json.dumps(found._asdict()) if as_json else "\n".join(_lines(found)))


def _lines(found: Explanation) -> Iterator[str]:
    if found.log_probability is None or found.assignment is None:
        yield "unknown"
        return
    yield f"log probability {found.log_probability:.12g} (log10 {found.log_probability / math.log(10):.12g})"
    yield "proved optimal" if found.optimal else "the best found; not proved optimal"
    if found.named:
        yield from (f"{name}={state}" for name, state in found.named.items())
    else:
        yield " ".join(map(str, found.assignment))
