"""What the run store knows of a space: the runs of earlier rounds, and of other commands."""

import json
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from satzilla.collection.workshop import Workshop
from satzilla.hydra.problem import Objective, Observation, Result
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.errors import InputError
from satzilla.solvers.instances import Instance
from satzilla.solvers.parameters import Settings


def stored_runs(space: Solver, instances: Sequence[Instance], shop: Workshop) -> Iterator[Observation]:
    """Those of any configuration of the solver's engine on these instances, as they stand under today's limits."""
    paths, identity = {instance.digest: instance.path for instance in instances}, space.engine.identity()
    for key, seed in shop.store.columns():
        engine, settings = json.loads(key)
        if engine == identity and _fits(space, settings, key):
            for digest, stored in shop.store.runs(key, seed).items():
                run = stored.under(shop.limits) or stored
                if digest in paths and run.outcome != Outcome.MEMOUT:
                    yield Observation(settings, paths[digest], seed, Result(run.outcome, run.seconds))


def _fits(space: Solver, settings: Settings, key: str) -> bool:
    """The same program may have been run with another parameter file."""
    try:
        return space.configured(settings).key() == key
    except InputError:
        return False


def savings(
    runs: Sequence[Observation], costs: Mapping[str, float], objective: Objective
) -> list[tuple[Settings, float]]:
    """Each configuration with the seconds that its runs save over these costs, the most first.

    An instance that it has not run on counts as no saving, so a long record weighs more than a lucky run.
    """
    saved: dict[str, dict[str, list[float]]] = {}
    for settings, instance, _, result in runs:
        by_instance = saved.setdefault(json.dumps(settings), {})
        saving = -np.inf if result.outcome == Outcome.WRONG else max(costs[instance] - objective.cost(result), 0)
        by_instance.setdefault(instance, []).append(saving)
    totals = [(json.loads(text), sum(sum(s) / len(s) for s in found.values())) for text, found in saved.items()]
    return sorted(totals, key=lambda entry: -entry[1])


def chances(runs: Sequence[Observation], costs: Mapping[str, float], objective: Objective) -> np.ndarray:
    """For each instance, the chance that another run beats its cost, by Laplace's rule of succession."""
    wins, tries = dict.fromkeys(costs, 1), dict.fromkeys(costs, 2)
    for _, instance, _, result in runs:
        if result.outcome != Outcome.TIMEOUT or result.seconds >= min(costs[instance], objective.cutoff):
            tries[instance] += 1
            wins[instance] += objective.cost(result) < costs[instance]
    return np.array([wins[instance] / tries[instance] for instance in costs])
