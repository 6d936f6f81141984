"""`satzilla hydra`."""

from typing import TYPE_CHECKING, Any

import click

from satzilla.api.sources import Source
from satzilla.cli import options

if TYPE_CHECKING:
    from satzilla.hydra.growth.ledger import Round


@click.command("hydra")
@options.source
@click.option("-o", "--output", required=True, metavar="P", help="The portfolio file, rewritten after each round.")
@click.option("--budget", required=True, type=options.SECONDS, help="Wall time, with that of the runs it resumes.")
@click.option("--portfolio", metavar="P", help="Start from this portfolio's members, and any in --solvers.")
@click.option("--spaces", metavar="A,B", help="The solvers to configure.  [default: the starting members' engines]")
@click.option("--selector", default="auto", metavar="NAME", show_default=True, help="How to choose among solvers.")
@click.option("--aslib", metavar="DIR", help="Also write the members' runs and the features as an ASlib scenario.")
def command(source: Source, output: str, aslib: str | None, **asked: Any) -> None:
    """Grow a portfolio by configuring solvers on the CNF files that it does badly. The same command resumes."""
    from satzilla.api.hydra import grow_portfolio
    from satzilla.cli.evaluate import print_evaluation
    from satzilla.cli.progress import progress_bar
    from satzilla.hydra.results.files import as_text
    from satzilla.tables.aslib import check_aslib_folder, write_aslib

    if aslib:
        check_aslib_folder(aslib)
    with progress_bar() as progress:
        grown = grow_portfolio(source, output, progress=progress, on_round=lambda r: click.echo(_text(r)), **asked)
    click.echo(f"\nWrote {output}, with {', '.join(grown.portfolio.policy.solvers)}.")
    for name, settings in grown.additions.items():
        click.echo(f"  {name}: {as_text(settings) or 'the defaults'}")
    print_evaluation(grown.evaluation)
    if aslib:
        write_aslib(grown.scenario, aslib)


def _text(record: "Round") -> str:
    head = f"Round {record.number}, {record.seconds:.0f} s: held-out PAR10 {record.cost:.3g}"
    lines = [f"{head}, gain {record.gain:.0%}, from {record.runs} runs of {record.space}" if record.number else head]
    rejected = [name for name in record.tried if name not in record.members]
    lists = {"added": record.added, "rejected": rejected, "dropped": record.dropped, "members": record.members}
    return "\n".join([*lines, *(f"  {label}: {', '.join(names)}" for label, names in lists.items() if names)])
