"""How well a selector or a policy does on a scenario, with bootstrap intervals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.apply import schedules_for
from satzilla.scenario import Scenario
from satzilla.schedule import STAGES, Schedule, Simulation, simulate
from satzilla.solvers.errors import InputError

if TYPE_CHECKING:
    from satzilla.selectors import Selector

FOLDS = 10
RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% percentile bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Performance:
    """Without a cutoff, `par10` and `par2` both hold the mean quality, with its original sign."""

    par10: Estimate
    par2: Estimate
    solved: int
    closed_gap: Estimate | None  # None if the single best solver equals the virtual best


@dataclass(frozen=True)
class Stage:
    """One part of the portfolio's schedules."""

    mean_seconds: float
    solved: int


@dataclass(frozen=True)
class Evaluation:
    """The figures cover the instances that some solver solves (all, if there are none), as is usual for ASlib."""

    scenario: str
    method: str  # how the schedules came about, in words
    cutoff: float | None
    instances: int  # that the figures cover
    left_out: int  # because no solver solves them
    capped_runs: int  # stopped below the cutoff, and counted as unsolved
    portfolio: Performance
    single_best: Performance
    virtual_best: Performance
    single_best_solver: str
    stages: Mapping[str, Stage]
    schedules: Mapping[str, Schedule] = field(repr=False)  # of every instance, the left-out ones too
    seconds: Mapping[str, float] = field(repr=False)  # likewise: when the portfolio solved it, or inf

    def as_dict(self) -> dict[str, Any]:
        """All but the parts by instance, ready for JSON."""
        plain = (bool, int, float, str, type(None))
        summary = {name: value for name, value in vars(self).items() if isinstance(value, plain)}
        sides = {name: asdict(value) for name, value in vars(self).items() if isinstance(value, Performance)}
        return {**summary, **sides, "stages": {name: asdict(stage) for name, stage in self.stages.items()}}

    def listed_schedules(self) -> dict[str, list[Any]]:
        """The schedules in the form of the Open Algorithm Selection Challenge, ready for JSON."""
        return {instance: schedule.listed(self.cutoff) for instance, schedule in self.schedules.items()}


def cross_validate(
    scenario: Scenario,
    selector: "Selector | str" = "auto",
    *,
    hold_out_families: bool = False,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Give each instance the schedule of a selector that was fitted without its fold.

    `seed` draws the folds where the scenario has none, the resamples, and seeds a selector given by name.
    `progress` hears the number of folds done, and of all.
    """
    from sklearn.base import clone

    from satzilla.selectors import make_selector

    if isinstance(selector, str):
        selector = make_selector(selector, seed)
    folds = assign_folds(scenario, hold_out_families, seed)
    labels, schedules = np.unique(folds), dict[int, Schedule]()
    for done, label in enumerate(labels, 1):
        held_out = np.flatnonzero(folds == label)
        fitted = clone(selector).fit(scenario.rows(folds != label))
        schedules.update(zip(held_out.tolist(), fitted.predict(scenario.rows(held_out)), strict=True))
        if progress:
            progress(done, len(labels))
    method = f"{len(labels)}-fold cross-validation" + (", whole families held out" if hold_out_families else "")
    groups = scenario.families if hold_out_families else None
    return evaluate_schedules(scenario, [schedules[row] for row in range(len(folds))], method, seed, groups)


def evaluate_policy(policy: Policy, scenario: Scenario, *, seed: int = 0) -> Evaluation:
    """Replay a fitted policy. The figures are too good if it was trained on these instances."""
    return evaluate_schedules(scenario, schedules_for(policy, scenario), "a trained portfolio", seed)


def assign_folds(scenario: Scenario, hold_out_families: bool = False, seed: int = 0) -> np.ndarray:
    """A fold for each instance: whole families if asked, else the scenario's own, else drawn evenly by family."""
    rows = len(scenario.instances)
    if rows < 2:
        raise InputError("cross-validation needs at least two instances")
    _, family, sizes = np.unique(scenario.families or [""] * rows, return_inverse=True, return_counts=True)
    folds = np.zeros(rows, int)
    if hold_out_families:
        if len(sizes) < 2:
            raise InputError("holding out families needs instances in at least two folders")
        for largest in np.argsort(-sizes, kind="stable"):
            folds[family == largest] = 1 + np.bincount(folds, minlength=FOLDS + 1)[1:].argmin()
    elif scenario.folds is not None and len(np.unique(scenario.folds)) > 1:
        folds = scenario.folds
    else:
        folds[np.lexsort((_generator(seed).random(rows), family))] = 1 + np.arange(rows) % FOLDS
    return folds


def evaluate_schedules(
    scenario: Scenario, schedules: Sequence[Schedule], method: str, seed: int = 0, groups: Sequence[str] | None = None
) -> Evaluation:
    """Score a schedule for each instance. The intervals resample instances, or whole `groups` if given."""
    if not scenario.runtimes.size:
        raise InputError("evaluation needs at least one instance and one solver")
    simulation = simulate(scenario, schedules)
    counted = scenario.solvable if scenario.solvable.any() else ~scenario.solvable
    runtimes = scenario.runtimes[counted]
    best = int(scenario.penalised(runtimes).mean(axis=0).argmin())
    results = np.stack([simulation.seconds[counted], runtimes[:, best], runtimes.min(axis=1)], axis=1)
    units = np.arange(len(results)) if groups is None else np.unique(np.array(groups)[counted], return_inverse=True)[1]
    costs = np.hstack([scenario.penalised(results, 10), scenario.penalised(results, 2)])
    means = _resampled_means(costs, units, _generator(seed))
    gap = means[:, 1] - means[:, 2]
    sign = -1 if scenario.maximize else 1

    def performance(side: int) -> Performance:
        closed = _estimate((means[:, 1] - means[:, side])[gap > 0] / gap[gap > 0]) if gap[0] > 0 else None
        par10, par2 = (_estimate(sign * means[:, column]) for column in (side, side + 3))
        return Performance(par10, par2, int(np.isfinite(results[:, side]).sum()), closed)

    return Evaluation(
        scenario=scenario.name,
        method=method,
        cutoff=scenario.cutoff,
        instances=int(counted.sum()),
        left_out=int((~counted).sum()),
        capped_runs=int(scenario.capped[counted].sum()),
        portfolio=performance(0),
        single_best=performance(1),
        virtual_best=performance(2),
        single_best_solver=scenario.solvers[best],
        stages=_stages(simulation, counted),
        schedules=dict(zip(scenario.instances, schedules, strict=True)),
        seconds=dict(zip(scenario.instances, simulation.seconds.tolist(), strict=True)),
    )


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed % 2**64)


def _resampled_means(costs: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The columns' means: in the first row on the data, in the others on resamples of its units."""
    totals = np.stack([np.bincount(units, column) for column in (np.ones(len(costs)), *costs.T)], axis=1)
    draws = (np.bincount(rng.integers(len(totals), size=len(totals)), minlength=len(totals)) for _ in range(RESAMPLES))
    sums = np.array([totals.sum(axis=0), *(counts @ totals for counts in draws)])
    return sums[:, 1:] / sums[:, :1]


def _estimate(figures: np.ndarray) -> Estimate:
    low, high = np.percentile(figures, [2.5, 97.5])
    return Estimate(float(figures[0]), float(low), float(high))


def _stages(simulation: Simulation, counted: np.ndarray) -> dict[str, Stage]:
    seconds, solved_in = simulation.stage_seconds[counted].mean(axis=0), simulation.solved_in[counted]
    return {name: Stage(float(seconds[i]), int((solved_in == i).sum())) for i, name in enumerate(STAGES)}
