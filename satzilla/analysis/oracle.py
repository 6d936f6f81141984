"""All that a table of runs shows by itself, without features or a selector."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from satzilla.analysis.bootstrap import as_count, estimate_means
from satzilla.analysis.clusters import find_clusters, rank_correlations
from satzilla.analysis.contributions import marginal_values, shapley_values, solved_alone
from satzilla.analysis.defaults import SIMILARITY
from satzilla.analysis.results import Addition, Analysis, Cluster, Group, Share, SolverResult, Subset
from satzilla.analysis.subsets import best_subsets
from satzilla.scenario import Scenario
from satzilla.solvers.errors import InputError

MAX_SOLVERS = 2000
MAX_CELLS = 50_000_000
MAX_GROUPS = 500


def analyze_runs(scenario: Scenario, *, similarity: float = SIMILARITY, seed: int = 0) -> Analysis:
    """Solvers whose runtimes have a mean rank correlation of at least `similarity` form a cluster."""
    if len(scenario.solvers) > MAX_SOLVERS or scenario.runtimes.size > MAX_CELLS:
        raise InputError(f"too large to analyse: the limits are {MAX_SOLVERS:,} solvers and {MAX_CELLS:,} runs")
    if not scenario.solvable.any():
        raise InputError("no solver solves any instance within the cutoff, so there is nothing to analyse")
    runs = _Runs(scenario.rows(scenario.solvable), seed)
    correlations = rank_correlations(runs.costs)
    groups, order = find_clusters(correlations, similarity)
    clusters = runs.clusters([group for group in groups if len(group) > 1])
    return Analysis(
        scenario=runs.scenario,
        left_out=len(scenario.instances) - len(runs.costs),
        virtual_best=estimate_means(runs.best[:, None], seed=seed)[0][0],
        solvers=runs.solvers({name: cluster.cluster for cluster in clusters for name in cluster.solvers}),
        clusters=clusters,
        portfolios=runs.portfolios(),
        families=runs.groups(runs.scenario.families, "(none)"),
        answers=runs.groups(runs.scenario.answers, "unknown"),
        correlations=correlations,
        similarity_order=order,
    )


def with_additions(analysis: Analysis, added: Sequence[str], portfolio: np.ndarray | None, seed: int) -> Analysis:
    """Set each of `added` beside the virtual best of the other solvers, and beside a portfolio's own results."""
    scenario = analysis.scenario
    old = [column for column, name in enumerate(scenario.solvers) if name not in added]
    baselines = {"virtual best": scenario.runtimes[:, old].min(axis=1)}
    if portfolio is not None:
        baselines["portfolio"] = portfolio
    additions = []
    for name in added:
        column = scenario.solvers.index(name)
        twin = old[analysis.correlations[column, old].argmax()]
        for against, before in baselines.items():
            after = np.minimum(before, scenario.runtimes[:, column])
            old_costs, new_costs = scenario.penalised(before), scenario.penalised(after)
            changes = np.column_stack([old_costs - new_costs, np.isinf(before) & np.isfinite(after)])
            ((gain, newly_solved),) = estimate_means(changes, seed=seed)
            additions.append(
                Addition(
                    solver=name,
                    against=against,
                    old_cost=float(old_costs.mean()),
                    new_cost=float(new_costs.mean()),
                    gain=gain,
                    newly_solved=as_count(newly_solved, len(after)),
                    better_on=int((after < before).sum()),
                    most_like=scenario.solvers[twin],
                    correlation=float(analysis.correlations[column, twin]),
                )
            )
    return replace(analysis, added=additions)


class _Runs:
    """The figures of each run, from which every result is a mean or a sum."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed, self.names = scenario, seed, scenario.solvers
        self.solved = np.isfinite(scenario.runtimes)
        self.costs = scenario.penalised(scenario.runtimes)
        self.best = self.costs.min(axis=1)
        # With no solver, an instance costs the penalty or, for a quality, the worst that any solver reaches on it.
        unsolved = scenario.penalised(np.full(len(self.best), np.inf))
        self.ceiling = self.costs.max(axis=1) if scenario.cutoff is None else unsolved
        self.marginal = marginal_values(self.costs, self.ceiling)
        self.shapley = shapley_values(self.costs, self.ceiling)

    def solvers(self, cluster_of: Mapping[str, int]) -> dict[str, SolverResult]:
        alone, instances = solved_alone(self.solved), self.scenario.instances
        tables = self.solved, self.costs, alone, self.marginal, self.shapley
        solved, cost, unique, marginal, shapley = estimate_means(*tables, seed=self.seed)
        means, par2 = self.costs.mean(axis=0), self.scenario.costs(2).mean(axis=0)
        return {
            self.names[s]: SolverResult(
                rank=1 + int((means < means[s]).sum()),
                solved=as_count(solved[s], len(instances)),
                cost=cost[s],
                par2=None if self.scenario.cutoff is None else float(par2[s]),
                unique=as_count(unique[s], len(instances)),
                marginal=marginal[s],
                shapley=shapley[s],
                selector_marginal=None,
                cluster=cluster_of.get(self.names[s]),
                unique_instances=tuple(instances[row] for row in np.flatnonzero(alone[:, s])),
            )
            for s in sorted(range(len(means)), key=lambda s: -shapley[s].value)
        }

    def clusters(self, groups: list[list[int]]) -> list[Cluster]:
        if not groups:
            return []
        groups = sorted(groups, key=lambda group: -self.shapley[:, group].sum())
        rest = sorted(set(range(len(self.names))).difference(*groups))
        merged = np.column_stack([*(self.costs[:, group].min(axis=1) for group in groups), self.costs[:, rest]])
        counts = np.column_stack([self.solved[:, group].sum(axis=1) for group in groups])
        unique, marginal, shapley = estimate_means(
            counts == self.solved.sum(axis=1, keepdims=True),
            marginal_values(merged, self.ceiling)[:, : len(groups)],
            np.column_stack([self.shapley[:, group].sum(axis=1) for group in groups]),
            seed=self.seed,
        )
        return [
            Cluster(i + 1, as_count(unique[i], len(merged)), marginal[i], shapley[i], self._named(group))
            for i, group in enumerate(groups)
        ]

    def portfolios(self) -> list[Subset]:
        subsets = best_subsets(self.costs, self.ceiling)
        by_solver = np.ascontiguousarray(self.scenario.runtimes.T)
        results = np.column_stack([by_solver[subset].min(axis=0) for subset in subsets])
        solved, cost = estimate_means(np.isfinite(results), self.scenario.penalised(results), seed=self.seed)
        gaps = (self.scenario.penalised(results) - self.best[:, None]).sum(axis=0)
        closed = (1 - gaps / (gaps[0] or 1)).tolist()
        return [
            Subset(len(subset), as_count(solved[i], len(results)), cost[i], closed[i], self._named(subset))
            for i, subset in enumerate(subsets)
        ]

    def groups(self, labels: Sequence[str] | None, blank: str) -> dict[str, Group]:
        """The largest first. Past `MAX_GROUPS`, the smallest are joined."""
        if labels is None or not any(labels):
            return {}
        members: dict[str, list[int]] = {label or blank: [] for label, _ in Counter(labels).most_common(MAX_GROUPS)}
        kept = set(members)
        for row, label in enumerate(labels):
            members.setdefault(name if (name := label or blank) in kept else "(others)", []).append(row)
        return {name: self._group(rows) for name, rows in members.items()}

    def _group(self, rows: list[int]) -> Group:
        cost, marginal, shapley = (table[rows].mean(axis=0) for table in (self.costs, self.marginal, self.shapley))
        shares = map(Share, self.solved[rows].sum(axis=0).tolist(), cost.tolist(), marginal.tolist(), shapley.tolist())
        return Group(
            instances=len(rows),
            single_best=self.names[cost.argmin()],
            single_best_cost=float(cost.min()),
            virtual_best_cost=float(self.best[rows].mean()),
            solvers=dict(zip(self.names, shares, strict=True)),
        )

    def _named(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.names[column] for column in columns)
