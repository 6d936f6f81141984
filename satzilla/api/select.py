"""Schedules from a table of features, for any problem domain."""

import math
import os
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from satzilla.policy.apply import positions
from satzilla.portfolio import Portfolio
from satzilla.schedule import Slot
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath


class Selection(NamedTuple):
    """What to run on one instance."""

    solver: str  # the one to run if only one can be
    schedule: tuple[Slot, ...]  # presolvers included; the last slot is `inf`: until the end
    predictions: dict[str, float]  # in the policy's `prediction_unit`, best first; empty if no model was asked


def select(
    portfolio: Portfolio | StrPath,
    features: StrPath | Mapping[str, Mapping[str, float]],
    *,
    timeout: float | None = None,
) -> dict[str, Selection]:
    """A selection for each instance of a CSV file, or of `{instance: {feature: value}}`, with NaN where missing.

    The schedules fill `timeout` seconds, by default the cutoff that the portfolio was trained at.
    """
    if timeout is not None and not timeout > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
    policy = (portfolio if isinstance(portfolio, Portfolio) else Portfolio.load(portfolio)).policy
    timeout = policy.cutoff if timeout is None else None if timeout == math.inf else timeout
    instances, values = _values(features, policy.feature_names)
    presolvers, rows = policy.presolvers(timeout), len(instances)
    spent = np.array([sum(s.seconds for s in presolvers if s.solver == solver) for solver in policy.solvers], float)
    plans = policy.plans(values, np.zeros(rows, bool), timeout, np.full(rows, spent.sum()), np.tile(spent, (rows, 1)))
    fallback = max(policy.backup, key=lambda slot: slot.seconds).solver
    return {
        instance: Selection(next(iter(plan.predictions), fallback), presolvers + plan.slots, plan.predictions)
        for instance, plan in zip(instances, plans, strict=True)
    }


def _values(
    features: StrPath | Mapping[str, Mapping[str, float]], names: tuple[str, ...]
) -> tuple[tuple[str, ...], np.ndarray]:
    if isinstance(features, str | os.PathLike):
        from satzilla.tables.csv_tables import read_features

        table = read_features(features)
        return table.instances, table.values[:, positions(names, table.names, "feature", features)]
    rows = [list(row.values()) for row in features.values()]
    columns = [positions(names, tuple(row), "feature") for row in features.values()]
    try:
        values = [[row[column] for column in wanted] for row, wanted in zip(rows, columns, strict=True)]
        return tuple(features), np.array(values, float).reshape(len(rows), len(names))
    except (TypeError, ValueError) as error:
        raise InputError(f"features must be numbers: {error}") from error
