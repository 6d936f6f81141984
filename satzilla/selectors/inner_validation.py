"""Keeping a policy only where the training data shows that it beats the simpler ones."""

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.apply import schedules_for
from satzilla.policy.neighbours import Neighbours, distances_to
from satzilla.scenario import Scenario
from satzilla.schedule import Replay, Schedule, simulate
from satzilla.selectors.training import Training

BATCH, MOST = 40, 800  # instances tried at a time, and in all
# In standard errors: the gain over the single best solver that a policy must show, and one that settles the matter.
MARGIN, CLEAR = 1.0, 2.0


def validated(
    training: Training, static: Policy, learnt: Policy | None = None, unseen: np.ndarray | None = None
) -> Policy:
    """The learnt policy if it gains out of bag; else the static one if that gains; else the single best.

    The static policy is scored on the instances that it was made for, so it displaces the learnt one only by a clear
    lead. `unseen` has each example's leaves in the trees that it did not shape, and -1 in the others.
    """
    scenario = training.scenario.rows(np.arange(min(MOST, len(training.costs))))
    single = training.policy()
    single_costs, static_costs = (_costs(scenario, schedules_for(policy, scenario)) for policy in (single, static))
    if learnt is not None and unseen is not None:
        costs = np.empty(0)
        for start in range(0, len(single_costs), BATCH):
            rows = np.arange(start, min(start + BATCH, len(single_costs)))
            costs = np.append(costs, _out_of_bag_costs(training, learnt, unseen, rows))
            over_single, over_static = (_gain(other[: len(costs)] - costs) for other in (single_costs, static_costs))
            if over_single > CLEAR and over_static > 0:
                break
        if over_single > MARGIN and over_static > -CLEAR:
            return learnt
    return static if _gain(single_costs - static_costs) > MARGIN else single


def _gain(savings: np.ndarray) -> float:
    """The mean in standard errors."""
    return float(savings.mean() * len(savings) ** 0.5 / max(savings.std(), 1e-12))


def _costs(scenario: Scenario, schedules: list[Schedule]) -> np.ndarray:
    return scenario.penalised(simulate(scenario, schedules).seconds)


def _out_of_bag_costs(training: Training, policy: Policy, unseen: np.ndarray, rows: np.ndarray) -> np.ndarray:
    model, scenario = policy.model, training.scenario.rows(rows)
    assert isinstance(model, Neighbours)
    weights = np.array([model.weights(unseen[row][unseen[row] >= 0], row) for row in rows])
    distances = np.array([np.partition(distances_to(model.ranks, model.ranks[row]), 1)[1] for row in rows])
    replay = Replay(scenario)
    replay.run_slots(policy.presolving)
    limit = policy.feature_seconds(policy.cutoff)
    in_time = replay.compute(training.step_columns(policy.steps), limit)
    advice = model.advise_like(weights, distances, policy.situation(policy.cutoff, replay.clock, replay.spent))
    plans = policy.follow(*advice, policy.cutoff, replay.clock)
    backup = policy.plan(None, policy.cutoff)
    plans = [plan if known else backup for plan, known in zip(plans, in_time, strict=True)]
    return _costs(scenario, [Schedule(policy.presolving, policy.steps, p.slots, p.reserves, limit) for p in plans])
