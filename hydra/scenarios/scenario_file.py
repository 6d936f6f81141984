"""The `key = value` scenario file, with the keys of ParamILS, Java SMAC and SMAC3 0.10."""

import math
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from satzilla.hydra.scenarios.instance_lists import read_instance_list
from satzilla.hydra.scenarios.scenario import BUILT_IN_PREFIX, TuningScenario
from satzilla.hydra.targets.wrapper import NO_STEP_LIMIT
from satzilla.solvers.declarations import read_number
from satzilla.solvers.errors import InputError, located, warn
from satzilla.solvers.files import StrPath, read_lines
from satzilla.solvers.parameters import unknown_name

MAX_UNKNOWN_KEYS = 200  # more than the older tools have


def _one_of(**meanings: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if text.lower() not in meanings:
            raise InputError(f"expected {' or '.join(meanings)}, not {text!r}")
        return meanings[text.lower()]

    return read


def _positive(text: str) -> float:
    if text.lower() in ("max", "inf"):
        return math.inf
    if (number := read_number(text, "it")) <= 0:
        raise InputError(f"it must be positive, not {text}")
    return number


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (`Path.expanduser` raises for an unknown user)


def _steps(text: str) -> int:
    return NO_STEP_LIMIT if text.lower() == "max" else int(read_number(text, "it", whole=True))


def _penalty(text: str) -> tuple[float, bool]:
    """The factor, and whether the median is meant."""
    if not (found := re.fullmatch(r"(?:mean|par)_?([1-9]\d{0,8})?|(median)", text, re.I)):
        raise InputError(f"expected mean, mean10, mean1000, par10 or median, not {text!r}")
    return int(found[1] or 1), bool(found[2])


def _command(text: str) -> str | tuple[str, ...]:
    if (bare := text.strip("\"'")).lower().startswith(BUILT_IN_PREFIX):
        return bare
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(str(error).lower()) from None
    if len(words) == 1 and text[0] == text[-1] == '"' and " " in text and not os.path.exists(words[0]):  # noqa: PTH110
        return _command(words[0])  # the whole value is quoted
    return tuple(words)


_switch = _one_of(true=True, false=False, yes=True, no=False, **{"1": True, "0": False})
# For each field, how to read it and its keys.
KEYS: dict[str, tuple[Callable[[str], Any], str]] = {
    "target": (_command, "algo algo_exec ta"),
    "folder": (_path, "execdir algo_exec_dir"),
    "space": (_path, "paramfile pcs_file pcs_fn"),
    "instances": (_path, "instance_file instances train_inst_fn instance_seed_file"),
    "test_instances": (_path, "test_instance_file test_instances test_inst_fn test_instance_seed_file"),
    "features": (_path, "feature_file feature_fn instance_feature_file"),
    "solver_file": (_path, "solver_file"),
    "output": (_path, "outdir output_dir output_directory"),
    "use_instances": (_switch, "use_instances"),
    "deterministic": (_switch, "deterministic algo_deterministic"),
    "objective": (_one_of(runtime="runtime", quality="quality"), "run_obj run_objective"),
    "penalty": (_penalty, "overall_obj intra_obj intra_instance_obj"),
    "cutoff": (_positive, "cutoff_time cutoff algo_cutoff_time target_run_cputime_limit"),
    "cutoff_length": (_steps, "cutoff_length algo_cutoff_length"),
    "cpu_seconds": (_positive, "tuner_timeout cputime_limit tunertime_limit algo_runs_timelimit"),
    "wall_seconds": (_positive, "wallclock_limit runtime_limit"),
    "runs": (_positive, "runcount_limit ta_run_limit total_num_runs_limit num_runs_limit number_of_runs_limit"),
    "memory": (_positive, "memory_limit"),
    "crash_cost": (lambda text: read_number(text, "it"), "cost_for_crash"),
    "random_start": (_one_of(default=False, random=True), "initial_incumbent"),
    "aclib": (_one_of(classic=False, aclib=True), "call_style"),
}
_INPUTS = ("folder", "space", "instances", "test_instances", "features", "solver_file")
_FIELDS = {key: name for name, (_, keys) in KEYS.items() for key in keys.split()}
_PLAIN_FIELDS = {key.replace("_", ""): name for key, name in _FIELDS.items()}


def read_scenario(path: StrPath, **overrides: Any) -> TuningScenario:
    """With these fields of `TuningScenario` in place of the file's."""
    values, lines = _read_values(path)
    if not values.pop("use_instances", True):
        values = {name: value for name, value in values.items() if not name.endswith(("instances", "features"))}
    elif "instances" not in values | overrides and "use_instances" in lines:
        raise InputError("the key `instance_file` is missing", path, lines["use_instances"])
    inputs = [name for name in _INPUTS if name in values and name not in overrides]
    # The older tools read paths from the current folder, which their examples assume to be above the scenario.
    bases = [Path(), Path(path).parent, *Path(path).absolute().parents]

    def locate(name: str, base: Path) -> Path | None:
        spellings = (values[name], str(values[name]).replace("\\", "/"))
        return next(filter(os.path.exists, (base / spelling for spelling in spellings)), None)

    root = max(bases, key=lambda base: sum(bool(locate(name, base)) for name in inputs if name != "folder"))
    for name in inputs:
        if not (found := next(filter(None, (locate(name, base) for base in (root, *bases))), None)):
            raise InputError(f"no such file or folder: {str(values[name])!r}", path, lines[name])
        values[name] = found
    folder = values.setdefault("folder", root)
    for name in (name for name in inputs if name.endswith("instances")):
        values[name] = read_instance_list(values[name], isinstance(values["target"], str), (root, folder, "."))
    if "output" in values:
        values["output"] = root / values["output"]
    if "penalty" in values:
        values["penalty"], values["median"] = values["penalty"]
    if values.get("cutoff") == math.inf:
        del values["cutoff"]
    with located(path):
        return TuningScenario(**values | overrides)


def _read_values(path: StrPath) -> tuple[dict[str, Any], dict[str, int]]:
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    unknown: dict[str, int] = {}
    for line, written in read_lines(path):
        text = re.split(r"\s#", written)[0].strip()
        if not (found := re.fullmatch(r"([\w-]++)\s*+[=:]?\s*+(.*)", text)):
            raise InputError(f"expected `key = value`, not {text[:80]!r}", path, line)
        key, value = found.groups()
        if not (name := _PLAIN_FIELDS.get(re.sub("[-_]", "", key.lower()))):
            unknown.setdefault(key, line)
            if len(unknown) > MAX_UNKNOWN_KEYS:
                raise InputError(f"not a scenario file: over {MAX_UNKNOWN_KEYS} of its keys are unknown", path)
            continue
        try:
            if not value:
                raise InputError("the value is missing")
            parsed = KEYS[name][0](value if name == "target" else value.strip("\"'"))
        except InputError as error:
            raise InputError(f"{key}: {error}", path, line) from None
        if values.setdefault(name, parsed) != parsed:
            raise InputError(f"{key} contradicts line {lines[name]}", path, line)
        lines[name] = line
    for key, line in unknown.items():
        warn(f"{path}, line {line}: ignoring the {unknown_name('key', key, _FIELDS).partition('; choose')[0]}")
    if "target" not in values:
        raise InputError("the key `algo` is missing: a wrapper's command, or builtin:NAME", path)
    return values, lines
