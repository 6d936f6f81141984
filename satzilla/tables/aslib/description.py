"""A scenario's `description.txt`, and the `satzilla.json` that holds what ASlib has no place for."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from satzilla.scenario import FeatureStep
from satzilla.solvers.catalog import is_definition
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import MAX_SETTINGS_BYTES, read_text
from satzilla.tables.grid import MAX_VALUE

DESCRIPTION = "description.txt"
EXTRAS = "satzilla.json"
EXTRAS_VERSION = 1
MAX_NODES, MAX_DEPTH = 1_000_000, 50  # in the description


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


class _Loader(yaml.SafeLoader):
    """Counts each alias as all that it stands for, since a few nested ones can stand for billions of values."""

    values = 0

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._sizes: dict[int, int] = {}

    def fetch_flow_collection_start(self, kind: Any) -> None:
        if self.flow_level > MAX_DEPTH:  # the scanner's time is quadratic in the depth
            raise RecursionError
        super().fetch_flow_collection_start(kind)

    def compose_node(self, parent: Any, index: Any) -> Any:
        before, is_alias = self.values, self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        self.values += self._sizes.get(id(node), MAX_NODES) if is_alias else 1
        self._sizes.setdefault(id(node), self.values - before)
        if self.values > MAX_NODES:
            raise yaml.YAMLError(f"it stands for more than the limit of {MAX_NODES:,} values")
        return node


def _load_yaml(path: Path) -> dict[str, Any]:
    text = "\n".join(map(str.rstrip, read_text(path, MAX_SETTINGS_BYTES).split("\n")))  # YAML refuses a stray tab
    try:
        about = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"not YAML: {error.problem}", path, line) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:  # as for `!!int x`
        raise InputError(f"not YAML: {str(error).partition(chr(10))[0] or 'nested too deeply'}", path) from None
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
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON: {getattr(error, 'msg', error)}", path, getattr(error, "lineno", None)) from None
    if not isinstance(saved, dict) or saved.get("version") != EXTRAS_VERSION:
        raise InputError(f"this release reads only version {EXTRAS_VERSION} of this file", path)
    for key, kind in zip(Extras._fields, (bool, bool, list, bool, dict), strict=True):
        if not isinstance(saved.get(key), kind):
            raise InputError(f"{key} must be a {kind.__name__}", path)
    if not all(isinstance(name, str) for name in saved["incomplete"]):
        raise InputError("incomplete must list names", path)
    if not all(map(is_definition, saved["solver_definitions"].values())):
        raise InputError("each of solver_definitions must give an engine's name and a table of settings", path)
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
        if 0 < (seconds := float(str(value))) <= MAX_VALUE:
            return seconds
    except ValueError:
        pass
    raise InputError(
        f"algorithm_cutoff_time must be a positive number of seconds up to {MAX_VALUE}, not {value!r}", path
    )
