"""From a scenario to its training and test problems."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from satzilla.collection.reading import read_instances
from satzilla.collection.targets import with_targets
from satzilla.collection.workshop import Workshop
from satzilla.hydra.problem import Problem, Target
from satzilla.hydra.scenarios.instance_lists import InstanceList, read_instance_list
from satzilla.hydra.scenarios.scenario import BUILT_IN_PREFIX, TuningScenario
from satzilla.hydra.spaces.sources import as_space, solver_space
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.targets.function import Function
from satzilla.hydra.targets.solver import SolverTarget
from satzilla.hydra.targets.wrapper import STATUSES, Wrapper
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import check_domain, load_catalog
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.instances import Instance, domain_of, find_instances
from satzilla.solvers.parameters import parse_settings
from satzilla.tables.csv_tables import read_features

NO_INSTANCE = "no_instance"  # Java SMAC's name for it
FEATURE_GROUPS = "cheap"


def opaque_problems(scenario: TuningScenario, memory_mb: float) -> tuple[Problem, Problem | None]:
    """For a wrapper or a function. A target without instances is tested on new seeds."""
    space = as_space(scenario.space)

    def problem(given: Any) -> Problem:
        listed, objects = _listed(given)
        target: Target
        if callable(scenario.target):
            target = Function(scenario.target, scenario.scoring, objects, memory_mb, scenario.isolated)
        else:
            target = _wrapper(scenario, space, listed, memory_mb)
        return _problem(scenario, space, target, listed)

    train = problem(scenario.instances)
    train = replace(train, features=_given_features(scenario, train.instances))
    if scenario.test_instances:
        return train, problem(scenario.test_instances)
    return train, None if scenario.instances else train


def solver_problems(
    scenario: TuningScenario, shop: Workshop, ignore_header: bool, compute_features: bool
) -> tuple[Problem, Problem | None]:
    solver = scenario.target
    if not isinstance(solver, Solver):
        name = str(solver)
        name = name[len(BUILT_IN_PREFIX) :] if name.lower().startswith(BUILT_IN_PREFIX) else name
        solver = load_catalog(scenario.solver_file)[name.strip()]
    space = solver_space(solver) if scenario.space is None else _within(solver, scenario.space)

    def problem(given: Any) -> tuple[Problem, list[Instance]]:
        if not isinstance(given, InstanceList):
            paths = find_instances(given)
            given = InstanceList(dict.fromkeys(paths, ""), paths={path: path for path in paths})
        paths = [given.paths[name] for name in given.infos]
        check_domain(solver.name, solver.engine.domain, domain_of(paths))
        read = with_targets(read_instances(paths, ignore_header, shop), shop)
        instances = dict(zip(given.infos, read, strict=True))
        target = SolverTarget(solver, instances, shop.store, shop.limits.memory_mb)
        return _problem(scenario, space, target, given), list(target.instances.values())

    train, instances = problem(scenario.instances)
    features = _given_features(scenario, train.instances)
    train = replace(train, features=_features(instances, shop) if features is None and compute_features else features)
    if not scenario.test_instances:
        return train, None
    test, unseen = problem(scenario.test_instances)
    if shared := {instance.digest for instance in instances} & {instance.digest for instance in unseen}:
        warn(f"{len(shared)} of the test formulas are also training formulas, so the test cost is too good")
    return train, test


def _problem(scenario: TuningScenario, space: Space, target: Target, listed: InstanceList) -> Problem:
    claims = {name: STATUSES.get(info.upper()) for name, info in listed.infos.items()}
    answers = {name: claim for name, claim in claims.items() if claim and claim in (Outcome.SAT, Outcome.UNSAT)}
    known = {"deterministic": scenario.deterministic, "answers": answers, "pairs": listed.pairs}
    return Problem(space, target, list(listed.infos), scenario.scoring, **known)  # type: ignore[arg-type]


def _listed(given: Any) -> tuple[InstanceList, Mapping[str, object]]:
    """The list, and what a function gets for each name. Instances other than text and numbers go by their position."""
    if isinstance(given, str | os.PathLike):
        given = read_instance_list(given, formulas=False)
    if isinstance(given, InstanceList):
        return given, {name: name for name in given.infos}
    named: dict[str, object] = {}
    for position, item in enumerate(given):
        name = str(item if isinstance(item, str | os.PathLike | Number) else position)
        while name in named and type(named[name]) is not type(item):  # such as 1 and "1"
            name += "'"
        named[name] = item
    return InstanceList(dict.fromkeys(named or [NO_INSTANCE], "")), named or {NO_INSTANCE: None}


def _wrapper(scenario: TuningScenario, space: Space, listed: InstanceList, memory_mb: float) -> Wrapper:
    assert isinstance(scenario.target, Sequence)
    (program, *arguments), folder = map(str, scenario.target), Path(scenario.folder).absolute()
    found = (os.sep not in program and shutil.which(program)) or shutil.which(folder / Path(program).expanduser())
    if not found:
        cause = "is not executable" if os.path.isfile(folder / program) else f"was not found from {folder}"  # noqa: PTH113
        raise InputError(f"the target's program {program!r} {cause}")
    return Wrapper(
        (found, *arguments),
        str(folder),
        scenario.scoring,
        listed.infos,
        dict(space.switches),
        scenario.deterministic,
        scenario.cutoff_length,
        memory_mb,
        scenario.aclib,
    )


def _within(solver: Solver, source: Any) -> Space:
    """A space of some of the solver's parameters, every value of which it must accept."""
    space = as_space(source)
    try:
        for p in space.parameters:
            inner = p.low + (p.high - p.low) / np.pi if isinstance(p.default, float) else p.default
            for value in p.choices or (p.low, p.high, inner):
                parse_settings(solver.engine.parameters, {p.name: value})
    except InputError as error:
        file = source if isinstance(source, str | os.PathLike) else None
        raise InputError(f"solver {solver.name}: {error}", file) from None
    return space


def _given_features(scenario: TuningScenario, names: Sequence[str]) -> np.ndarray | None:
    given, file = scenario.features, None
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        table, file = read_features(given), given
        given = dict(zip(table.instances, table.values, strict=True))
    if isinstance(given, Mapping):
        rows = {str(name): row for name, row in given.items()}
        for name in (name for name in names if name not in rows):
            raise InputError(f"no features for the instance {name!r}: spell it as the instance list does", file)
        given = [rows[name] for name in names]
    try:
        return np.array(given, float).reshape(len(given), -1)
    except (TypeError, ValueError):
        raise InputError("the features must be a row of as many numbers for each instance") from None


def _features(instances: list[Instance], shop: Workshop) -> np.ndarray:
    from satzilla.collection.feature_table import compute_missing, with_features
    from satzilla.features import resolve_groups
    from satzilla.scenario import Scenario

    groups = resolve_groups(FEATURE_GROUPS, instances[0].domain)
    compute_missing(instances, groups, shop)
    empty = Scenario("", tuple(map(str, range(len(instances)))), (), np.empty((len(instances), 0)), shop.limits.seconds)
    return with_features(empty, instances, groups, shop).features
