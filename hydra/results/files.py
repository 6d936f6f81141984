"""The files that a search writes."""

import json
import math
import tomllib
from collections.abc import Sequence
from pathlib import Path

from satzilla.hydra.problem import Problem, Spent
from satzilla.hydra.results.ablation import Change
from satzilla.hydra.tuning import Step
from satzilla.solvers.base import Solver
from satzilla.solvers.files import StrPath, read_text, replacing, write_atomically
from satzilla.solvers.parameters import Settings
from satzilla.tables.csv_tables import write_csv


def as_text(settings: Settings) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def write_trajectory(path: Path, trajectory: Sequence[Step], problem: Problem) -> None:
    names = [parameter.name for parameter in problem.space.parameters]
    rows = [[*spent, best.cost, best.runs, *map(best.settings.get, names)] for spent, best in trajectory]
    write_csv(path, [*Spent._fields, "train_cost", "incumbent_runs", *names], rows)


def plot_trajectory(path: Path, trajectory: Sequence[Step], end: Spent, problem: Problem) -> None:
    from matplotlib.figure import Figure

    objective, figure = problem.objective, Figure(figsize=(6, 3.5))
    steps = [(spent.cpu_seconds, best.cost) for spent, best in trajectory if math.isfinite(best.cost)]
    times, costs = [time for time, _ in steps], [cost for _, cost in steps]
    axes = figure.subplots()
    if steps:
        axes.step([*times, end.cpu_seconds], [*costs, costs[-1]], where="post", marker="o", markevery=slice(-1))
        axes.set_yscale("log" if 0 < 10 * min(costs) < max(costs) else "linear")
    unit = f"PAR{objective.penalty:g} (s)" if objective.runtime else "quality"
    axes.set(xlabel="CPU seconds spent", ylabel=f"training {unit}", title="Each incumbent's cost when it took over")
    with replacing(path) as scratch:
        figure.savefig(scratch, format="svg", metadata={"Date": None}, bbox_inches="tight")


def write_ablation(path: Path, changes: Sequence[Change]) -> None:
    rows = [[as_text(c.changed), c.predicted_cost, c.share, c.measured_cost] for c in changes]
    write_csv(path, ["change", "predicted_cost", "share_of_gain", "measured_cost"], rows)


def write_solver_file(path: Path, solver: Solver, declared_in: StrPath | None) -> None:
    """An external program's declaration is repeated, with its paths made absolute."""
    engine, tables = solver.engine.name, {}
    if solver.engine.external and declared_in:
        folder, table = Path(declared_in).absolute().parent, tomllib.loads(read_text(declared_in))["solvers"][engine]
        words = map(str, table["command"])
        table["command"] = [str(folder / word) if word and (folder / word).is_file() else word for word in words]
        tables[engine] = table | ({"pcs": str(folder / table["pcs"])} if "pcs" in table else {})
    tables[solver.name] = {"base": engine, "settings": solver.active_settings()}
    lines = []
    for name, table in tables.items():
        settings = table.pop("settings", {})
        for heading, values in ((_toml(name), table), (f"{_toml(name)}.settings", settings)):
            lines += [f"[solvers.{heading}]", *(f"{_toml(key)} = {_toml(value)}" for key, value in values.items()), ""]
    write_atomically(path, "\n".join(lines))


def _toml(value: object) -> str:
    """JSON's strings, numbers, booleans and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
