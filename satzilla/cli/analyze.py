"""`satzilla analyze`."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from satzilla.analysis.defaults import FAST_SELECTOR, SIMILARITY, TITLES
from satzilla.cli import options
from satzilla.solvers.files import check_output, check_output_folder

if TYPE_CHECKING:
    from satzilla.analysis.results import Analysis
    from satzilla.analysis.summary import Table

_OVERVIEW_ROWS = 12  # of each table but the solvers'
_DETAILS = ("solvers_by_answer", "solvers_by_family", "unique")  # printed only on request


@click.command("analyze")
@options.source
@click.option("--add", multiple=True, metavar="NAME", help="Show what this solver adds to the others. Repeatable.")
@click.option("--portfolio", metavar="P", help="Analyse this trained portfolio and its solvers.")
@click.option("--stages", is_flag=True, help="Show where a portfolio's time goes, and which features matter.")
@click.option("--retrain", is_flag=True, help="Retrain a selector without each solver (slow).")
@click.option("--selector", metavar="NAME", help=f"For --retrain and --stages.  [default: {FAST_SELECTOR}]")
@click.option(
    "--similarity",
    type=click.FloatRange(-1, 1),
    default=SIMILARITY,
    metavar="RHO",
    show_default=True,
    help="The rank correlation at which solvers form a cluster.",
)
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print one table as CSV.")
@click.option("--latex", "as_latex", is_flag=True, help="Print one table as LaTeX.")
@click.option(
    "--table", type=click.Choice(list(TITLES)), metavar="NAME", help=f"Print all of one: {', '.join(TITLES)}."
)
@click.option("--html", metavar="F", help="Write an interactive page.")
@click.option("--figures", metavar="DIR", help="Write figures as SVG and PDF.")
def command(
    as_json: bool, as_csv: bool, as_latex: bool, table: str | None, html: str | None, figures: str | None, **asked: Any
) -> None:
    """Show what each solver contributes to a portfolio."""
    from satzilla.api.analyze import analyze
    from satzilla.cli.progress import progress_bar

    if as_json + as_csv + as_latex > 1 or (as_json and table):
        raise click.UsageError("choose one of --json, --csv and --latex; --json holds every table")
    if html is not None:
        check_output(html, "web page", b"<!doctype html>", streams=True)
    if figures is not None:
        check_output_folder(figures, "figures")
    with progress_bar() as progress:
        analysis = analyze(**asked, progress=progress)
    try:
        _show(analysis, as_json, as_csv, as_latex, table)
    finally:  # a closed pipe must not cost the files
        if html:
            from satzilla.analysis.page import write_page

            write_page(analysis, html)
        if figures:
            from satzilla.analysis.figures import write_figures

            write_figures(analysis, figures)


def _show(analysis: "Analysis", as_json: bool, as_csv: bool, as_latex: bool, table: str | None) -> None:
    from satzilla.analysis import exports, summary

    if as_json:
        click.echo(json.dumps(summary.as_dict(analysis), indent=1))
    elif as_csv or as_latex:
        chosen = summary.table(analysis, table or "solvers")
        click.echo(exports.as_csv(chosen) if as_csv else exports.as_latex(chosen), nl=False)
    else:
        shown = [summary.table(analysis, table)] if table else summary.tables(analysis)
        click.echo("\n".join(map(summary.printable, summary.headline(analysis))))
        for each in shown:
            if table or each.name not in _DETAILS:
                _print(each, None if table or each.name == "solvers" else _OVERVIEW_ROWS)


def _print(table: "Table", limit: int | None) -> None:
    """Aligned columns. None is squeezed to fit the terminal, as a cut name or number would mislead."""
    from rich.cells import cell_len

    from satzilla.analysis.summary import printable

    def padded(texts: list[str], right: bool) -> list[str]:
        width = max(map(cell_len, texts))
        return [gap + text if right else text + gap for text in texts for gap in [" " * (width - cell_len(text))]]

    rows, columns = table._replace(rows=table.rows[:limit]).texts(), []
    for key, heading, numeric, cells in zip(
        table.keys, table.headings, table.numeric, zip(*rows, strict=True), strict=True
    ):
        values = [printable(value) for value, _ in cells]
        if key == "solvers" and table.name == "portfolios" and limit:
            values = list(map(printable, _changes([row[-1] for row in table.rows[:limit]])))
        column = padded([heading, *values], numeric)
        # The solvers' table is the widest, so its counts go without their intervals.
        if any(interval for _, interval in cells) and not (table.name == "solvers" and key in ("solved", "unique")):
            intervals = padded(["", *(interval for _, interval in cells)], False)
            column = [f"{value} {interval}" for value, interval in zip(column, intervals, strict=True)]
        columns.append(column)
    click.secho(f"\n{TITLES[table.name]}", bold=True)
    click.echo("\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True)))
    if len(rows) < len(table.rows):
        click.echo(f"({len(table.rows) - len(rows)} more rows with --table {table.name})")


def _changes(portfolios: list[tuple[str, ...]]) -> Iterator[str]:
    """How each portfolio differs from the one before."""
    for old, new in pairwise([(), *portfolios]):
        yield "  ".join(
            [f"+{name}" for name in new if name not in old] + [f"-{name}" for name in old if name not in new]
        )
