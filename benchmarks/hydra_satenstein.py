"""Test PAR10 of Hydra on satenstein alone, against one configuration tuned for as long and a portfolio of the presets.

    python -m benchmarks.hydra_satenstein --results DIR

Budgets run on the CPU clock of the process tree, so a busy machine favours no arm. Each arm has its own run store, and
both searches may open with the presets. The same command resumes.
"""

import argparse
import contextlib
import functools
import itertools
import json
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil

from benchmarks.hydra_formulas import write_formulas
from satzilla import Portfolio, Scenario, Source, grow_portfolio, load_scenario, train
from satzilla.api.sources import chosen_solvers, open_table
from satzilla.collection import feature_table
from satzilla.collection.feature_table import compute_missing, with_features
from satzilla.collection.rounds import Batch, open_runs
from satzilla.hydra.growth.search import named_configurations
from satzilla.hydra.problem import Budget
from satzilla.hydra.targets.solver import solver_problem
from satzilla.hydra.tuning import Tuner
from satzilla.policy import Policy
from satzilla.policy.apply import schedules_for
from satzilla.schedule import Slot, simulate
from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import PRESETS, Catalog, built_in, definition
from satzilla.solvers.native.loader import START_SECONDS

TEST_SEED = 1000


def cpu_clock() -> Callable[[], float]:
    """CPU seconds of this process and all below it, with those that have ended."""

    @functools.lru_cache(1)
    def descendants(_second: int) -> list[psutil.Process]:
        return psutil.Process().children(recursive=True)

    def read() -> float:
        seconds = time.process_time() + sum(os.times()[2:4])
        for process in descendants(int(time.time())):
            with contextlib.suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    return read


def without_start_up(group: str, *arguments: Any, stored: Callable = feature_table._stored) -> list[np.ndarray]:
    """Features are charged for loading LLVM, but here every arm would pay that in `solve`, so none does."""
    values, status, seconds = stored(group, *arguments)
    return [values, status, np.maximum(seconds - START_SECONDS * (group == "size"), 0)]


def alone(solver: Solver, cutoff: float | None) -> Portfolio:
    return Portfolio(Policy((solver.name,), cutoff, (Slot(solver.name, np.inf),)), {solver.name: definition(solver)})


def hydra(source: Source, budget: float) -> Portfolio:
    report = functools.partial(print, flush=True)
    return grow_portfolio(replace(source, solvers="satenstein"), budget=budget, on_round=report).portfolio


def tuned(source: Source, budget: float) -> Portfolio:
    """Its features come free."""
    space, groups = built_in("satenstein"), source.feature_groups()
    with open_table(source, [space]) as table:
        shop = table.shop
        compute_missing(table.instances, groups, shop)
        features = with_features(table.scenario(), table.instances, groups, shop).features
        problem = solver_problem(space, table.instances, shop.store, shop.limits, features=features)
        start = [solver.active_settings() for solver in named_configurations(space, Catalog()).values()]
        found = Tuner(shop.executor, source.work).tune(
            problem, Budget(wall_seconds=budget), seed=shop.seed, start=start
        )
    print(f"tuned: {found.spent.runs} runs, {found.incumbent}", flush=True)
    return alone(space.configured(found.incumbent.settings, "tuned"), source.cutoff)


def presets(source: Source, _: float) -> Portfolio:
    """From every run of every preset, whatever that costs."""
    return train(replace(source, solvers=PRESETS), all_runs=True).portfolio


def best_preset(source: Source, _: float) -> Portfolio:
    runs = load_scenario(replace(source, solvers=PRESETS), features=False)
    return alone(built_in(runs.solvers[runs.costs().mean(axis=0).argmin()]), source.cutoff)


def test_runs(portfolio: Portfolio, source: Source) -> Scenario:
    """Only those that the schedules get to."""
    groups = source.feature_groups()
    with open_table(source, chosen_solvers(source, portfolio.solver_definitions)) as table:
        compute_missing(table.instances, groups, table.shop)

        def plan(bare: Scenario) -> Batch | None:
            runs = with_features(bare, table.instances, groups, table.shop)
            schedules = schedules_for(portfolio.policy, runs)
            cutoff = table.shop.limits.seconds
            ends, unknown = np.minimum(simulate(runs, schedules).seconds, cutoff), open_runs(runs, cutoff)
            wanted = np.zeros_like(unknown)
            for row, schedule in enumerate(schedules):
                slots = (*schedule.presolvers, *schedule.slots)
                starts = itertools.accumulate((slot.seconds for slot in slots), initial=0.0)
                reached = [runs.solvers.index(s.solver) for s, at in zip(slots, starts, strict=False) if at < ends[row]]
                wanted[row, [column for column in reached if unknown[row, column]][:1]] = True
            return Batch(wanted, cutoff, "testing") if wanted.any() else None

        table.fill(plan)
        return with_features(table.scenario(), table.instances, groups, table.shop)


ARMS = {"presets": presets, "best-preset": best_preset, "hydra": hydra, "tuned": tuned}


@mock.patch.object(feature_table, "_stored", without_start_up)
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", required=True, type=Path)
    parser.add_argument("--budget", type=float, default=100, help="CPU seconds for each search")
    parser.add_argument("--cutoff", type=float, default=0.25)
    parser.add_argument("--each", type=int, nargs=2, default=[9, 15], help="training and test formulas of a family")
    parser.add_argument("--seed", type=int, default=0, help="of the searches")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    given = parser.parse_args()
    training, test = (
        write_formulas(given.results / name, n) for name, n in zip(("train", "test"), given.each, strict=True)
    )
    costs = {}
    for arm in given.arms:
        name = "presets" if "preset" in arm else f"{arm}-{given.budget:g}-{given.seed}"
        source = Source(training, cutoff=given.cutoff, jobs=1, work=given.results / name)
        with mock.patch("time.monotonic", cpu_clock()):
            portfolio = ARMS[arm](source if "preset" in arm else replace(source, seed=given.seed), given.budget)
        runs = test_runs(portfolio, replace(source, paths=test, seed=TEST_SEED, work=given.results / "testing"))
        seconds = simulate(runs, schedules_for(portfolio.policy, runs)).seconds
        costs[arm], families = runs.penalised(seconds), np.array([Path(path).parent.name for path in runs.instances])
        solved = {
            family: int(np.isfinite(seconds[families == family]).sum()) for family in np.unique(families).tolist()
        }
        print(f"{arm}: test PAR10 {costs[arm].mean():.3f}, solved {sum(solved.values())} of {len(seconds)}")
        print(f"  {json.dumps(solved)} with {', '.join(portfolio.policy.solvers)}", flush=True)
    for arm in costs.keys() - {"hydra"} if "hydra" in costs else ():
        draws = np.random.default_rng(0).integers(len(costs[arm]), size=(2000, len(costs[arm])))
        low, high = np.percentile(costs["hydra"][draws].mean(axis=1) / costs[arm][draws].mean(axis=1), [2.5, 97.5])
        print(f"hydra / {arm}: {costs['hydra'].mean() / costs[arm].mean():.2f} (95% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
