"""The portfolio of each size whose virtual best is lowest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

EXACT_SOLVERS = 20
MAX_SIZE = 100


def best_subsets(costs: np.ndarray, ceiling: np.ndarray) -> list[list[int]]:
    """The columns for sizes 1, 2, ..., up to the first size that equals the virtual best of all."""
    search = exact_subsets if costs.shape[1] <= EXACT_SOLVERS else swapped_subsets
    virtual_best, by_solver, subsets = costs.min(axis=1), np.ascontiguousarray(costs.T), []
    for subset in islice(search(costs, ceiling), MAX_SIZE):
        subsets.append(sorted(subset))
        if (by_solver[subset].min(axis=0) == virtual_best).all():
            break
    return subsets


def exact_subsets(costs: np.ndarray, ceiling: np.ndarray) -> Iterator[list[int]]:
    """Score all subsets at once, in time that adds, not multiplies, instances and subsets.

    A portfolio pays the step from an instance's j-th best cost to the next if it lacks all of the j best solvers.
    So book each step to that set of solvers, and sum over the subsets of what a portfolio leaves out.
    """
    solvers = costs.shape[1]
    order = np.argsort(costs, axis=1)
    steps = np.diff(np.take_along_axis(costs, order, axis=1), append=ceiling[:, None])
    loss = np.bincount((1 << order).cumsum(axis=1).ravel(), steps.ravel(), 1 << solvers)
    for solver in range(solvers):
        halves = loss.reshape(-1, 2, 1 << solver)
        halves[:, 1] += halves[:, 0]
    sizes = np.bitwise_count(np.arange(1 << solvers))
    for size in range(1, solvers + 1):
        masks = np.flatnonzero(sizes == size)
        mask = masks[loss[::-1][masks].argmin()]  # reversing complements the index
        yield [solver for solver in range(solvers) if mask >> solver & 1]


def swapped_subsets(costs: np.ndarray, ceiling: np.ndarray) -> Iterator[list[int]]:
    """Add the solver that gains most, then make the best swap until none gains."""
    by_solver = np.ascontiguousarray(costs.T)
    members: list[int] = []
    gains, _ = _moves(by_solver, ceiling, members)
    noise = 1e-12 * gains.max()  # without a margin, rounding could swap twins for ever
    while len(members) < len(by_solver):
        members.append(int(gains.argmax()))
        while True:
            gains, swaps = _moves(by_solver, ceiling, members)
            joining, leaving = np.unravel_index(swaps.argmax(), swaps.shape)
            if swaps[joining, leaving] <= noise:
                break
            members[leaving] = int(joining)
        yield list(members)


def _moves(by_solver: np.ndarray, ceiling: np.ndarray, members: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The gain from adding each solver, and from putting it in each member's place (Whitaker's fast interchange)."""
    best, second, winner = ceiling.copy(), ceiling.copy(), np.zeros(len(ceiling), int)
    for place, member in enumerate(members):
        column = by_solver[member]
        np.minimum(second, np.maximum(best, column), out=second)
        winner[column < best] = place
        np.minimum(best, column, out=best)
    places = max(len(members), 1)
    losses = np.bincount(winner, second - best, places)
    gains, swaps = np.full(len(by_solver), -np.inf), np.full((len(by_solver), places), -np.inf)
    for solver in set(range(len(by_solver))) - set(members):
        rows = np.flatnonzero(by_solver[solver] < second)
        own, leading = by_solver[solver, rows], best[rows]
        gains[solver] = np.maximum(leading - own, 0).sum()
        recovered = np.bincount(winner[rows], second[rows] - np.maximum(own, leading), places)
        swaps[solver] = gains[solver] - losses + recovered
    return gains, swaps
