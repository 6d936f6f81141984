"""Contributions to the virtual best, instance by instance.

`costs` has a row an instance and a column a solver. `ceiling` is each instance's cost with no solver at all.
"""

import numpy as np


def marginal_values(costs: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """How much the best cost rises without each solver: the lead of a sole winner, and 0 for all others."""
    best, second = np.partition(np.column_stack([costs, ceiling]), 1, axis=1)[:, :2].T
    return np.where(costs == best[:, None], (second - best)[:, None], 0.0)


def shapley_values(costs: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Each solver's exact share of the ceiling less the best cost (Fréchette et al., AAAI 2016).

    Any of the j best solvers saves the step from the j-th best cost to the next, so they share it equally.
    """
    order = np.argsort(costs, axis=1)
    shares = np.diff(np.take_along_axis(costs, order, axis=1), append=ceiling[:, None])
    shares /= np.arange(1, costs.shape[1] + 1)
    values = np.empty(costs.shape)
    np.put_along_axis(values, order, shares[:, ::-1].cumsum(axis=1)[:, ::-1], axis=1)
    return values


def solved_alone(solved: np.ndarray) -> np.ndarray:
    """Where a solver is the only one to solve an instance."""
    return solved & (solved.sum(axis=1, keepdims=True) == 1)
