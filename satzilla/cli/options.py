"""Options that several commands share."""

import functools
import math
from collections.abc import Callable
from typing import Any

import click


class _Seconds(click.ParamType):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds = click.FLOAT.convert(value, param, ctx)
        if not 0 < seconds < math.inf:
            self.fail(f"expected a positive number of seconds, not {value}", param, ctx)
        return seconds


SECONDS = _Seconds()

jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Runs at once.  [default: the usable cores]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
cluster = click.option("--cluster", metavar="KIND,K=V", help="Start workers as batch jobs: slurm,cores=16,memory=64GB.")
seed = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="The random seed.")
work = click.option("--work", metavar="DIR", help="The folder of the run store.  [default: your data folder]")
solver_file = click.option("--solver-file", metavar="TOML", help="Declares external solvers and configurations.")
ignore_header = click.option("--ignore-header", is_flag=True, help="Read CNF files whatever their header declares.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_SOURCE_OPTIONS = (
    click.argument("paths", nargs=-1, metavar="SOURCE..."),
    click.option("--runtimes", metavar="CSV", help="A table of runtimes, in place of SOURCE."),
    click.option("--features", metavar="CSV", help="A table of features, to go with --runtimes."),
    click.option("--cutoff", type=SECONDS, help="CPU seconds for each run.  [default: the scenario's, or 10]"),
    click.option("--solvers", metavar="A,B", help="Use only these solvers."),
    click.option("--groups", metavar="A,B", help="The feature groups to compute for CNF files."),
    click.option("--answers", metavar="CSV", help="Known answers: a CNF file and SAT or UNSAT on each line."),
    click.option("--memory", type=click.IntRange(1), metavar="MB", help="For each run.  [default: a share of all]"),
    jobs,
    scheduler,
    cluster,
    seed,
    work,
    solver_file,
    ignore_header,
)


def source(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add SOURCE and its options, and pass them to the command as one `Source` named `source`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> Any:
        from dataclasses import fields

        from satzilla.api.sources import Source

        return command(source=Source(**{field.name: given.pop(field.name) for field in fields(Source)}), **given)

    return functools.reduce(lambda function, option: option(function), reversed(_SOURCE_OPTIONS), gathered)
