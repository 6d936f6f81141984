"""Which of the changed parameters matter: a greedy path from the default to the incumbent.

The path is found on the model of the search's runs (Biedenkapp et al., 2017), so it costs no run.
"""

from typing import NamedTuple

import numpy as np

from satzilla.hydra.study import Study
from satzilla.hydra.surrogate.model import Model
from satzilla.solvers.parameters import Settings


class Change(NamedTuple):
    changed: Settings  # one parameter; several if none of them can change alone
    settings: Settings  # after this change and all before it
    predicted_cost: float
    share: float  # of the predicted gain from the default to the incumbent
    measured_cost: float | None = None


def ablation(study: Study) -> list[Change]:
    """A parameter that only the incumbent has active comes in with its parent, at the incumbent's value."""
    space, history = study.space, study.history
    goal = history.points[study.incumbent]
    ends = np.array([history.points[0], goal])
    active = space.active(ends)
    point = np.where(active[0], ends[0], goal)
    left = np.flatnonzero(active[0] & active[1] & (point != goal)).tolist()
    if not left:
        return []
    model = Model(history, np.random.default_rng(0))
    before, after = model.cost(ends).tolist()
    path, gain = [], before - after
    while left:
        trials = np.tile(point, (len(left), 1))
        trials[np.arange(len(left)), left] = goal[left]
        costs = np.where(space.legal(trials), model.cost(space.canonical(trials)), np.inf)
        taken = [left[costs.argmin()]] if costs.min() < np.inf else left
        point[taken], left = goal[taken], [column for column in left if column not in taken]
        names = [space.parameters[column].name for column in taken]
        cost = float(model.cost(space.canonical(point[None]))[0])
        changed = {name: history.settings[study.incumbent][name] for name in names}
        path.append(Change(changed, space.settings(point), cost, (before - cost) / gain if gain > 0 else np.nan))
        before = cost
    return path
