"""Reading an ASlib folder."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from satzilla.scenario import Scenario
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath
from satzilla.tables.aslib.arff_files import open_arff
from satzilla.tables.aslib.description import DESCRIPTION, Description, Extras, read_description, read_extras
from satzilla.tables.grid import MAX_VALUE, Grid, folders_of, spread

RUN_STATUSES = ("ok", "timeout", "memout", "not_applicable", "crash", "other")
_OK, _TIMEOUT, _NOT_RUN = (RUN_STATUSES.index(status) for status in ("ok", "timeout", "not_applicable"))


def read_aslib(folder: StrPath) -> Scenario:
    """Read a scenario's primary measure, features, folds and known answers. Of repeated runs, the first counts."""
    folder = Path(folder)
    about, extras = read_description(folder), read_extras(folder)
    scenario = _read_runs(folder / "algorithm_runs.arff", about, extras)
    instances = scenario.instances
    truth = _Columns(folder / "ground_truth.arff", instances)
    answers = truth.labels("satunsat")
    scenario = replace(
        _with_features(scenario, folder, about),
        folds=_read_folds(folder / "cv.arff", instances),
        families=truth.labels("family") or (None if extras else folders_of(instances)),
        answers=answers and tuple(text.upper() if text.upper() in ("SAT", "UNSAT") else "" for text in answers),
    )
    if extras is None:
        return scenario
    return replace(
        scenario,
        incomplete=frozenset(extras.incomplete),
        resumes=extras.resumes,
        solver_definitions=extras.solver_definitions,
    )


def _read_runs(path: Path, about: Description, extras: Extras | None) -> Scenario:
    grid, values, statuses, repetitions = Grid(path), array("d"), array("b"), array("d")
    with open_arff(path) as table:
        wanted = ("instance_id", "algorithm", "repetition", about.measure, "runstatus")
        positions = [table.position(name) for name in wanted]
        for lines, columns in table.batches:
            instances, solvers, turns, measures, outcomes = (columns[position] for position in positions)
            for name, column in (("instance", instances), ("algorithm", solvers), ("repetition", turns)):
                if None in column:
                    raise InputError(f"the {name} is missing", path, lines[column.index(None)])
            codes = {status: _status_code(status, path, lines[outcomes.index(status)]) for status in set(outcomes)}
            grid.add(_labels(instances), _labels(solvers), lines)
            values.frombytes(_numbers(measures, about.measure, path).tobytes())
            repetitions.frombytes(_numbers(turns, "repetition", path).tobytes())
            statuses.fromlist(list(map(codes.__getitem__, outcomes)))
    valid = np.asarray(values) >= 0 if about.cutoff else np.abs(values) <= MAX_VALUE
    if (bad := np.flatnonzero(~valid & (np.asarray(statuses) == _OK))).size:
        raise InputError(f"a run with the status ok has the {about.measure} {values[bad[0]]}", path, grid.lines[bad[0]])
    if not values:
        raise InputError("no runs", path)
    records = grid.first_records(np.asarray(repetitions))
    if absent := np.count_nonzero(records < 0):
        warn(f"{path}: {absent} pairs of an instance and an algorithm have no run, and count as failed")
    measured, outcome = spread(values, records, 0), spread(statuses, records, _NOT_RUN)
    names = about.name, tuple(grid.rows), tuple(grid.columns)
    if about.cutoff is None:
        costs = _qualities(-measured if about.maximize else measured, outcome == _OK, path)
        return Scenario(*names, costs, None, maximize=about.maximize)
    solved = (outcome == _OK) & (measured <= about.cutoff)
    stopped_at = np.where(solved, about.cutoff, np.fmin(measured, about.cutoff))
    return Scenario(
        *names,
        np.where(solved, measured, np.inf),
        about.cutoff,
        stopped_at=stopped_at if extras and extras.stopped_at else None,
        gave_up=~np.isin(outcome, (_OK, _TIMEOUT, _NOT_RUN)) if extras and extras.gave_up else None,
    )


def _status_code(status: object, path: Path, line: int) -> int:
    if (word := str(status).lower()) not in RUN_STATUSES:
        raise InputError(f"runstatus must be one of {', '.join(RUN_STATUSES)}", path, line)
    return RUN_STATUSES.index(word)


def _qualities(costs: np.ndarray, succeeded: np.ndarray, path: Path) -> np.ndarray:
    """A failed run's recorded quality is often a placeholder such as 0, which must not win."""
    if succeeded.all():
        return costs
    if not succeeded.any():
        raise InputError("no run has the status ok", path)
    warn(f"{path}: {np.count_nonzero(~succeeded)} failed runs count as the worst quality of any successful run")
    return np.where(succeeded, costs, costs[succeeded].max())


class _Columns:
    """A file with a row for each instance, if it exists: the first repetition, in the order of the runs."""

    def __init__(self, path: Path, instances: Sequence[str]) -> None:
        self.path = path
        self.positions: dict[str, int] = {}
        first: dict[str, tuple[float, tuple[Any, ...]]] = {}
        if path.exists():
            with open_arff(path) as table:
                key = table.position("instance_id")
                repetition = table.columns.index("repetition") if "repetition" in table.columns else None
                self.positions = {name: i for i, name in enumerate(table.columns) if i not in (key, repetition)}
                for line, row in table.rows():
                    name, turn = _label(row[key]), 1.0 if repetition is None else row[repetition] or 0.0
                    if name not in first or turn < first[name][0]:
                        first[name] = turn, row
                    elif turn == first[name][0] and row != first[name][1]:
                        raise InputError(f"duplicate instance {name!r}, with other values", path, line)
        self.rows = [first[name][1] if name in first else None for name in instances]

    def _values(self, column: str) -> list[Any]:
        position = self.positions.get(column)
        return [None if row is None or position is None else row[position] for row in self.rows]

    def numbers(self, columns: Sequence[str]) -> np.ndarray:
        numbers = np.empty((len(self.rows), len(columns)))
        for position, column in enumerate(columns):
            numbers[:, position] = _numbers(self._values(column), column, self.path)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def labels(self, column: str, blank: str = "") -> tuple[str, ...] | None:
        if column not in self.positions:
            return None
        return tuple(blank if value is None else _label(value) for value in self._values(column))


def _with_features(scenario: Scenario, folder: Path, about: Description) -> Scenario:
    values, costs, status = (
        _Columns(folder / f"feature_{part}.arff", scenario.instances) for part in ("values", "costs", "runstatus")
    )
    for step in about.steps:
        if absent := [name for name in step.provides if name not in values.positions]:
            raise InputError(
                f"{absent[0]!r} is missing, which {DESCRIPTION} has step {step.name!r} provide", values.path
            )
    if values.positions and (absent_rows := values.rows.count(None)):
        warn(f"{values.path}: {absent_rows} of {len(values.rows)} instances have no row, so their features are missing")
    steps = [step.name for step in about.steps]
    statuses = [status.labels(step, "unknown") or ("ok",) * len(scenario.instances) for step in steps]
    return replace(
        scenario,
        feature_names=tuple(values.positions),
        features=values.numbers(list(values.positions)),
        steps=about.steps,
        default_steps=about.default_steps,
        step_costs=np.nan_to_num(costs.numbers(steps)),
        step_status=np.array(statuses, str).T,
    )


def _read_folds(path: Path, instances: Sequence[str]) -> np.ndarray | None:
    if not path.exists():
        return None
    folds = _Columns(path, instances).numbers(["fold"])[:, 0]
    if (bad := np.flatnonzero(~(folds >= 1) | (folds != folds.round()))).size:
        raise InputError(f"{instances[bad[0]]!r} needs a fold: a whole number from 1", path)
    return folds.astype(int)


def _numbers(values: Sequence[Any], attribute: str, path: Path) -> np.ndarray:
    try:
        return np.array(values, float)
    except ValueError:
        raise InputError(f"the attribute {attribute!r} must be numeric", path) from None


def _labels(values: Sequence[Any]) -> Iterable[str]:
    return values if isinstance(values[0], str) else map(_label, values)


def _label(value: object) -> str:
    """Some scenarios declare their instance ids NUMERIC."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
