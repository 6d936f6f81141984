"""What a real selector shows: contributions by retraining, where its time goes, and which features matter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from satzilla.analysis.bootstrap import as_count, estimate_means
from satzilla.analysis.results import Analysis, Importance, SelectorResult, StageResult
from satzilla.evaluation import assign_folds
from satzilla.policy import Policy
from satzilla.policy.apply import schedules_for
from satzilla.scenario import Scenario
from satzilla.schedule import STAGES, Schedule, Simulation, simulate
from satzilla.solvers.progress import Progress, silent

if TYPE_CHECKING:
    from satzilla.selectors import Selector

SWAPS = 600  # tried for each feature: small scenarios repeat their instances, and large ones are sampled


class Assignment(NamedTuple):
    """Which policy serves each instance."""

    method: str
    policies: Sequence[Policy]
    served_by: np.ndarray

    def replay(self, scenario: Scenario) -> Simulation:
        return simulate(scenario, self.schedules(scenario))

    def schedules(self, scenario: Scenario) -> list[Schedule]:
        schedules: dict[int, Schedule] = {}
        for number, policy in enumerate(self.policies):
            if rows := np.flatnonzero(self.served_by == number).tolist():
                schedules.update(zip(rows, schedules_for(policy, scenario.rows(np.array(rows))), strict=True))
        return [schedules[row] for row in range(len(schedules))]


def trained(policy: Policy, scenario: Scenario) -> Assignment:
    return Assignment("the trained portfolio", [policy], np.zeros(scenario.solvable.sum(), int))


def out_of_fold(scenario: Scenario, selector: "Selector", seed: int, progress: Progress = silent) -> Assignment:
    """Serve each instance that some solver solves by a policy fitted without its fold."""
    return _fit_folds(scenario, selector, assign_folds(scenario, seed=seed), scenario.solvable, progress)


def _fit_folds(
    scenario: Scenario, selector: "Selector", folds: np.ndarray, served: np.ndarray, progress: Progress = silent
) -> Assignment:
    from sklearn.base import clone

    labels, served_by = np.unique(folds[served], return_inverse=True)
    policies = []
    for label in labels:
        policies.append(clone(selector).fit(scenario.rows(folds != label)).policy_)
        progress("cross-validating", len(policies), len(labels))
    return Assignment(f"{type(selector).__name__}, cross-validated", policies, served_by)


def with_stages(analysis: Analysis, assignment: Assignment, seed: int) -> Analysis:
    scenario = analysis.scenario
    simulation, instances = assignment.replay(scenario), len(scenario.instances)
    (solved, cost), seconds, solved_in = estimate_means(
        np.column_stack([np.isfinite(simulation.seconds), scenario.penalised(simulation.seconds)]),
        simulation.stage_seconds,
        simulation.solved_in[:, None] == np.arange(len(STAGES)),
        seed=seed,
    )
    total = sum(estimate.value for estimate in seconds) or 1
    stages = {
        name: StageResult(seconds[i], seconds[i].value / total, as_count(solved_in[i], instances))
        for i, name in enumerate(STAGES)
    }
    selector = SelectorResult(assignment.method, as_count(solved, instances), cost)
    return replace(analysis, selector=selector, stages={} if scenario.cutoff is None else stages)


def with_importance(analysis: Analysis, assignment: Assignment, seed: int, progress: Progress) -> Analysis:
    """Permutation importance. Similar features stand in for each other, so whole steps are swapped too."""
    scenario, rng = analysis.scenario, np.random.default_rng(seed)
    used = {name for policy in assignment.policies for name in policy.feature_names}
    features = [name for name in scenario.feature_names if name in used]
    steps = [step for step in scenario.steps if used.intersection(step.provides)]
    if not features:
        return analysis
    sample = rng.permutation(len(scenario.instances))[:SWAPS]
    rows = np.tile(sample, SWAPS // len(sample))
    repeated, serving = scenario.rows(rows), assignment._replace(served_by=assignment.served_by[rows])
    donated = scenario.features[rng.integers(len(scenario.instances), size=len(rows))]

    def outcome(swapped: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        values = np.where([name in swapped for name in scenario.feature_names], donated, repeated.features)
        schedules = serving.schedules(replace(repeated, features=values))
        costs = scenario.penalised(simulate(repeated, schedules).seconds).reshape(-1, len(sample)).mean(axis=0)
        return costs, np.array([_main_solver(schedule, scenario.cutoff or 0) for schedule in schedules])

    (usual, usual_choices), rises, changes = outcome(()), [], []
    for swapped in (*(step.provides for step in steps), *([name] for name in features)):
        costs, choices = outcome(swapped)
        rises.append(costs - usual)
        changes.append(float((choices != usual_choices).mean()))
        progress("swapping features", len(rises), len(steps) + len(features))
    (estimates,) = estimate_means(np.column_stack(rises), seed=seed)

    def ranked(names: Sequence[str], start: int) -> dict[str, Importance]:
        pairs = zip(names, map(Importance, estimates[start:], changes[start:]), strict=False)
        return dict(sorted(pairs, key=lambda pair: -pair[1].loss.value))

    return replace(analysis, feature_steps=ranked([s.name for s in steps], 0), features=ranked(features, len(steps)))


def _main_solver(schedule: Schedule, cutoff: float) -> str:
    *early, last = schedule.slots
    rest = last._replace(seconds=cutoff - sum(slot.seconds for slot in early))
    return max([*early, rest], key=lambda slot: slot.seconds).solver


def with_retraining(
    analysis: Analysis,
    scenario: Scenario,
    selector: "Selector",
    whole: Assignment,
    solvers: Sequence[str],
    *,
    jobs: int | None,
    seed: int,
    progress: Progress,
) -> Analysis:
    """Rebuild the selector from nothing without each of `solvers`, on the folds that gave `whole`."""
    from joblib import Parallel, cpu_count, delayed

    folds = assign_folds(scenario, seed=seed)
    usual, rises = scenario.penalised(whole.replay(analysis.scenario).seconds), []
    pool = Parallel(min(jobs or cpu_count(), len(solvers)), return_as="generator")
    for seconds in pool(delayed(_results_without)(name, scenario, selector, folds) for name in solvers):
        rises.append(scenario.penalised(seconds) - usual)
        progress("retraining", len(rises), len(solvers))
    marginals = dict(zip(solvers, estimate_means(np.column_stack(rises), seed=seed)[0], strict=True))
    results = {name: old._replace(selector_marginal=marginals.get(name)) for name, old in analysis.solvers.items()}
    return replace(analysis, solvers=results)


def _results_without(solver: str, scenario: Scenario, selector: "Selector", folds: np.ndarray) -> np.ndarray:
    """On the instances that the whole scenario solves, so that those which only `solver` solves count against it."""
    reduced = scenario.with_solvers([name for name in scenario.solvers if name != solver])
    return _fit_folds(reduced, selector, folds, scenario.solvable).replay(reduced.rows(scenario.solvable)).seconds
