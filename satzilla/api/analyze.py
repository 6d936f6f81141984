"""What each solver contributes to a portfolio."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from satzilla.analysis.defaults import SIMILARITY
from satzilla.analysis.report import analyze_scenario
from satzilla.analysis.results import Analysis
from satzilla.api.sources import Source, SourceLike, as_source, load_scenario
from satzilla.portfolio import Portfolio
from satzilla.scenario import Scenario
from satzilla.solvers.catalog import load_catalog
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.progress import Progress, silent

if TYPE_CHECKING:
    from satzilla.selectors import Selector


def analyze(
    source: SourceLike,
    *,
    add: str | Sequence[str] = (),
    portfolio: Portfolio | StrPath | None = None,
    stages: bool = False,
    retrain: bool = False,
    selector: "Selector | str | None" = None,
    similarity: float = SIMILARITY,
    progress: Progress = silent,
) -> Analysis:
    """Each solver's performance and contributions. For CNF files, only the runs that the store lacks are made.

    `add`: solvers to set beside the others. `portfolio`: a trained one, whose solvers are the others.
    `stages`: where the time of that portfolio, or else of a cross-validated selector, goes, and which features matter.
    `retrain`: rebuild the selector without each solver, or each of `add`. `selector`: in place of a fast default.
    `similarity`: the mean rank correlation at which solvers form a cluster.
    """
    added = list(dict.fromkeys([add] if isinstance(add, str) else add))
    if portfolio is not None and not isinstance(portfolio, Portfolio):
        portfolio = Portfolio.load(portfolio)
    if isinstance(source, Scenario):
        scenario, jobs, seed = source, None, 0
    else:
        source = as_source(source)
        if source.is_cnf:
            added = [load_catalog(source.solver_file)[name].name for name in added]
        scenario = _load(source, added, portfolio, retrain or (stages and portfolio is None), progress)
        jobs, seed = source.jobs, source.seed
    return analyze_scenario(
        scenario,
        added=added,
        policy=portfolio.policy if portfolio else None,
        stages=stages,
        retrain=retrain,
        selector=selector,
        similarity=similarity,
        jobs=jobs,
        seed=seed,
        progress=progress,
    )


def _load(source: Source, added: list[str], portfolio: Portfolio | None, learns: bool, progress: Progress) -> Scenario:
    if portfolio is None:
        others = source.solver_names or (load_catalog(source.solver_file).defaults() if source.is_cnf else ())
        return load_scenario(replace(source, solvers=others and (*others, *added)), features=learns, progress=progress)
    policy, definitions = portfolio.policy, portfolio.solver_definitions
    if members := [name for name in added if name in policy.solvers]:
        raise InputError(f"the portfolio already has a solver named {members[0]!r}")
    undefined = [name for name in policy.solvers if not source.is_cnf or name not in definitions]
    source = replace(source, solvers=(*undefined, *source.solver_names, *added))
    if source.is_cnf:
        groups = (*policy.steps, *(source.feature_groups() if learns else ()))
        source = replace(source, groups=groups, cutoff=source.cutoff or policy.cutoff)
    return load_scenario(source, features=bool(source.groups), definitions=definitions, progress=progress)
