"""`satzilla features`."""

from pathlib import Path
from typing import Any

import click

from satzilla.api.features import compute_features
from satzilla.cli import options
from satzilla.cli.progress import progress_bar
from satzilla.features import GROUPS
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import write_atomically
from satzilla.solvers.instances import SUFFIXES


@click.command("features")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--groups", default="all", metavar="A,B", help=f"cheap, base, all (the default) or: {', '.join(GROUPS)}.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the CSV to this file.")
@click.option("--aslib", metavar="DIR", help="Also write the values, costs and statuses as ASlib files.")
@options.jobs
@options.scheduler
@options.cluster
@options.seed
@options.ignore_header
def command(paths: tuple[str, ...], groups: str, output: Path | None, aslib: str | None, **asked: Any) -> None:
    """Print the features of CNF files, folders of them or list files, as CSV."""
    if output:
        _check_output(output, paths)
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


def _check_output(output: Path, paths: tuple[str, ...]) -> None:
    """Before the work, so that neither it nor an input is lost."""
    if not output.parent.is_dir():
        raise InputError("no such folder", output.parent)
    if output.exists() and not output.is_file():
        raise InputError("not a regular file; without -o the table goes to standard output", output)
    if output.name.lower().endswith(SUFFIXES) or output.resolve() in {Path(path).resolve() for path in paths}:
        raise InputError("-o names a formula or a list of them, which the table would overwrite", output)
