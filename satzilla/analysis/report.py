"""A whole analysis of a scenario."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satzilla.analysis import selection
from satzilla.analysis.defaults import FAST_SELECTOR, SIMILARITY
from satzilla.analysis.oracle import analyze_runs, with_additions
from satzilla.analysis.results import Analysis
from satzilla.policy import Policy
from satzilla.scenario import Scenario
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.parameters import unknown_name
from satzilla.solvers.progress import Progress, silent

if TYPE_CHECKING:
    from satzilla.selectors import Selector


def analyze_scenario(
    scenario: Scenario,
    *,
    added: Sequence[str] = (),
    policy: Policy | None = None,
    stages: bool = False,
    retrain: bool = False,
    selector: "Selector | str | None" = None,
    similarity: float = SIMILARITY,
    jobs: int | None = 1,
    seed: int = 0,
    progress: Progress = silent,
) -> Analysis:
    """Find what each solver contributes.

    `added` names solvers to set beside the others, and beside `policy` if there is one. `stages` asks where the time of
    `policy`, or else of the cross-validated `selector`, goes, and which features it needs. `retrain` rebuilds
    `selector` without each solver (each of `added`, if there are any) in `jobs` processes, None for one a core.
    """
    _check(scenario, added, retrain)
    if selector is not None and not retrain and not (stages and policy is None):
        raise InputError("--selector has an effect only with --retrain, or with --stages and no --portfolio")
    analysis = analyze_runs(scenario, similarity=similarity, seed=seed)
    assignment = None if policy is None else selection.trained(policy, scenario)
    if added:
        results = None if assignment is None else assignment.replay(analysis.scenario).seconds
        analysis = with_additions(analysis, added, results, seed)
    if retrain or (stages and assignment is None):
        from satzilla.selectors import make_selector

        if selector is None or isinstance(selector, str):
            selector = make_selector(selector or FAST_SELECTOR, seed)
        if not scenario.feature_names:
            warn("without features, the selector treats all instances alike")
        whole = selection.out_of_fold(scenario, selector, seed, progress)
        assignment = assignment or whole
        if retrain:
            analysis = selection.with_retraining(
                analysis, scenario, selector, whole, added or scenario.solvers, jobs=jobs, seed=seed, progress=progress
            )
    if assignment is not None:
        analysis = selection.with_stages(analysis, assignment, seed)
        if stages:
            analysis = selection.with_importance(analysis, assignment, seed, progress)
    return analysis


def _check(scenario: Scenario, added: Sequence[str], retrain: bool) -> None:
    for name in added:
        if name not in scenario.solvers:
            raise InputError(unknown_name("solver", name, scenario.solvers))
    if added and set(added) == set(scenario.solvers):
        raise InputError("there is no other solver to compare the added ones with")
    if retrain and len(scenario.solvers) < 2:
        raise InputError("retraining without a solver needs at least two")
