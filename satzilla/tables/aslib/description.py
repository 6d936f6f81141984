"""A scenario's `description.txt`, and the `satzilla.json` that holds what ASlib has no place for."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from satzilla.scenario import FeatureStep
from satzilla.solvers.errors import InputError
from satzilla.tables.text import open_text

DESCRIPTION = "description.txt"
EXTRAS = "satzilla.json"
EXTRAS_VERSION = 1


class Description(NamedTuple):
    name: str
    measure: str
    cutoff: float | None  # None for a quality
    maximize: bool
    steps: tuple[FeatureStep, ...]
    default_steps: tuple[str, ...]


class Extras(NamedTuple):
    """In our own folders, an unsolved run's time and status mean something. In others' they follow no one rule."""

    stopped_at: bool
    gave_up: bool
    incomplete: list[str]
    resumes: bool
    solver_definitions: dict[str, dict[str, object]]


def _load_yaml(path: Path) -> dict[str, Any]:
    with open_text(path) as stream:
        try:
            about = yaml.safe_load(stream)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or "unreadable characters"
            raise InputError(f"not YAML: {cause}", path, mark.line + 1 if mark else None) from None
    if not isinstance(about, dict):
        raise InputError("expected lines of the form `key: value`", path)
    return about


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION
    about = _load_yaml(path)
    measures = _names(about.get("performance_measures"))
    if not measures:
        raise InputError("performance_measures is missing", path)
    kind = (*_names(about.get("performance_type")), "runtime")[0].lower()
    if kind not in ("runtime", "solution_quality"):
        raise InputError(f"performance_type must be runtime or solution_quality, not {kind!r}", path)
    maximize = (*_names(about.get("maximize")), "false")[0].lower()
    if maximize not in ("true", "false"):
        raise InputError(f"maximize must be true or false, not {maximize!r}", path)
    if kind == "runtime" and maximize == "true":
        raise InputError("a runtime cannot be maximised; is performance_type meant to be solution_quality?", path)
    steps = _steps(about.get("feature_steps") or {}, path)
    known = tuple(step.name for step in steps)
    default_steps = _names(about.get("default_steps", list(known)))
    for name in (*default_steps, *(need for step in steps for need in step.requires)):
        if name not in known:
            raise InputError(f"the step {name!r} is not among feature_steps", path)
    cutoff = _cutoff(about.get("algorithm_cutoff_time"), path) if kind == "runtime" else None
    name = str(about.get("scenario_id", folder.resolve().name))
    return Description(name, measures[0], cutoff, maximize == "true", steps, default_steps)


def read_extras(folder: Path) -> Extras | None:
    path = folder / EXTRAS
    if not path.exists():
        return None
    with open_text(path) as stream:
        try:
            saved = json.load(stream)
        except json.JSONDecodeError as error:
            raise InputError(f"not JSON: {error.msg}", path, error.lineno) from None
    if not isinstance(saved, dict) or saved.get("version") != EXTRAS_VERSION:
        raise InputError(f"this release reads only version {EXTRAS_VERSION} of this file", path)
    for key, kind in zip(Extras._fields, (bool, bool, list, bool, dict), strict=True):
        if not isinstance(saved.get(key), kind):
            raise InputError(f"{key} must be a {kind.__name__}", path)
    return Extras(*(saved[key] for key in Extras._fields))


def _names(value: object) -> tuple[str, ...]:
    """Scenarios write a list of one as a scalar, and an empty list as null, '' or '?'."""
    if value in (None, "", "?"):
        return ()
    return tuple(map(str, value if isinstance(value, list) else [value]))


def _steps(declared: object, path: Path) -> tuple[FeatureStep, ...]:
    if not isinstance(declared, dict) or not all(isinstance(step, dict) for step in declared.values()):
        raise InputError("feature_steps must give each step's `provides`", path)
    return tuple(
        FeatureStep(str(name), _names(step.get("provides")), _names(step.get("requires")))
        for name, step in declared.items()
    )


def _cutoff(value: object, path: Path) -> float:
    try:
        if 0 < (seconds := float(str(value))) < math.inf:
            return seconds
    except ValueError:
        pass
    raise InputError(f"algorithm_cutoff_time must be a positive number of seconds, not {value!r}", path)
