"""Which runs to make next. A plan depends only on the table so far, so resuming or extending it needs no state."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satzilla.scenario import Scenario

GROWTH = 4
ROUNDS = 4
LEADERS = 1
FINALISTS = 5
EVIDENCE = 10


class Batch(NamedTuple):
    """Runs to make, all with one cap."""

    wanted: np.ndarray  # a mask of the table
    cap: float
    stage: str


Planner = Callable[[Scenario], Batch | None]


def open_runs(table: Scenario, cap: float) -> np.ndarray:
    """The runs of which the table does not say how they end within `cap`."""
    assert table.stopped_at is not None and table.gave_up is not None
    return np.isinf(table.runtimes) & ~table.gave_up & (table.stopped_at < cap)


def every_run(table: Scenario) -> Batch | None:
    assert table.cutoff
    wanted = open_runs(table, table.cutoff)
    return Batch(wanted, table.cutoff, "running every solver") if wanted.any() else None


def growing_caps(table: Scenario) -> Batch | None:
    assert table.cutoff
    for number in range(ROUNDS):
        cap = table.cutoff / GROWTH ** (ROUNDS - 1 - number)
        wanted = open_runs(table, cap)
        if wanted.any():
            return Batch(wanted, cap, f"round {number + 1} of {ROUNDS}")
    return None
