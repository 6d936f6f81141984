"""`satzilla configure`."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

from satzilla.cli import options
from satzilla.hydra.methods import METHODS

if TYPE_CHECKING:
    from satzilla.api.configure import Configured

_SHOWN_CHANGES = 10


@click.command("configure")
@click.argument("scenario")
@click.option("--method", default="smac", metavar="M", show_default=True, help=f"One of {', '.join(METHODS)}.")
@click.option("--budget", type=options.SECONDS, help="Wall time, in place of the scenario's budget.")
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Target runs, in place of the scenario's budget.")
@click.option("--restarts", type=click.IntRange(1), default=1, metavar="K", help="Split the budget among K searches.")
@click.option("--no-capping", "capping", flag_value=False, default=True, help="Give every run the whole cutoff.")
@click.option("--sample-size", type=click.IntRange(1), metavar="N", help="Runs of each configuration, where fixed.")
@click.option("--synchronous", "delayed", flag_value=False, default=True, help="cmaes and de wait for each generation.")
@click.option("--measure-ablation", is_flag=True, help="Also run each step of the ablation on the training set.")
@click.option("-o", "--output", metavar="DIR", help="For the result files.  [default: outdir, or the work folder]")
@click.option("--fresh", is_flag=True, help="Search anew, and do not resume.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Runs at once.  [default: the cores; 1 for a wrapper]"
)
@options.scheduler
@options.cluster
@options.seed
@options.work
@options.solver_file
@options.ignore_header
@options.as_json
def command(scenario: str, budget: float | None, runs: int | None, as_json: bool, **asked: Any) -> None:
    """Tune the parameters of a solver or any other program."""
    from satzilla.api.configure import configure
    from satzilla.cli.progress import progress_bar

    if budget or runs:
        asked |= {"wall_seconds": budget or math.inf, "runs": runs or math.inf, "cpu_seconds": math.inf}
    with progress_bar() as progress:
        result = configure(scenario, progress=progress, **{k: v for k, v in asked.items() if v is not None})
    click.echo(json.dumps(_as_dict(result), indent=1) if as_json else "\n".join(_lines(result)))


def _as_dict(result: "Configured") -> dict[str, Any]:
    def finite(record: Any, *names: str) -> dict[str, float | None]:
        numbers = {name: getattr(record, name) for name in names}
        return {name: n if n is not None and math.isfinite(n) else None for name, n in numbers.items()}

    return {
        "incumbent": result.incumbent,
        **finite(result, "runs", "train_cost", "test_cost", "default_test_cost", "train_runs", "resumed_runs"),
        "ablation": [
            {"changed": change.changed, **finite(change, "predicted_cost", "share", "measured_cost")}
            for change in result.ablation
        ],
        "files": list(map(str, result.files)),
    }


def _lines(result: "Configured") -> list[str]:
    from satzilla.hydra.results.files import as_text

    changed = {name: value for name, value in result.incumbent.items() if result.default.get(name) != value}
    lines = [
        f"Incumbent: {as_text(changed) or 'the default'}",
        f"Runs: {result.runs}" + (f" ({result.resumed_runs} resumed)" if result.resumed_runs else ""),
        f"Training cost: {result.train_cost:.4g} over {result.train_runs} runs",
    ]
    if result.test_cost is None or result.default_test_cost is None:
        lines.append("Test cost: not measured, as the scenario has no test_instance_file")
    else:
        verdict = ", so keep the default" if result.test_cost > result.default_test_cost else ""
        lines.append(f"Test cost: {result.test_cost:.4g}; the default's is {result.default_test_cost:.4g}{verdict}")
    if result.ablation:
        lines += ["", "Changes from the default, by the model's estimate:", "     cost  of gain"]
    for change in result.ablation[:_SHOWN_CHANGES]:
        share = "" if math.isnan(change.share) else f"{change.share:.0%}"
        measured = "" if change.measured_cost is None else f"  (measured: {change.measured_cost:.4g})"
        lines.append(f"{change.predicted_cost:9.4g} {share:>8}  {as_text(change.changed)}{measured}")
    return [*lines, "", *(f"Wrote {file}" for file in result.files)]
