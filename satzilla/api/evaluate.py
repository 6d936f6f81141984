"""Measuring a selector by cross-validation, or a trained portfolio on new instances."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from satzilla.api.sources import SourceLike, as_source, load_scenario
from satzilla.evaluation import Evaluation, cross_validate, evaluate_policy
from satzilla.portfolio import Portfolio
from satzilla.scenario import Scenario
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, write_atomically
from satzilla.solvers.progress import Progress, silent


def evaluate(
    source: SourceLike,
    portfolio: Portfolio | StrPath | None = None,
    *,
    selector: str | None = None,
    tune: bool | int = False,
    hold_out_families: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """PAR10, PAR2, solved and closed gap of `portfolio`, or else of `selector` (by default `auto`) cross-validated.

    `hold_out_families` makes the folds of whole folders, to show how a selector does on kinds that it has never seen.
    `tune` measures what `train` does with it: the search starts anew in each fold, and never sees the held-out one.
    """
    if portfolio is None and tune:
        return _nested(source, selector or "auto", tune, hold_out_families, progress)
    if portfolio is None:
        name = selector or "auto"
        return compare(source, [name], hold_out_families=hold_out_families, progress=progress)[name]
    if selector is not None or tune or hold_out_families:
        options = "--selector, --tune and --hold-out-families"
        raise InputError(f"a trained portfolio is evaluated as it is: {options} do not apply")
    if not isinstance(portfolio, Portfolio):
        portfolio = Portfolio.load(portfolio)
    policy = portfolio.policy
    if not isinstance(source, Scenario) and (source := as_source(source)).is_cnf:
        if not portfolio.solver_definitions:
            raise InputError("the portfolio was trained on a table that does not say how to run its solvers")
        source = replace(source, groups=policy.steps or None, cutoff=source.cutoff or policy.cutoff)
    definitions = portfolio.solver_definitions
    scenario = load_scenario(source, features=bool(policy.steps), definitions=definitions, progress=progress)
    return evaluate_policy(policy, scenario, seed=_seed(source))


def compare(
    source: SourceLike,
    selectors: Sequence[str] | None = None,
    *,
    hold_out_families: bool = False,
    progress: Progress = silent,
) -> dict[str, Evaluation]:
    """Cross-validate several selectors (by default all) on the same folds."""
    from satzilla.selectors import SELECTORS, make_selector

    seed = _seed(source)
    estimators = {name: make_selector(name, seed) for name in selectors or SELECTORS}
    scenario = load_scenario(source, progress=progress)
    return {
        name: cross_validate(
            scenario,
            estimator,
            hold_out_families=hold_out_families,
            seed=seed,
            progress=partial(progress, f"cross-validating {name}"),
        )
        for name, estimator in estimators.items()
    }


def write_schedules(evaluation: Evaluation, path: StrPath) -> None:
    """Save each instance's schedule as JSON, in the form of the Open Algorithm Selection Challenge."""
    write_atomically(path, json.dumps(evaluation.listed_schedules()) + "\n")


def _nested(source: SourceLike, start: str, tune: bool | int, families: bool, progress: Progress) -> Evaluation:
    from satzilla.hydra.selection import tuned_selector

    seed = _seed(source)
    estimator = tuned_selector(start, tune, seed).set_params(hold_out_families=families)
    scenario, report = load_scenario(source, progress=progress), partial(progress, "tuning in each fold")
    return cross_validate(scenario, estimator, hold_out_families=families, seed=seed, progress=report)


def _seed(source: SourceLike) -> int:
    return 0 if isinstance(source, Scenario) else as_source(source).seed
