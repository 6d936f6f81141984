"""The starting members, the candidates, their runs, and which of them make up the portfolio."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satzilla.collection.rounds import Batch, Planner, growing_caps, open_runs
from satzilla.collection.run_table import RunTable
from satzilla.evaluation import Evaluation, evaluate_schedules
from satzilla.hydra.growth.fits import Fits
from satzilla.hydra.growth.ledger import Ledger
from satzilla.hydra.growth.split import held_out_rows
from satzilla.policy import Policy
from satzilla.scenario import Scenario
from satzilla.schedule import STAGES, simulate
from satzilla.selectors import Selector
from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import Catalog, definition
from satzilla.solvers.errors import InputError

MARGIN = 0.01  # the share of the held-out cost that a candidate has to save
# A candidate's cap is the first of these shares of the cutoff that is twice the portfolio's time. The selector needs
# to know a little more than that it lost.
CAPS = 2.0 ** np.arange(-6, 1)
TRIAL_FITS = 2  # of the selector, that a trial takes
_FEATURE_FIELDS = ("feature_names", "features", "steps", "default_steps", "step_costs", "step_status")


class Pool:
    """The table's first solvers are the starting members, which always stay. A candidate can leave and return."""

    def __init__(self, table: RunTable, features: Scenario, selector: Selector, ledger: Ledger, known: Catalog) -> None:
        self.table, self._ledger = table, ledger
        self._features = {name: getattr(features, name) for name in _FEATURE_FIELDS}
        self.held_out = held_out_rows(table.instances, features.families)
        self.cutoff = table.shop.limits.seconds
        self.starting = tuple(solver.name for solver in table.solvers)
        self._fits = Fits(selector, self.held_out)
        candidates = [known.restore(name, defined) for name, defined in ledger.candidates.items()]
        self.keys = {solver.key() for solver in (*table.solvers, *candidates)}  # the barred among them
        for candidate in candidates:
            table.add(candidate)
        self._refresh()

    @property
    def members(self) -> tuple[str, ...]:
        """Without any that the table has barred."""
        return tuple(name for name in (*self.starting, *self._ledger.admitted) if name in self.runs.solvers)

    @property
    def measured(self) -> np.ndarray:
        """The instances on which a starting member has run to its end. On the others a gain would mean nothing."""
        starting = [name in self.starting for name in self.runs.solvers]
        assert self.runs.gave_up is not None
        quitters = np.isin(self.runs.solvers, list(self.runs.incomplete)) & self.runs.gave_up
        capped, told = self.runs.capped[:, starting], ~(self.runs.capped | quitters)[:, starting]
        return told.any(axis=1) | ~capped.any(axis=1)

    def measure_starting_members(self, seconds: float) -> None:
        def plan(runs: Scenario) -> Batch | None:
            starting = [name for name in runs.solvers if name in self.starting]
            if not starting:
                raise InputError("every starting solver is barred, so there is nothing to build on")
            if batch := growing_caps(replace(runs, **self._features).with_solvers(starting)):
                return batch._replace(wanted=np.pad(batch.wanted, [(0, 0), (0, len(runs.solvers) - len(starting))]))
            return None

        self._fill(plan, seconds)

    def policy(self) -> Policy:
        return self._fits.on_all(self.runs.with_solvers(self.members)).policy

    def portfolio_costs(self) -> np.ndarray:
        """On each instance, the PAR10 of what the selector really picks. Feature time is no candidate's to save."""
        replay = self._fits.on_all(self.runs.with_solvers(self.members)).replay
        solving = np.maximum(replay.seconds - replay.stage_seconds[:, STAGES.index("features")], 0)
        return np.where(self.measured, self.runs.penalised(solving), 0)

    def costs_with(self, candidates: Sequence[str]) -> np.ndarray:
        """As if the portfolio also got the best of these. Then a rejected one's near copies promise nothing more."""
        theirs = self.runs.costs()[:, np.isin(self.runs.solvers, candidates)]
        return np.minimum(self.portfolio_costs(), theirs.min(axis=1, initial=np.inf))

    def held_out_cost(self, members: Sequence[str] | None = None) -> float:
        """The PAR10 on the held-out instances of a selector that was fitted on the others."""
        return float(self._held_out_costs(members or self.members).mean())

    def evaluation(self) -> Evaluation:
        runs = self.runs.with_solvers(self.members)
        schedules = self._fits.held_out_schedules(runs)
        return evaluate_schedules(runs.rows(self.held_out), schedules, "the held-out instances", self.table.shop.seed)

    def trial_seconds(self) -> float:
        """The wall time that trying one candidate will take, at a guess: it beats the portfolio on some instances."""
        return 0.7 * float(self._caps().sum()) / self.table.shop.executor.jobs + TRIAL_FITS * self._fits.seconds

    def add_candidate(self, candidate: Solver) -> None:
        """The table bars it if it calls a satisfiable formula unsatisfiable, now or later."""
        self._ledger.candidates[candidate.name] = definition(candidate)
        self._ledger.save()
        self.keys.add(candidate.key())
        self.table.add(candidate)
        self._refresh()

    def select_members(self) -> None:
        """Admit each candidate that helps on the held-out instances, then drop the admitted that no longer do."""
        admitted = self._ledger.admitted
        for name in reversed(self._ledger.candidates):
            if name not in admitted and self._ledger.seconds_left > 0 and self._passes_trial(name):
                admitted.append(name)
        for name in list(admitted):
            if name not in self.members or (self._ledger.seconds_left > 0 and self._is_idle(name)):
                admitted.remove(name)
        # The backup, and the yardstick of the evaluation.
        self._run(self.policy().solvers[0], self.measured * self.cutoff, self.cutoff, "running the best solver")

    def _passes_trial(self, name: str) -> bool:
        """Most candidates fail on the held-out runs alone, which spares the rest."""
        needed, caps = np.minimum(self.portfolio_costs(), self.cutoff), self._caps()
        self._run(name, needed * self.held_out, caps, f"checking {name}")
        if name not in self.runs.solvers or not self._could_help(name, self.members):
            return False
        self._run(name, needed, caps, f"measuring {name}")
        if name not in self.runs.solvers:
            return False
        before, after = self._held_out_costs(self.members), self._held_out_costs((*self.members, name))
        counted = self.measured[self.held_out]
        return _saves(before[counted], after[counted], self.runs.solvable[self.held_out][counted])

    def _is_idle(self, name: str) -> bool:
        others = [member for member in self.members if member != name]
        return not self._could_help(name, others) and self.held_out_cost(others) <= self.held_out_cost()

    def _could_help(self, name: str, members: Sequence[str]) -> bool:
        """On the held-out instances, beside these members, if the selector were perfect."""
        runs = self.runs.with_solvers([*members, name]).rows(self.held_out & self.measured)
        return _saves(runs.costs()[:, :-1].min(axis=1), runs.costs().min(axis=1), runs.solvable)

    def _held_out_costs(self, members: Sequence[str]) -> np.ndarray:
        runs = self.runs.with_solvers([name for name in members if name in self.runs.solvers] or self.members)
        return runs.penalised(simulate(runs.rows(self.held_out), self._fits.held_out_schedules(runs)).seconds)

    def _caps(self) -> np.ndarray:
        levels = np.searchsorted(CAPS[:-1] * self.cutoff, 2 * self.portfolio_costs())
        return CAPS[levels] * self.cutoff * self.measured

    def _run(self, name: str, needed: np.ndarray, caps: np.ndarray | float, stage: str) -> None:
        """Make the solver's runs that are not known for the needed seconds, each under its instance's cap."""

        def plan(runs: Scenario) -> Batch | None:
            wanted = open_runs(runs, needed[:, None]) & (np.array(runs.solvers) == name)  # type: ignore[arg-type]
            if name in runs.incomplete:
                wanted[np.array(runs.answers) == "UNSAT"] = False
            if not wanted.any():
                return None
            cap = float(np.max(caps * wanted.any(axis=1)))
            return Batch(wanted & np.reshape(caps == cap, (-1, 1)), cap, stage)

        if plan(self.runs):
            self._fill(plan, self._ledger.seconds_left)

    def _fill(self, plan: Planner, seconds: float) -> None:
        self.table.shop = replace(self.table.shop, deadline=time.monotonic() + seconds)
        self.table.fill(plan)
        self._refresh()

    def _refresh(self) -> None:
        self.runs = replace(self.table.scenario(), **self._features)


def _saves(before: np.ndarray, after: np.ndarray, solvable: np.ndarray) -> bool:
    """Instances that nothing solves would hide any gain, so they do not count."""
    return bool((before - after).sum() > MARGIN * before[solvable].sum())
