"""What `auto` does before its model is asked: which feature steps to pay for, and which presolvers to run."""

import numpy as np

from satzilla.schedule import Replay, Slot
from satzilla.selectors.training import Training

GENERAL_SHARE = 0.9  # of what the best complete solver solves


def affordable_steps(training: Training, share: float = 0.003) -> tuple[str, ...]:
    """The cheapest feature step, and each that adds less than a share of what selection could save."""
    scenario = training.scenario
    if scenario.cutoff is None:
        return scenario.with_requirements([step.name for step in scenario.steps])
    stake = training.costs[:, 0].mean() - training.costs.min(axis=1).mean()

    def price(steps: list[str]) -> float:
        seconds = scenario.step_costs[:, training.step_columns(scenario.with_requirements(steps))].sum(axis=1)
        return float(np.minimum(seconds, scenario.cutoff or np.inf).mean())

    chosen: list[str] = []
    for name in sorted((step.name for step in scenario.steps), key=lambda name: price([name])):
        if not chosen or price([*chosen, name]) - price(chosen) <= share * stake:
            chosen.append(name)
    return scenario.with_requirements(chosen)


def presolvers(training: Training, steps: tuple[str, ...], most: int = 2) -> tuple[Slot, ...]:
    """Short slots that save more feature time on the instances that they solve than they waste on the others."""
    scenario = training.scenario
    if scenario.cutoff is None:
        return ()
    features = np.minimum(scenario.step_costs[:, training.step_columns(steps)].sum(axis=1), scenario.cutoff)
    best = scenario.runtimes.min(axis=1, keepdims=True).clip(max=scenario.cutoff)
    lengths = scenario.cutoff * 2.0 ** np.arange(-12, -4, 0.5)
    replay, slots = Replay(scenario), list[Slot]()
    if scenario.resumes and (usual := min(float(np.median(features)), lengths[-1])) > 0:
        # Our own solvers keep their work, so one starts for as long as features usually take: nothing easy waits.
        solved = training.solved.sum(axis=0) * training.complete
        general = training.complete & (solved >= GENERAL_SHARE * solved.max())  # likely to be resumed
        first = np.argmax(np.where(general, (scenario.runtimes <= usual).sum(axis=0), -1))
        slots.append(Slot(scenario.solvers[first], usual))
        replay.run_slots(slots)
    for _ in range(most - len(slots)):
        times, saved = scenario.runtimes[replay.running], (features[:, None] + best)[replay.running]
        gains = np.array([np.where(times <= t, saved - times, -2 * t).sum(axis=0) for t in lengths])
        gains[:, [scenario.solvers.index(slot.solver) for slot in slots]] = 0
        length, solver = np.unravel_index(gains.argmax(), gains.shape)
        if gains[length, solver] <= 0.02 * features.sum():
            break
        slots.append(Slot(scenario.solvers[solver], float(lengths[length])))
        replay.run_slots(slots[-1:])
    return tuple(slots)
