"""The inputs of `timing.py`."""

import random
import warnings
from pathlib import Path

import numpy as np

import satzilla
from benchmarks.hydra_formulas import colouring, model_rb, quasigroup
from satzilla.tables.csv_tables import write_csv
from tests.formulas import dimacs, xor_clauses

SOLVERS, FEATURES = 15, 40


def circuit(rng: random.Random, clauses: int) -> list[list[int]]:
    """AND and XOR gates on recent wires, with some gates fixed to their values under a hidden input."""
    values, formula = [False, *(rng.random() < 0.5 for _ in range(200))], []
    while len(formula) < clauses:
        gate = len(values)
        a, b = rng.sample(range(max(1, gate - 2000), gate), 2)
        if rng.random() < 0.3:
            values.append(values[a] != values[b])
            formula += xor_clauses([a, b, gate], 0)
        else:
            values.append(not (values[a] and values[b]))
            formula += [[gate, a], [gate, b], [-gate, -a, -b]]
        if gate < 400 and rng.random() < 0.2:
            formula.append([gate if values[gate] else -gate])
    return formula


def write_tables(folder: Path, rows: int, cutoff: float) -> None:
    """Log-normal runtimes that depend on a few of the features."""
    rng, names = np.random.default_rng(1), [f"family{row % 20}/{row}.cnf" for row in range(rows)]
    effects, features = rng.normal(0, 0.4, (5, SOLVERS)), rng.normal(size=(rows, FEATURES))
    seconds = 10 ** (2.3 + features[:, 5:6] + features[:, :5] @ effects + rng.normal(0, 0.3, (rows, SOLVERS)))
    for file, kind, table in (("runs", "solver", seconds.clip(max=cutoff)), ("features", "feature", features)):
        header = ["instance", *(f"{kind}{column}" for column in range(table.shape[1]))]
        write_csv(folder / f"{file}.csv", header, ([n, *row] for n, row in zip(names, table.tolist(), strict=True)))


def network(rng: random.Random, variables: int) -> str:
    """A Bayesian network in UAI's format, whose variables have three values and two recent parents."""
    scopes = [[*rng.sample(range(max(0, child - 6), child), min(child, 2)), child] for child in range(variables)]
    lines = ["BAYES", str(variables), " ".join(["3"] * variables), str(variables)]
    lines += [" ".join(map(str, [len(scope), *scope])) for scope in scopes]
    draws = np.random.default_rng(2)
    for scope in scopes:
        table = draws.dirichlet(np.ones(3), 3 ** (len(scope) - 1)).ravel()
        lines.append(" ".join(map(str, [len(table), *table.tolist()])))
    return "\n".join([*lines, ""])


def write_all(folder: Path, scale: int, cutoff: float) -> None:
    rng = random.Random(scale)
    (folder / "formulas").mkdir(parents=True)
    shapes = (lambda: colouring(rng, 120, 4, 8), lambda: model_rb(rng, 17), lambda: quasigroup(rng, 22, 230))
    for number in range(30 * scale):
        (folder / "formulas" / f"{number}.cnf").write_text(dimacs(shapes[number % len(shapes)]()))
    (folder / "large.cnf").write_text(dimacs(circuit(rng, 100_000 * scale)))
    (folder / "network.uai").write_text(network(rng, 2000 * scale))
    (folder / "scenario.txt").write_text("algo = builtin:cadical\ninstance_file = formulas\ncutoff_time = 1\n")
    write_tables(folder, 500 * scale, cutoff)
    source = satzilla.Source(runtimes=folder / "runs.csv", features=folder / "features.csv", cutoff=cutoff)
    with warnings.catch_warnings(action="ignore"):  # that there is no time to cross-validate
        satzilla.train(source, folder / "table.portfolio", budget=1e-3)
