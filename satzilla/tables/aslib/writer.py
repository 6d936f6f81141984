"""Writing an ASlib folder."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import yaml

from satzilla.scenario import Scenario
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, check_output_folder, write_atomically
from satzilla.tables.aslib.arff_files import arff_text, quoted
from satzilla.tables.aslib.description import DESCRIPTION, EXTRAS, EXTRAS_VERSION, Extras, read_extras
from satzilla.tables.aslib.reader import RUN_STATUSES

_KEY = {"instance_id": "STRING", "repetition": "NUMERIC"}
_STEP_STATUSES = ("ok", "timeout", "memout", "presolved", "crash", "unknown", "other")
_RUNS, _FOLDS, _TRUTH = "algorithm_runs.arff", "cv.arff", "ground_truth.arff"
_FEATURE_FILES = ("feature_values.arff", "feature_costs.arff", "feature_runstatus.arff")


def write_aslib(scenario: Scenario, folder: StrPath) -> None:
    """Write a scenario that `read_aslib` gives back whole. One without folds gets ten, as other tools need them.

    Replaces a scenario that this function wrote, refuses to replace any other, and leaves unrelated files alone.
    """
    check_aslib_folder(folder)
    folds = scenario.folds
    if folds is None:
        folds = np.random.default_rng(0).permutation(len(scenario.instances)) % 10 + 1
    files = {
        _RUNS: _runs(scenario),
        _FOLDS: _by_instance("cv", scenario, {"fold": "NUMERIC"}, [[str(int(fold))] for fold in folds]),
        _TRUTH: _truth(scenario),
        **_feature_files(scenario),
        DESCRIPTION: _yaml(_about_runs(scenario) | _about_features(scenario)),
    }
    _write(Path(folder), scenario, files)


def write_aslib_features(scenario: Scenario, folder: StrPath) -> None:
    """Write only the three feature files, and the part of the description that lists their steps."""
    check_aslib_folder(folder, only_features=True)
    _write(Path(folder), scenario, {**_feature_files(scenario), DESCRIPTION: _yaml(_about_features(scenario))})


def check_aslib_folder(folder: StrPath, only_features: bool = False) -> None:
    """Refuse, before the work, a folder that `write_aslib` or `write_aslib_features` would."""
    check_output_folder(folder, "ASlib files")
    if only_features and Path(folder, _RUNS).exists():
        raise InputError("holds a whole scenario, whose features would be lost; choose another folder", folder)
    names = _FEATURE_FILES if only_features else (_RUNS, _FOLDS, _TRUTH, *_FEATURE_FILES)
    if read_extras(Path(folder)) is None:
        for taken in filter(Path.exists, (Path(folder, name) for name in (*names, DESCRIPTION))):
            raise InputError("exists, and satzilla did not write it; choose another folder", taken)


def _write(folder: Path, scenario: Scenario, files: Mapping[str, str | None]) -> None:
    extras = Extras(
        stopped_at=scenario.stopped_at is not None,
        gave_up=scenario.gave_up is not None,
        incomplete=sorted(scenario.incomplete),
        resumes=scenario.resumes,
        solver_definitions={name: dict(definition) for name, definition in scenario.solver_definitions.items()},
    )
    saved = json.dumps({"version": EXTRAS_VERSION, **extras._asdict()}, indent=1) + "\n"
    folder.mkdir(parents=True, exist_ok=True)
    # The extras mark the folder as ours, so they come first. The description comes last, and is gone until then,
    # so that an interrupted write leaves no readable mixture of two scenarios.
    write_atomically(folder / EXTRAS, saved)
    (folder / DESCRIPTION).unlink(missing_ok=True)
    for name, text in files.items():
        if text is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_atomically(folder / name, text)


def _yaml(about: Mapping[str, object]) -> str:
    return yaml.safe_dump(about, sort_keys=False)


def _measure(scenario: Scenario) -> str:
    return "quality" if scenario.cutoff is None else "runtime"


def _about_runs(scenario: Scenario) -> dict[str, object]:
    return {
        "scenario_id": scenario.name,
        "performance_measures": [_measure(scenario)],
        "maximize": [scenario.maximize],
        "performance_type": ["solution_quality" if scenario.cutoff is None else "runtime"],
        "algorithm_cutoff_time": "?" if scenario.cutoff is None else float(scenario.cutoff),
        "algorithm_cutoff_memory": "?",
        "metainfo_algorithms": {str(name): {"configuration": "", "deterministic": True} for name in scenario.solvers},
    }


def _about_features(scenario: Scenario) -> dict[str, object]:
    return {
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "features_deterministic": list(scenario.feature_names),
        "features_stochastic": None,
        "number_of_feature_steps": len(scenario.steps),
        "feature_steps": {
            step.name: {"provides": list(step.provides)} | ({"requires": list(step.requires)} if step.requires else {})
            for step in scenario.steps
        },
        "default_steps": list(scenario.default_steps),
    }


def _nominal(values: Sequence[str]) -> str:
    return "{" + ", ".join(values) + "}"


def _number(value: float) -> str:
    return repr(value).removesuffix(".0") if math.isfinite(value) else "?"


def _runs(scenario: Scenario) -> str:
    solved = np.isfinite(scenario.runtimes)
    if scenario.cutoff is None:
        values = np.where(solved, -scenario.runtimes if scenario.maximize else scenario.runtimes, 0.0)
        statuses = np.where(solved, "ok", "other")
    else:
        values = np.where(
            solved, scenario.runtimes, scenario.cutoff if scenario.stopped_at is None else scenario.stopped_at
        )
        gave_up = np.zeros_like(solved) if scenario.gave_up is None else scenario.gave_up
        statuses = np.select([solved, gave_up, values == 0], ["ok", "other", "not_applicable"], "timeout")
    solvers = [quoted(name) for name in scenario.solvers]
    rows = (
        (instance, "1", solver, _number(value), status)
        for instance, numbers, outcomes in zip(map(quoted, scenario.instances), values, statuses, strict=True)
        for solver, value, status in zip(solvers, numbers.tolist(), outcomes.tolist(), strict=True)
    )
    types = {**_KEY, "algorithm": "STRING", _measure(scenario): "NUMERIC", "runstatus": _nominal(RUN_STATUSES)}
    return arff_text("algorithm_runs", types, rows)


def _by_instance(relation: str, scenario: Scenario, types: Mapping[str, str], rows: Sequence[Sequence[str]]) -> str:
    if reserved := sorted(_KEY.keys() & types.keys()):
        raise InputError(f"ASlib reserves the name {reserved[0]!r}, so no feature or step can have it")
    keyed = ((quoted(name), "1", *row) for name, row in zip(scenario.instances, rows, strict=True))
    return arff_text(relation, {**_KEY, **types}, keyed)


def _feature_files(scenario: Scenario) -> dict[str, str]:
    steps = [step.name for step in scenario.steps]
    values, costs = (
        [list(map(_number, row)) for row in matrix.tolist()] for matrix in (scenario.features, scenario.step_costs)
    )
    tables = (
        (dict.fromkeys(scenario.feature_names, "NUMERIC"), values),
        (dict.fromkeys(steps, "NUMERIC"), costs),
        (dict.fromkeys(steps, _nominal(_STEP_STATUSES)), scenario.step_status.tolist()),
    )
    named = zip(_FEATURE_FILES, tables, strict=True)
    return {name: _by_instance(name.removesuffix(".arff"), scenario, *table) for name, table in named}


def _truth(scenario: Scenario) -> str | None:
    types, columns = {"instance_id": "STRING"}, [scenario.instances]
    for name, kind, labels in (("satunsat", "{SAT, UNSAT}", scenario.answers), ("family", "STRING", scenario.families)):
        if labels is not None:
            types[name] = kind
            columns.append(labels)
    rows = ([quoted(label) if label else "?" for label in row] for row in zip(*columns, strict=True))
    return arff_text("ground_truth", types, rows) if len(columns) > 1 else None
