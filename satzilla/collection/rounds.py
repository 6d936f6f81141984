"""Which runs to make next. A plan depends only on the table so far, so resuming or extending it needs no state."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satzilla.scenario import Scenario

# Each round's cap as a share of the cutoff, and the length of its lists as a share of the solvers.
ROUNDS = ((1 / 32, 1), (1 / 6, 0.45), (1, 0.25))
SHORTEST_LIST = 3
LEAST_EXAMPLES, MOST_EXAMPLES = 10, 2000  # solved instances: needed to judge solvers, and enough for that
NEIGHBOURS = 100
DECAY = 5  # the k-th neighbour weighs 1 / (k + DECAY)
ALONE = 0.1  # the weight of a solver's own record, beside what it adds to the list
# As multiples of the cap of the round before: the best time from which an instance gets a list, and the least and the
# most that a run counts as.
HARD, TRIVIAL, FAILED = 1 / 6, 1 / 30, 4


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
    """Everyone starts under a low cap. Under each higher one, an instance that is still hard gets a list of solvers.

    The lists grow shorter, and hold those that together did best on similar instances.
    The best general solver runs on everything, as it is the backup and the yardstick of every evaluation.
    """
    assert table.cutoff
    earlier_cap = 0.0
    for number, (cap_share, solver_share) in enumerate(ROUNDS, 1):
        cap = cap_share * table.cutoff
        wanted = open_runs(table, cap)
        if earlier_cap and wanted.any():
            wanted = _shortlisted(table, wanted, earlier_cap, max(SHORTEST_LIST, round(solver_share * wanted.shape[1])))
        if wanted.any():
            return Batch(wanted, cap, f"running solvers, round {number} of {len(ROUNDS)}")
        earlier_cap = cap
    return None


def _shortlisted(table: Scenario, undecided: np.ndarray, earlier_cap: float, length: int) -> np.ndarray:
    """The undecided runs on each instance's list. Only what the earlier rounds showed counts, so the lists stay put."""
    seen = np.where(table.runtimes <= earlier_cap, table.runtimes, np.inf)
    examples = np.flatnonzero(np.isfinite(seen).any(axis=1))
    complete = np.array([name not in table.incomplete for name in table.solvers])
    useful = ~_futile(table, complete)
    if len(examples) < min(LEAST_EXAMPLES, len(seen) / 2):
        return undecided & useful
    general = int(np.argmax(np.isfinite(seen).sum(axis=0) + len(seen) * complete))
    costs = np.log(seen[examples].clip(TRIVIAL * earlier_cap, FAILED * earlier_cap), dtype=np.float32)
    wanted = np.zeros_like(undecided)
    wanted[:, general] = True
    rows = np.flatnonzero((undecided & useful).any(axis=1) & (seen.min(axis=1) > HARD * earlier_cap))
    for block, neighbours in _nearest(table.features, rows, examples):
        wanted[block[:, None], _greedy_lists(costs[neighbours], useful[block], general, length)] = True
    return wanted & undecided & useful


def _futile(table: Scenario, complete: np.ndarray) -> np.ndarray:
    """Runs that gave up, and those on refuted instances by incomplete solvers that have never refuted one."""
    assert table.gave_up is not None
    refuted = np.array(table.answers or [""] * len(table.instances)) == "UNSAT"
    return table.gave_up | np.outer(refuted, ~complete & np.isinf(table.runtimes[refuted]).all(axis=0))


def _nearest(features: np.ndarray, rows: np.ndarray, examples: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of rows, with the positions in `examples` of each row's neighbours by feature ranks, nearest first."""
    from scipy.stats import rankdata  # takes a second to import, which a full table does not need

    ranks = rankdata(np.nan_to_num(features, nan=-np.inf), axis=0).astype(np.float32) / len(features)
    sample = np.random.default_rng(0).permutation(len(examples))[:MOST_EXAMPLES]
    known = ranks[examples[sample]]
    for block in np.array_split(rows, 1 + len(rows) // 1000):
        distances = (known**2).sum(axis=1) - 2 * ranks[block] @ known.T
        yield block, sample[np.argsort(distances, axis=1, kind="stable")[:, :NEIGHBOURS]]


def _greedy_lists(costs: np.ndarray, useful: np.ndarray, general: int, length: int) -> np.ndarray:
    """For each instance's costs (neighbours by solvers): the general solver, then each that adds most to the list."""
    rows, weights = np.arange(len(costs)), 1 / (np.arange(costs.shape[1], dtype=np.float32) + DECAY)
    lists, reached, free = [np.full(len(costs), general)], costs[:, :, general], useful.copy()
    alone = weights @ costs
    for _ in range(1, min(length, costs.shape[2])):
        free[rows, lists[-1]] = False
        together = weights @ np.minimum(costs, reached[:, :, None])
        lists.append(np.where(free, together + ALONE * alone, np.inf).argmin(axis=1))
        reached = np.minimum(reached, costs[rows, :, lists[-1]])
    return np.stack(lists, axis=1)


def replay_rounds(full: Scenario) -> tuple[Scenario, float]:
    """The table that `growing_caps` would have collected from these runs, and the solver seconds that it would pay."""
    runtimes, stopped_at, paid = np.full(full.runtimes.shape, np.inf), np.zeros(full.runtimes.shape), 0.0
    table = replace(full, runtimes=runtimes, stopped_at=stopped_at, gave_up=np.zeros(runtimes.shape, bool))
    while batch := growing_caps(table):
        true = full.runtimes[batch.wanted]
        runtimes[batch.wanted], stopped_at[batch.wanted] = np.where(true <= batch.cap, true, np.inf), batch.cap
        paid += np.minimum(true, batch.cap).sum()
    return table, paid
