import math
from dataclasses import replace

import numpy as np
import pytest

from satzilla.scenario import FeatureStep
from satzilla.schedule import Schedule, Slot, simulate
from tests.selectors.scenarios import table


def reference(scenario, row, schedule):
    clock, had, feature_left = 0, dict.fromkeys(scenario.solvers, 0), schedule.feature_seconds
    reserves = [Slot(name, math.inf) for name in schedule.reserves]
    for step in (*schedule.presolvers, *schedule.steps, *schedule.slots, *reserves):
        if clock >= scenario.cutoff:
            break
        if isinstance(step, str):
            cost = scenario.step_costs[row, int(step)]
            solved = scenario.step_status[row, int(step)] == "presolved" and cost <= feature_left
            clock, feature_left = clock + max(min(cost, feature_left), 0), feature_left - cost
        else:
            cell, done = (row, scenario.solvers.index(step.solver)), had[step.solver] * scenario.resumes
            end = scenario.stopped_at[cell] if scenario.gave_up[cell] else scenario.runtimes[cell]
            used, solved = min(step.seconds, end - done), scenario.runtimes[cell] - done <= step.seconds
            solved &= not scenario.gave_up[cell]
            clock, had[step.solver] = clock + used, done + used
        if solved and clock <= scenario.cutoff:
            return clock
    return math.inf


@pytest.mark.parametrize("resumes", [False, True])
def test_it_equals_a_plain_loop(resumes):
    rng, rows = np.random.default_rng(0), 2000
    runtimes = rng.choice([0, 1, 2, 5, 10, np.inf, np.inf], (rows, 3))
    scenario = table(
        runtimes,
        resumes=resumes,
        stopped_at=rng.choice([0, 1.0, 10], (rows, 3)),
        gave_up=np.isinf(runtimes) & (rng.random((rows, 3)) < 0.5),
        steps=(FeatureStep("0", ()), FeatureStep("1", ())),
        step_costs=rng.choice([0, 1.0, 4], (rows, 2)),
        step_status=rng.choice(["ok", "ok", "presolved"], (rows, 2)),
    )

    def slots():
        return tuple(Slot(rng.choice(list("abc")), rng.choice([0, 1, 2, 4, np.inf])) for _ in range(rng.integers(4)))

    schedules = [
        Schedule(slots(), ("0", "1")[: rng.integers(3)], slots(), ("c",)[: rng.integers(2)], rng.choice([2, np.inf]))
        for _ in range(rows)
    ]
    result = simulate(scenario, schedules)
    assert result.seconds.tolist() == [reference(scenario, *pair) for pair in enumerate(schedules)]
    solved = np.isfinite(result.seconds)
    assert (result.stage_seconds.sum(axis=1)[solved] == result.seconds[solved]).all()
    assert ((result.solved_in >= 0) == solved).all()


def test_a_solver_that_gives_up_solves_nothing_and_the_next_best_takes_over():
    scenario = table([[np.inf, 2]], stopped_at=np.array([[1.0, 10]]), gave_up=np.array([[True, False]]))
    alone = Schedule(slots=(Slot("a", math.inf),))
    assert simulate(scenario, [alone]).seconds == [math.inf]
    assert simulate(scenario, [alone._replace(reserves=("b",))]).seconds == [3]


def test_a_paused_solver_keeps_its_work_only_if_it_resumes():
    scenario, schedule = table([[3, np.inf]]), Schedule(slots=(Slot("a", 2), Slot("b", 1), Slot("a", math.inf)))
    assert simulate(scenario, [schedule]).seconds == [6]
    assert simulate(replace(scenario, resumes=True), [schedule]).seconds == [4]
