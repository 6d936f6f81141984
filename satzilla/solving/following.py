"""SATzilla at solving time: presolvers, features, the predicted schedule, and the next best after a crash."""

import math
import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from satzilla.policy import Plan, Policy
from satzilla.schedule import Slot
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.catalog import DOMAINS
from satzilla.solvers.running.child import Child, run_to_end
from satzilla.solvers.running.runner import checked
from satzilla.solving.contest import Contest
from satzilla.solving.solution import Turn

FEATURES = "features"


def follow(policy: Policy, contest: Contest, started: float, jobs: int, proving: bool) -> Plan | None:
    """Work until the contest is over. With `proving`, only solvers that write proofs take part."""
    timeout = contest.deadline - started if contest.deadline < math.inf else None

    def usable(name: str) -> bool:
        return not proving or contest.solver(name).engine.proves

    def run_each(slots: Iterable[Slot]) -> None:
        for name, seconds in slots:
            if not contest.over and usable(name):
                contest.run(name, seconds)

    run_each(policy.presolvers(timeout))
    values = None if contest.over else _features(policy, contest, timeout, proving)
    if contest.over:
        return None
    plan = policy.plan(values, timeout, time.monotonic() - started, contest.spent())
    if jobs > 1:
        _race(policy, plan, contest, values, jobs, usable)
    contest.keep_only(slot.solver for slot in plan.slots)
    run_each(plan.slots)
    run_each(Slot(name, math.inf) for name in (*plan.reserves, *DOMAINS[contest.formula.domain].last_resort))
    return plan


def _race(
    policy: Policy, plan: Plan, contest: Contest, values: np.ndarray | None, jobs: int, usable: Callable[[str], bool]
) -> None:
    """The best team at once. Whenever a member retires, the best solver that is left takes its place.

    First the last place goes to each other incomplete solver of the schedule for one slot, or more cores would lose
    the formulas that one core solves in a moment.
    """
    guests: dict[str, float] = {}
    for name, seconds in plan.slots:
        if name in policy.incomplete:
            guests.setdefault(name, seconds)
    while not contest.over:
        ranking = policy.ranking(values, len(policy.solvers))
        names = [name for name in ranking if usable(name) and name not in contest.retired]
        complete = next((name for name in names if name not in policy.incomplete), None)
        if complete is None:
            return
        team = [complete, *(name for name in names if name != complete)][:jobs]
        guest = next((name for name in guests if name in names and name not in team), None)
        contest.keep_only([*team, guest] if guest else team)
        if not guest:
            contest.run_together(team)
            continue
        retired = len(contest.retired)
        contest.run_together([*team[:-1], guest], guests[guest])
        if len(contest.retired) == retired:  # or the slot was cut short
            del guests[guest]


def _features(policy: Policy, contest: Contest, timeout: float | None, proving: bool) -> np.ndarray | None:
    """The values of the policy's features, or None if they fail. A probe that solves the formula ends the contest."""
    if not policy.steps:
        return np.empty(0)
    from satzilla.features import prepare

    if not contest.load(partial(prepare, policy.steps, contest.formula.domain), FEATURES):
        return None
    child = Child(partial(_extract, policy, contest, timeout), contest.memory_mb)
    run_to_end(child, policy.feature_seconds(timeout), contest.deadline)
    values, answer = child.result or (None, None)
    outcome = child.outcome or Outcome.TIMEOUT
    if answer and not (proving and answer.outcome == Outcome.UNSAT):
        answer = checked(answer, contest.formula)
        outcome = answer.outcome
        if outcome.solved:
            contest.answer, contest.winner = answer, FEATURES
    contest.turns.append(Turn(FEATURES, outcome, child.seconds, child.detail))
    return values


def _extract(policy: Policy, contest: Contest, timeout: float | None) -> tuple[np.ndarray | None, Answer | None]:
    from satzilla.features import EVERY_GROUP, Extractor

    extractor = Extractor(contest.formula, contest.seed)
    known: dict[str, float] = {}

    def values() -> np.ndarray:
        return np.array([known.get(name, np.nan) for name in policy.feature_names])

    for done, step in enumerate(policy.steps):
        if done == policy.probe_steps and not policy.affordable(values()[None], timeout)[0]:
            return None, None
        result = extractor.compute(step)
        if result.answer:
            return None, result.answer
        known.update(zip(EVERY_GROUP[step].features, result.values, strict=True))
    return values(), None
