"""`satzilla evaluate`."""

import json
from collections.abc import Callable, Mapping, Sequence

import click

from satzilla.api.sources import Source
from satzilla.cli import options
from satzilla.evaluation import Estimate, Evaluation, Performance
from satzilla.solvers.files import check_output


@click.command("evaluate")
@options.source
@click.option("--portfolio", metavar="P", help="Evaluate this trained portfolio, not a selector.")
@click.option("--selector", metavar="NAME", help="The selector to cross-validate, A,B or all.  [default: auto]")
@click.option("--tune", is_flag=True, help="Measure `train --tune`: tune anew within each fold.")
@click.option("--tune-fits", type=click.IntRange(1), metavar="N", help="Tune with so many fits.  [default: 40]")
@click.option("--hold-out-families", is_flag=True, help="Make the folds of whole folders.")
@click.option("--schedules", type=click.Path(dir_okay=False), metavar="F", help="Write the schedules as JSON.")
@options.as_json
def command(
    source: Source,
    portfolio: str | None,
    selector: str | None,
    tune: bool,
    tune_fits: int | None,
    hold_out_families: bool,
    schedules: str | None,
    as_json: bool,
) -> None:
    """Measure a selector by cross-validation, or a trained portfolio, against the single and the virtual best."""
    from satzilla.api.evaluate import compare, evaluate, write_schedules
    from satzilla.cli.progress import progress_bar

    if schedules is not None:
        check_output(schedules, "schedule file", b"{", streams=True)
    if selector and not portfolio and (selector == "all" or "," in selector):
        if schedules or tune or tune_fits:
            raise click.UsageError(f"{'--schedules' if schedules else '--tune'} needs one selector")
        names = None if selector == "all" else [name.strip() for name in selector.split(",")]
        with progress_bar() as progress:
            results = compare(source, names, hold_out_families=hold_out_families, progress=progress)
        if as_json:
            click.echo(json.dumps({name: result.as_dict() for name, result in results.items()}, indent=1))
        else:
            _print_table(results)
        return
    with progress_bar() as progress:
        result = evaluate(
            source,
            portfolio,
            selector=selector,
            tune=tune_fits or tune,
            hold_out_families=hold_out_families,
            progress=progress,
        )
    if as_json:
        click.echo(json.dumps(result.as_dict(), indent=1))
    else:
        print_evaluation(result)
    if schedules:
        write_schedules(result, schedules)


def print_evaluation(evaluation: Evaluation) -> None:
    """The table of portfolio, single best and virtual best."""
    _print_table({"portfolio": evaluation})
    if evaluation.cutoff is not None:
        stages = [(name, stage) for name, stage in evaluation.stages.items() if stage.mean_seconds or stage.solved]
        parts = (f"{name} {_number(stage.mean_seconds)} s ({stage.solved} solved)" for name, stage in stages)
        click.echo(f"Mean time by stage: {', '.join(parts) or 'none'}.")


def _print_table(results: Mapping[str, Evaluation]) -> None:
    first = next(iter(results.values()))
    timed = first.cutoff is not None
    sides = {name: result.portfolio for name, result in results.items()}
    sides |= {f"single best ({first.single_best_solver})": first.single_best, "virtual best": first.virtual_best}

    def row(name: str, side: Performance) -> list[str]:
        costs = [side.par10, side.par2] if timed else [side.par10]
        gap = _cells(side.closed_gap, "{:.3f}".format) if side.closed_gap else ("-", "")
        return [name, *(cell for cost in costs for cell in _cells(cost, _number)), str(side.solved), *gap]

    heading = ["", *(["PAR10", "", "PAR2", ""] if timed else ["quality", ""]), "solved", "closed gap", ""]
    cutoff = f", cutoff {first.cutoff:g} s" if timed else ""
    click.echo(f"{first.scenario}: {first.instances} instances{cutoff}; {first.method}; 95% intervals in brackets.")
    _print_rows([heading, *(row(*side) for side in sides.items())])
    if first.left_out:
        click.echo(f"Left out: {first.left_out} instances that no solver solves.")
    if first.capped_runs:
        click.echo(f"{first.capped_runs} runs were stopped below the cutoff and count as unsolved in every row.")


def _print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Figures to the right; names and intervals, which have no heading, to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, rows[0], strict=True)
        click.echo(" ".join(cell.rjust(n + 1) if title else cell.ljust(n) for cell, n, title in cells).rstrip())


def _cells(estimate: Estimate, shown: Callable[[float], str]) -> tuple[str, str]:
    low, high = shown(estimate.low), shown(estimate.high)
    return shown(estimate.value), "" if low == high else f"[{low}, {high}]"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
