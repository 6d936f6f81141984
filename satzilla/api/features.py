"""The features of CNF or network files, or of one formula in memory."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from satzilla.features import EVERY_GROUP, Extractor, GroupResult, prepare, resolve_groups
from satzilla.scenario import FeatureStep, Scenario
from satzilla.solvers.base import Subject
from satzilla.solvers.dimacs import FormulaLike, as_formula
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.executor import RunExecutor, open_executor
from satzilla.solvers.files import StrPath
from satzilla.solvers.instances import Instance, domain_of, find_instances, identify, is_evidence, read_subject
from satzilla.solvers.progress import Progress, silent
from satzilla.tables.csv_tables import csv_text

_Row = list[GroupResult]


@dataclass(frozen=True, eq=False)
class Features:
    """Arrays have a row for each instance that could be read."""

    instances: tuple[str, ...]
    names: tuple[str, ...]
    values: np.ndarray  # a column for each name, NaN where missing
    groups: tuple[str, ...]
    seconds: np.ndarray  # CPU time, a column for each group
    status: np.ndarray  # likewise: ok, presolved, timeout, memout or crash
    errors: tuple[InputError, ...] = ()  # one for each file that has no row

    def csv(self) -> str:
        """`instance`, then the features. A missing value is an empty cell."""
        rows = ([name, *values] for name, values in zip(self.instances, self.values.tolist(), strict=True))
        return csv_text(["instance", *self.names], rows)

    def write_aslib(self, folder: StrPath) -> None:
        """Write the values, costs and statuses as ASlib's three feature files, with their description."""
        from satzilla.tables.aslib import write_aslib_features

        scenario = Scenario(
            "features",
            self.instances,
            solvers=(),
            runtimes=np.empty((len(self.instances), 0)),
            cutoff=None,
            feature_names=self.names,
            features=self.values,
            steps=tuple(FeatureStep(*EVERY_GROUP[group]) for group in self.groups),
            default_steps=self.groups,
            step_costs=self.seconds,
            step_status=self.status,
        )
        write_aslib_features(scenario, folder)


def compute_features(
    source: StrPath | Iterable[StrPath] | FormulaLike,
    groups: str | Iterable[str] = "all",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cluster: str | None = None,
    seed: int = 0,
    ignore_header: bool = False,
    progress: Progress = silent,
) -> Features:
    """Features of CNF or network files, folders and list files, or of one list of clauses or PySAT `CNF`.

    `groups` is `cheap`, `base`, `all` or names from `satzilla.features.GROUPS`. A file that cannot be read gets a
    warning and an entry in `errors`, and the others go on. If none can be read, the last error is raised.
    `scheduler` is the address of a Dask cluster to work on, and `cluster` a batch system on which to start one.
    """
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif isinstance(source, Iterator | set):
        source = list(source)
    are_files = isinstance(source, list | tuple) and all(isinstance(item, str | os.PathLike) for item in source)
    paths, outcomes = _found(source if are_files else ())  # type: ignore[arg-type]
    if not (chosen := resolve_groups(groups, domain_of(paths))):
        raise InputError("no feature group was given")
    measure = functools.partial(_measure, groups=chosen, seed=seed, ignore_header=ignore_header)
    if are_files:
        with open_executor(jobs, scheduler, cluster) as executor:
            outcomes |= _measure_files(paths, measure, executor, progress)
    else:
        outcomes = {"formula": measure(source)}
    rows = {name: row for name, row in outcomes.items() if not isinstance(row, InputError)}
    errors = tuple(error for error in outcomes.values() if isinstance(error, InputError))
    for error in errors if rows else errors[:-1]:
        warn(str(error))
    if not rows:
        raise errors[-1] if errors else InputError("no CNF file was given")
    return Features(
        tuple(os.fsencode(name).decode(errors="backslashreplace") for name in rows),
        tuple(name for group in chosen for name in EVERY_GROUP[group].features),
        np.array([np.concatenate([result.values for result in row]) for row in rows.values()]),
        chosen,
        np.array([[result.seconds for result in row] for row in rows.values()]),
        np.array([[result.status for result in row] for row in rows.values()]),
        errors,
    )


def _found(sources: Iterable[StrPath]) -> tuple[list[str], dict[str, _Row | InputError]]:
    """The files, and the errors of the sources that gave none."""
    outcomes: dict[str, _Row | InputError] = {}
    found: dict[str, str] = {}
    for source in itertools.filterfalse(is_evidence, sources):
        try:
            for path in find_instances(source):
                found.setdefault(os.path.abspath(path), path)  # noqa: PTH100
        except InputError as error:
            outcomes[os.fspath(source)] = error
    return list(found.values()), outcomes


def _measure_files(
    paths: list[str], measure: functools.partial[_Row | InputError], executor: RunExecutor, progress: Progress
) -> dict[str, _Row | InputError]:
    outcomes: dict[str, _Row | InputError] = {}
    futures = _submit(paths, measure, executor)
    for done, path in enumerate(paths):
        progress("computing features", done, len(paths))
        try:
            outcomes[path] = futures[path].result() if futures else measure(path)
        except (ChildProcessError, MemoryError) as error:
            outcomes[path] = InputError(str(error) or "out of memory", path)
        except InputError as error:
            outcomes[path] = error
    return outcomes


def _submit(
    paths: list[str], measure: functools.partial[_Row | InputError], executor: RunExecutor
) -> dict[str, Future]:
    """Nothing, if this process may as well do the work. For a cluster, each file is first read and checked here."""
    if executor.local is executor:
        return {path: executor.submit(measure, path) for path in paths} if min(executor.jobs, len(paths)) > 1 else {}
    reading = {path: executor.local.submit(identify, path, measure.keywords["ignore_header"]) for path in paths}
    return {
        path: read if read.exception() else executor.submit(measure, read.result()) for path, read in reading.items()
    }


def _measure(source: FormulaLike, groups: tuple[str, ...], seed: int, ignore_header: bool) -> _Row | InputError:
    try:
        read: Callable[..., Subject] = read_subject if isinstance(source, str) else as_formula
        extractor = Extractor(source.formula() if isinstance(source, Instance) else read(source, ignore_header), seed)
    except InputError as error:
        return error
    _prepare_once(groups, extractor.formula.domain)
    return [extractor.compute(group)._replace(answer=None) for group in groups]


_prepare_once = functools.cache(prepare)
