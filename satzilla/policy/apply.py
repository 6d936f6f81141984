"""A policy's schedules for the instances of a scenario."""

import numpy as np

from satzilla.policy.policy import Policy
from satzilla.scenario import Scenario
from satzilla.schedule import Replay, Schedule
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath


def schedules_for(policy: Policy, scenario: Scenario) -> list[Schedule]:
    """What the policy does with the scenario's cutoff as its timeout.

    It sees an instance's features and how long its own earlier stages took, and never a runtime.
    """
    timeout = scenario.cutoff
    if (timeout is None) != (policy.cutoff is None):
        raise InputError("the portfolio and the data differ in their objective: one has runtimes, the other qualities")
    solvers = positions(policy.solvers, scenario.solvers, "runs of the solver")
    values = scenario.features[:, positions(policy.feature_names, scenario.feature_names, "feature")]
    steps = _steps_behind(policy, scenario)
    presolvers, limit = policy.presolvers(timeout), policy.feature_seconds(timeout)
    wanted = np.tile(steps, (len(values), 1))
    if policy.feature_time is not None:
        probed = {name for step in steps[: policy.probe_steps] for name in scenario.steps[step].provides}
        hidden = np.where([name in probed for name in policy.feature_names], values, np.nan)
        wanted[~policy.affordable(hidden, timeout), policy.probe_steps :] = -1
    replay = Replay(scenario)
    replay.run_slots(presolvers)
    failed = ~replay.compute(wanted, limit) | (wanted < 0).any(axis=1)
    plans = policy.plans(values, failed, timeout, replay.clock, replay.spent[:, solvers])
    names = tuple(scenario.steps[step].name for step in steps)
    return [
        Schedule(presolvers, names[:count], plan.slots, plan.reserves, limit, plan.is_backup)
        for plan, count in zip(plans, (wanted >= 0).sum(axis=1).tolist(), strict=True)
    ]


def positions(wanted: tuple[str, ...], present: tuple[str, ...], what: str, file: StrPath | None = None) -> np.ndarray:
    """Where each name that a portfolio needs stands among those present."""
    index = {name: position for position, name in enumerate(present)}
    if missing := [name for name in wanted if name not in index]:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"the portfolio needs the {what} {missing[0]!r}{more}, which the data lacks", file)
    return np.array([index[name] for name in wanted], int)


def _steps_behind(policy: Policy, scenario: Scenario) -> np.ndarray:
    """The scenario's steps that the policy pays for. A table from elsewhere may group the same features otherwise."""
    names = tuple(step.name for step in scenario.steps)
    if set(policy.steps) <= set(names):
        return positions(policy.steps, names, "feature step")
    needed = [step.name for step in scenario.steps if not set(step.provides).isdisjoint(policy.feature_names)]
    return positions(scenario.with_requirements(needed), names, "feature step")
