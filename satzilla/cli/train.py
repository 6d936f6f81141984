"""`satzilla train`."""

import click

from satzilla.api.sources import Source
from satzilla.cli import options


@click.command("train")
@options.source
@click.option("-o", "--output", required=True, metavar="P", help="The portfolio file to write.")
@click.option("--selector", default="auto", metavar="NAME", show_default=True, help="How to choose among solvers.")
@click.option("--tune", is_flag=True, help="Search for a better selector and settings, on inner folds.")
@click.option("--tune-fits", type=click.IntRange(1), metavar="N", help="Tune with so many fits.  [default: 40]")
@click.option("--budget", type=options.SECONDS, help="Wall time for everything.  [default: no limit]")
@click.option("--all-runs", is_flag=True, help="Run every solver on every instance, not only the runs that matter.")
@click.option("--aslib", metavar="DIR", help="Also write the runs and features as an ASlib scenario.")
def command(
    source: Source,
    output: str,
    selector: str,
    tune: bool,
    tune_fits: int | None,
    budget: float | None,
    all_runs: bool,
    aslib: str | None,
) -> None:
    """Train a portfolio on CNF files, networks, an ASlib folder or CSV tables. The same command resumes."""
    from satzilla.api.train import train
    from satzilla.cli.evaluate import print_evaluation
    from satzilla.cli.progress import progress_bar
    from satzilla.tables.aslib import check_aslib_folder, write_aslib

    if aslib is not None:
        check_aslib_folder(aslib)
    with progress_bar() as progress:
        trained = train(
            source,
            output,
            selector=selector,
            tune=tune_fits or tune,
            budget=budget,
            all_runs=all_runs,
            progress=progress,
        )
    if trained.choice:
        click.echo(trained.choice.summary(selector))
    click.echo(f"Wrote {output}, with {', '.join(trained.portfolio.policy.solvers)}.")
    if trained.evaluation:
        print_evaluation(trained.evaluation)
    if aslib:
        write_aslib(trained.scenario, aslib)
