"""`satzilla solve`."""

import math
import os
import sys
import time
from collections.abc import Iterator
from typing import Any

import click

from satzilla.cli import options
from satzilla.solvers.base import Outcome
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solving.driver import check_proof_path, solve_here
from satzilla.solving.solution import Request, Solution

VERDICTS = {Outcome.SAT: ("SATISFIABLE", 10), Outcome.UNSAT: ("UNSATISFIABLE", 20), Outcome.UNKNOWN: ("UNKNOWN", 0)}
LITERALS_PER_LINE = 10
SLOTS_SHOWN = 12


@click.command("solve")
@click.argument("file")
@click.option("--portfolio", metavar="P", help="A file from `train` or `hydra`.  [default: the shipped one]")
@click.option("--solver", metavar="NAME", help="Run this one solver instead.")
@click.option("--param", multiple=True, metavar="K=V", help="Set a parameter of --solver. May be repeated.")
@click.option("--timeout", type=options.SECONDS, help="Wall time.  [default: no limit]")
@click.option("--jobs", type=click.IntRange(1), default=1, metavar="N", help="Run the best N solvers at once.")
@click.option("--memory", type=click.IntRange(1), metavar="MB", help="For all solvers.  [default: 80% of all]")
@click.option("--proof", metavar="F", help="On UNSAT, write a DRAT proof. Only solvers that can are used.")
@click.option("--explain", is_flag=True, help="Show the predictions, the schedule and what ran.")
@options.seed
@options.solver_file
@options.ignore_header
def command(file: str, param: tuple[str, ...], explain: bool, ignore_header: bool, **given: Any) -> int:
    """Solve a DIMACS file, or standard input for -. Exits with 10 (SAT), 20 (UNSAT) or 0 (unknown)."""
    started, request = start_time("solve"), Request(parameters=parsed_settings(param), **given)
    check_proof_path(request, file)
    solution = solve_here(lambda: read_dimacs(file, ignore_header), request, started)
    comments = [*_explanation(solution)] if explain else []
    if solution.solver:
        comments.append(f"solved by {solution.solver} in {solution.seconds:.2f} s")
    elif solution.turns and solution.turns[-1].outcome == Outcome.UNKNOWN:
        comments.append(f"{solution.turns[-1].name} gave up")
    verdict, code = VERDICTS[solution.outcome]
    try:
        sys.stdout.write("".join(f"c {' '.join(line.splitlines())}\n" for line in comments) + f"s {verdict}\n")
        if solution.model is not None:
            sys.stdout.write(_value_lines(solution.model))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, and the exit code still tells the answer
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return code


def start_time(name: str) -> float:
    """On the monotonic clock. Start-up counts if this process was started for the command."""
    return time.monotonic() - (time.process_time() if sys.argv[1:2] == [name] else 0)


def parsed_settings(param: tuple[str, ...]) -> dict[str, str]:
    if malformed := [setting for setting in param if "=" not in setting]:
        raise click.UsageError(f"--param takes NAME=VALUE, not {malformed[0]!r}")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in param)}


def _value_lines(model: list[int]) -> str:
    lines, rest = divmod(len(model), LITERALS_PER_LINE)
    return (("v" + " %d" * LITERALS_PER_LINE + "\n") * lines + "v" + " %d" * rest + " 0\n") % tuple(model)


def _explanation(solution: Solution) -> Iterator[str]:
    if solution.predictions:
        yield f"predictions ({solution.prediction_unit}):"
        yield from (f"  {name:<20}{value:10.3f}" for name, value in solution.predictions.items())
    elif not solution.schedule:
        yield "no prediction was needed"
    if solution.schedule:
        slots = [f"{name} {seconds:.3g} s" if seconds < math.inf else name for name, seconds in solution.schedule]
        shown = slots if len(slots) <= SLOTS_SHOWN else [*slots[: SLOTS_SHOWN - 2], "...", slots[-1]]
        yield f"schedule: {', '.join(shown)} until the end"
    yield "ran:"
    for name, outcome, seconds, detail in solution.turns:
        yield f"  {name:<20}{seconds:10.3f} s  {'time up' if outcome == Outcome.TIMEOUT else outcome} {detail}".rstrip()
