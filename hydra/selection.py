"""Tuning the selector: the configurator chooses it and its settings, from the training instances alone."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from satzilla.evaluation import assign_folds
from satzilla.hydra.problem import Budget, Objective, Problem
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.targets.function import Function
from satzilla.hydra.tuning import Tuner
from satzilla.scenario import Scenario
from satzilla.schedule import simulate
from satzilla.selectors import Selector, make_selector
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Parameter, Settings, when

FITS = 40  # the default budget
INNER_FOLDS = 5
LEAST_INSTANCES = 20  # solved ones; fewer cannot show a gain
MARGIN = 2.0  # standard errors by which a challenger must win the confirmation
SEARCH_SHARE = 0.5  # of a time limit; the rest is for the confirmation and the last fit
OPENERS = ("auto", "forest", "pairwise", "boms")  # tried first, with their defaults
# The selectors to choose from, and the ranges of their settings, all on a log scale.
RANGES: dict[str, dict[str, tuple[float, float]]] = {
    "auto": {"min_leaf": (1, 16), "prior": (0.001, 0.3), "max_solvers": (2, 32)},
    "forest": {"trees": (10, 100), "max_solvers": (2, 16)},
    "pairwise": {"trees": (25, 200), "max_solvers": (2, 12)},
    "boms": {"evaluations": (1, 20), "max_solvers": (2, 24)},
    "xgboost": {"rounds": (20, 100), "depth": (2, 6), "learning_rate": (0.05, 0.4), "max_solvers": (2, 12)},
    "sunny": {"neighbours": (3, 64), "max_solvers": (1, 8)},
}


class Choice(NamedTuple):
    selector: str
    settings: Settings  # those that differ from its defaults
    fits: int  # that the search made
    lead: float | None  # in standard errors, of the search's winner in the confirmation; None without one
    hurried: bool = False  # whether the time ran out before the last fit

    def summary(self, start: str) -> str:
        if self.settings or self.selector != start:
            name = " ".join([self.selector, *(f"{key}={value:.3g}" for key, value in self.settings.items())])
            return f"Tuning chose {name} in {self.fits} fits: it beat {start} by {self.lead:.1f} standard errors."
        if not self.fits:
            return f"Kept {start}: tuning needs time, two solvers and {LEAST_INSTANCES} solved instances."
        if self.hurried:
            return f"Kept {start}: the time for tuning ran out after {self.fits} fits. Give it a larger --budget."
        return f"Tuning kept {start}: {self.fits} fits found no gain beyond noise."


class TunedSelector(Selector):
    """Searches for so many `fits` on inner folds, and leaves the selector `start` only for a gain beyond noise.

    All of that happens in `fit`, so cross-validating this estimator is nested. `choice_` says what was chosen.
    `seconds` limits the wall time of a `fit` roughly: no step is begun after its share is spent.
    """

    def __init__(
        self,
        start: str = "auto",
        fits: int = FITS,
        seconds: float = math.inf,
        hold_out_families: bool = False,
        seed: int = 0,
    ) -> None:
        self.start = start
        self.fits = fits
        self.seconds = seconds
        self.hold_out_families = hold_out_families
        self.seed = seed

    def fit(self, scenario: Scenario) -> Self:
        self.choice_ = Choice(self.start, {}, 0, None)
        if scenario.solvable.sum() >= LEAST_INSTANCES and len(scenario.solvers) > 1 and self.seconds > 0:
            self.choice_ = self._chosen(replace(scenario.rows(scenario.solvable), folds=None))
        self.policy_ = _made(self.choice_, self.seed).fit(scenario).policy_
        return self

    def _chosen(self, scenario: Scenario) -> Choice:
        by_family = self.hold_out_families and len(set(scenario.families or ())) > 1
        seed = self.seed % 2**31
        folds = assign_folds(scenario, by_family, seed) % INNER_FOLDS

        def cost(settings: Settings, instance: np.ndarray) -> float:
            """A sum, since folds of families differ in size."""
            return float(_held_out_costs(scenario, instance, _choice_of(settings), seed).sum())

        masks, objective = {str(fold): folds == fold for fold in np.unique(folds)}, Objective(1e9, runtime=False)
        target = Function(cost, objective, masks, isolated=False)
        problem = Problem(selector_space(self.start), target, list(masks), objective, deterministic=True)
        budget = Budget(self.fits, wall_seconds=SEARCH_SHARE * self.seconds)
        tuned = Tuner(Executor()).tune(problem, budget, seed=seed, start=[{"selector": name} for name in OPENERS])
        fits, seconds = tuned.spent.runs, tuned.spent.wall_seconds
        first = Choice(self.start, {}, fits, None, hurried=fits < self.fits and self.seconds < math.inf)
        winner = _choice_of(tuned.incumbent.settings)._replace(fits=fits, hurried=first.hurried)
        if winner == first:
            return first
        if seconds * (1 + 2 * len(masks) / fits) > self.seconds:  # with the confirmation
            return first._replace(hurried=True)
        lead = _lead(scenario, winner, first, by_family, seed + 1)
        return (winner if lead > MARGIN else first)._replace(lead=lead)


def tuned_selector(start: str, fits: bool | int, seed: int) -> Selector:
    """Bad settings are refused here, before any runs are made. `True` stands for the default number of fits."""
    make_selector(start)
    if not fits >= 1:
        raise InputError(f"tuning needs at least one fit, not {fits}")
    return TunedSelector(start, FITS if fits is True else fits, seed=seed)


def selector_space(start: str = "auto") -> Space:
    """A setting is named after its selector, as in `auto.prior`."""
    table = [Parameter("selector", start, choices=tuple(dict.fromkeys([start, *RANGES])))]
    for name, ranges in RANGES.items():
        defaults = make_selector(name).get_params()
        table += [
            Parameter(f"{name}.{key}", defaults[key], low=low, high=high, log=True, active_if=when(selector=name))
            for key, (low, high) in ranges.items()
        ]
    return Space(table)


def _choice_of(settings: Settings) -> Choice:
    name = str(settings["selector"])
    own = {key.partition(".")[2]: value for key, value in settings.items() if key != "selector"}
    defaults = make_selector(name).get_params()
    return Choice(name, {key: value for key, value in own.items() if value != defaults[key]}, 0, None)


def _made(choice: Choice, seed: int) -> Selector:
    return make_selector(choice.selector, seed).set_params(**choice.settings)


def _held_out_costs(scenario: Scenario, held_out: np.ndarray, choice: Choice, seed: int) -> np.ndarray:
    unseen = scenario.rows(held_out)
    schedules = _made(choice, seed).fit(scenario.rows(~held_out)).predict(unseen)
    return scenario.penalised(simulate(unseen, schedules).seconds)


def _lead(scenario: Scenario, challenger: Choice, holder: Choice, by_family: bool, seed: int) -> float:
    """The challenger's saving in standard errors, on new folds and seeds: its luck in the search does not count."""
    folds, savings = assign_folds(scenario, by_family, seed) % INNER_FOLDS, np.zeros(len(scenario.instances))
    for held_out in (folds == fold for fold in np.unique(folds)):
        theirs, ours = (_held_out_costs(scenario, held_out, choice, seed) for choice in (holder, challenger))
        savings[held_out] = theirs - ours
    if by_family:
        savings = np.bincount(np.unique(scenario.families or (), return_inverse=True)[1], savings).astype(float)
    return float(savings.mean() * len(savings) ** 0.5 / max(savings.std(ddof=1), 1e-12))
