"""`satzilla features`."""

from typing import Any

import click

from satzilla.api.features import compute_features
from satzilla.cli import options
from satzilla.cli.progress import progress_bar
from satzilla.features import GROUPS
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import check_output, write_atomically


@click.command("features")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--groups", default="all", metavar="A,B", help=f"cheap, base, all (the default) or: {', '.join(GROUPS)}.")
@click.option("-o", "--output", metavar="CSV", help="Write the CSV to this file.")
@click.option("--aslib", metavar="DIR", help="Also write the values, costs and statuses as ASlib files.")
@options.jobs
@options.scheduler
@options.cluster
@options.seed
@options.ignore_header
def command(paths: tuple[str, ...], groups: str, output: str | None, aslib: str | None, **asked: Any) -> None:
    """Print the features of CNF or network files, folders of them or list files, as CSV."""
    if output is not None:
        check_output(output, "feature table", b"instance,", {f"input {path}": path for path in paths})
    if aslib is not None:
        from satzilla.tables.aslib import check_aslib_folder

        check_aslib_folder(aslib, only_features=True)
    with progress_bar() as progress:
        features = compute_features(paths, groups, progress=progress, **asked)
    if output:
        write_atomically(output, features.csv())
    else:
        click.echo(features.csv(), nl=False)
    if aslib:
        features.write_aslib(aslib)
    if failed := len(features.errors):
        raise InputError(f"{failed} of {failed + len(features.instances)} files could not be read, and have no row")
