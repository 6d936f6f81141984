"""What the commands learn from: CNF or network files, an ASlib folder or CSV tables."""

import contextlib
import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from satzilla.scenario import Scenario
from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import Definition, load_catalog
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath
from satzilla.solvers.parameters import unknown_name
from satzilla.solvers.progress import Progress, silent

if TYPE_CHECKING:
    from satzilla.collection.run_table import RunTable

DEFAULT_CUTOFF = 10.0
LONG_CUTOFF = 60.0  # from here on, every feature group may be worth its time
READING_SHARE, TARGET_SHARE, FEATURE_SHARE = 0.2, 0.4, 0.25  # of what is left of a budget, at most


@dataclass(frozen=True)
class Source:
    """Where runs come from. The fields are the command line's options of the same names."""

    paths: StrPath | Sequence[StrPath] = ()  # CNF or network files, their folders or lists; or one ASlib folder
    runtimes: StrPath | None = None  # a CSV table, in place of `paths`
    features: StrPath | None = None  # a CSV table, to go with `runtimes`
    cutoff: float | None = None  # CPU seconds
    solvers: str | Sequence[str] | None = None
    seed: int = 0
    # For CNF and network files only:
    groups: str | Sequence[str] | None = None  # of features
    answers: StrPath | None = None  # a CSV table of known answers
    memory: int | None = None  # megabytes for each run
    jobs: int | None = None
    scheduler: str | None = None  # the address of a running Dask cluster
    cluster: str | None = None  # a batch system to start workers on, such as "slurm,cores=16,memory=64GB"
    work: StrPath | None = None  # the folder of the run store
    solver_file: StrPath | None = None
    ignore_header: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.paths, str | os.PathLike):
            object.__setattr__(self, "paths", (self.paths,))
        if bool(self.paths) == (self.runtimes is not None):
            raise InputError("give either a SOURCE (CNF files, folders, a list file or an ASlib folder) or --runtimes")
        if self.features is not None and self.runtimes is None:
            raise InputError("--features is a table that goes with --runtimes; --groups chooses features of CNF files")
        if self.cutoff is not None and not 0 < self.cutoff < math.inf:
            raise InputError(f"the cutoff must be a positive number of seconds, not {self.cutoff}")

    @property
    def aslib_folder(self) -> Path | None:
        folders = [Path(path) for path in self.path_list if Path(path, "algorithm_runs.arff").exists()]
        if folders and len(self.path_list) > 1:
            raise InputError("an ASlib folder must be the only source", folders[0])
        return next(iter(folders), None)

    @property
    def is_cnf(self) -> bool:
        """Whether solvers have to be run."""
        return self.runtimes is None and self.aslib_folder is None

    @property
    def path_list(self) -> list[StrPath]:
        return list(self.paths)  # type: ignore[arg-type]

    @property
    def solver_names(self) -> tuple[str, ...]:
        names = self.solvers.split(",") if isinstance(self.solvers, str) else self.solvers or ()
        return tuple(dict.fromkeys(filter(None, map(str.strip, names))))

    @cached_property
    def files(self) -> list[str]:
        from satzilla.solvers.instances import find_instances

        return find_instances(self.paths)

    @cached_property
    def domain(self) -> str:
        from satzilla.solvers.instances import domain_of

        return domain_of(self.files)

    def feature_groups(self) -> tuple[str, ...]:
        from satzilla.features import FEATURE_SETS, resolve_groups

        usual = "all" if (self.cutoff or DEFAULT_CUTOFF) >= LONG_CUTOFF else FEATURE_SETS[self.domain].usual
        return resolve_groups(usual if self.groups is None else self.groups, self.domain)


SourceLike = Source | Scenario | StrPath | Sequence[StrPath]


def as_source(source: Source | StrPath | Sequence[StrPath], **options: Any) -> Source:
    return replace(source, **options) if isinstance(source, Source) else Source(source, **options)


def load_scenario(
    source: SourceLike,
    *,
    features: bool = True,
    definitions: Mapping[str, Definition] | None = None,
    cheap: bool = False,
    budget: float | None = None,
    progress: Progress = silent,
) -> Scenario:
    """The table of runs. For CNF files it makes those that the run store lacks, and these arguments apply:

    `features`: whether to compute them. `definitions`: a portfolio's solvers, which are run as well as those that
    the source names, in place of the default ones. `cheap`: make only the runs that matter to a selector.
    `budget`: wall seconds, after which the table is returned as it stands.
    """
    if isinstance(source, Scenario):
        return source
    source = as_source(source)
    if not source.is_cnf:
        return _narrowed(_read(source), source)
    from satzilla.collection.feature_table import compute_missing, with_features
    from satzilla.collection.rounds import every_run, growing_caps

    solvers = chosen_solvers(source, definitions)
    groups = source.feature_groups() if features else ()
    with open_table(source, solvers, budget, progress) as table:
        shop = table.shop
        compute_missing(table.instances, groups, replace(shop, deadline=_after(FEATURE_SHARE * shop.seconds_left)))
        if cheap:
            known = with_features(table.scenario(), table.instances, groups, shop).features
            table.fill(lambda runs: growing_caps(replace(runs, features=known)))
        else:
            table.fill(every_run)
        table.report_failures()
        scenario = with_features(table.scenario(), table.instances, groups, shop)
    return replace(scenario, name=Path(source.path_list[0]).resolve().stem)


def chosen_solvers(source: Source, definitions: Mapping[str, Definition] | None = None) -> list[Solver]:
    catalog = load_catalog(source.solver_file, source.domain)
    solvers = [catalog.restore(name, defined) for name, defined in (definitions or {}).items()]
    solvers += [catalog[name] for name in source.solver_names or (() if definitions else catalog.defaults())]
    return list({solver.name: solver for solver in solvers}.values())


@contextlib.contextmanager
def open_table(
    source: Source, solvers: Iterable[Solver], budget: float | None = None, progress: Progress = silent
) -> Iterator["RunTable"]:
    """Read and check the CNF files, and open the workers and the run store."""
    from satzilla.collection.answers import read_answers
    from satzilla.collection.reading import read_instances
    from satzilla.collection.run_table import RunTable
    from satzilla.collection.targets import with_targets
    from satzilla.collection.workshop import Workshop
    from satzilla.solvers.executor import open_executor
    from satzilla.solvers.running.runner import Limits
    from satzilla.solvers.store import RunStore, writable_folder

    deadline = _after(math.inf if budget is None else budget)
    paths, work = source.files, writable_folder(source.work)
    with (
        open_executor(source.jobs, source.scheduler, source.cluster) as executor,
        RunStore(work, executor.machine) as store,
    ):
        limits = Limits(source.cutoff or DEFAULT_CUTOFF, source.memory or executor.memory_mb)
        shop = Workshop(executor, store, limits, source.seed, progress, deadline + executor.waited)
        reading = replace(shop, deadline=_after(READING_SHARE * shop.seconds_left))
        instances = read_instances(paths, source.ignore_header, reading)
        instances = with_targets(instances, replace(shop, deadline=_after(TARGET_SHARE * shop.seconds_left)))
        if len(instances) < len(paths):
            warn(f"the budget allows reading only {len(instances)} of the {len(paths)} files")
        table = RunTable(instances, shop, read_answers(source.answers, instances) if source.answers else None)
        for solver in solvers:
            table.add(solver)
        yield table


def _after(seconds: float) -> float:
    return time.monotonic() + seconds


def _read(source: Source) -> Scenario:
    if source.runtimes is not None:
        from satzilla.tables.csv_tables import read_tables

        return read_tables(source.runtimes, source.features, source.cutoff)
    from satzilla.tables.aslib import read_aslib

    return read_aslib(source.path_list[0])


def _narrowed(scenario: Scenario, source: Source) -> Scenario:
    """Recorded runs, with only the source's solvers and at its cutoff."""
    for name in set(source.solver_names) - set(scenario.solvers):
        raise InputError(unknown_name("solver", name, scenario.solvers))
    scenario = scenario.with_solvers(source.solver_names) if source.solver_names else scenario
    if source.cutoff is None or source.cutoff == scenario.cutoff:
        return scenario
    if scenario.cutoff is None:
        raise InputError("the scenario measures quality, so --cutoff does not apply", source.path_list[0])
    if source.cutoff > scenario.cutoff:
        raise InputError(f"the runs stop at {scenario.cutoff:g} s, so --cutoff cannot be higher", source.path_list[0])
    ended = np.where(np.isinf(scenario.runtimes), scenario.cutoff, scenario.runtimes)
    if scenario.stopped_at is not None:
        ended = np.where(np.isinf(scenario.runtimes), scenario.stopped_at, ended)
    return replace(
        scenario,
        cutoff=source.cutoff,
        runtimes=np.where(scenario.runtimes <= source.cutoff, scenario.runtimes, np.inf),
        stopped_at=np.minimum(ended, source.cutoff),
        gave_up=None if scenario.gave_up is None else scenario.gave_up & (ended <= source.cutoff),
    )
