"""Training a portfolio."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from satzilla.api.sources import SourceLike, load_scenario
from satzilla.evaluation import FOLDS, Evaluation, cross_validate
from satzilla.hydra.selection import Choice, tuned_selector
from satzilla.policy import Policy
from satzilla.portfolio import MAGIC, Portfolio
from satzilla.scenario import Scenario
from satzilla.selectors import make_selector
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath, check_output
from satzilla.solvers.progress import Progress, silent

RUN_SHARE = 0.85  # of a budget goes to runs, and the rest to fitting and validation
TUNED_RUN_SHARE = 0.6  # the same with tuning, which is repeated in every fold
LEAST_SOLVED_SHARE = 0.25  # of the instances, below which the cutoff seems too low


@dataclass(frozen=True)
class Trained:
    portfolio: Portfolio
    scenario: Scenario  # the runs that it was trained on
    evaluation: Evaluation | None  # cross-validated; None with one instance, or if the budget left no time
    choice: Choice | None = None  # what tuning chose


class _OutOfTime(Exception):
    pass


def train(
    source: SourceLike,
    output: StrPath | None = None,
    *,
    selector: str = "auto",
    tune: bool | int = False,
    budget: float | None = None,
    all_runs: bool = False,
    progress: Progress = silent,
) -> Trained:
    """Collect the runs that the store lacks, fit a selector, save the portfolio to `output` and cross-validate it.

    Runs are made in rounds of growing caps, unless `all_runs` asks for every solver on every instance.
    With `tune` (True, or a number of fits) the configurator looks for a better selector or settings than `selector`.
    It searches again within each fold of the cross-validation, so the figures are those of tuning, not of its winner.
    `budget` is in wall seconds, for the whole call. Calling again goes on from the stored runs.
    """
    started, seed = time.monotonic(), getattr(source, "seed", 0)
    if budget is not None and not budget > 0:
        raise InputError(f"the budget must be a positive number of seconds, not {budget}")
    estimator = tuned_selector(selector, tune, seed) if tune else make_selector(selector, seed)
    if output is not None:
        check_output(output, "portfolio", MAGIC)
    run_seconds = budget and (TUNED_RUN_SHARE if tune else RUN_SHARE) * budget
    scenario = load_scenario(source, cheap=not all_runs, budget=run_seconds, progress=progress)
    check_solved(scenario)
    deadline = started + (budget or math.inf)
    if tune:  # one share for the portfolio, one for each fold, and one to spare
        estimator.set_params(seconds=(deadline - time.monotonic()) / (FOLDS + 2))
    progress("tuning" if tune else "fitting", 0, 0)
    portfolio = portfolio_of(estimator.fit(scenario).policy_, scenario, selector)
    if choice := getattr(estimator, "choice_", None):
        portfolio = portfolio._replace(info={**portfolio.info, "selector": choice.selector, "tuned": choice.settings})
    if output is not None:
        portfolio.save(output)
    evaluation = None
    if len(scenario.instances) > 1:
        try:
            evaluation = cross_validate(scenario, estimator, seed=seed, progress=_fold_reporter(progress, deadline))
        except _OutOfTime:
            warn("the budget left no time to cross-validate the portfolio; `satzilla evaluate` does that")
    return Trained(portfolio, scenario, evaluation, choice)


def portfolio_of(policy: Policy, scenario: Scenario, selector: str) -> Portfolio:
    definitions = {
        name: scenario.solver_definitions[name] for name in policy.solvers if name in scenario.solver_definitions
    }
    return Portfolio(policy, definitions, {"selector": selector, "instances": len(scenario.instances)})


def check_solved(scenario: Scenario) -> None:
    solved, instances = int(scenario.solvable.sum()), len(scenario.instances)
    cut_short = not instances or scenario.capped.all(axis=1).any()
    advice = "give it a larger --budget, or raise --cutoff" if cut_short else "raise --cutoff"
    if not solved:
        raise InputError(f"no solver solved any instance, so there is nothing to learn: {advice}")
    if solved < LEAST_SOLVED_SHARE * instances:
        warn(f"only {solved} of {instances} instances were solved: {advice}")
    if scenario.incomplete >= set(scenario.solvers):
        warn("no solver is complete, so the portfolio cannot refute every unsatisfiable formula")


def _fold_reporter(progress: Progress, deadline: float) -> Callable[[int, int], None]:
    def report(done: int, folds: int) -> None:
        if done < folds and time.monotonic() > deadline:
            raise _OutOfTime
        progress("cross-validating", done, folds)

    report(0, 1)
    return report
