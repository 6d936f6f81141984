"""Growing a portfolio with Hydra."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from satzilla.api.sources import FEATURE_SHARE, Source, as_source, chosen_solvers, open_table
from satzilla.api.train import check_solved, portfolio_of
from satzilla.collection.feature_table import compute_missing, with_features
from satzilla.collection.run_table import RunTable
from satzilla.evaluation import Evaluation
from satzilla.hydra.growth.ledger import Ledger, Round
from satzilla.hydra.growth.loop import grow
from satzilla.hydra.growth.pool import Pool
from satzilla.hydra.growth.search import Search, changed_settings
from satzilla.hydra.problem import digest
from satzilla.hydra.spaces.sources import solver_space
from satzilla.portfolio import MAGIC, Portfolio
from satzilla.scenario import Scenario
from satzilla.selectors import make_selector
from satzilla.solvers.base import Solver
from satzilla.solvers.catalog import Catalog, Definition, load_catalog
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath, check_output
from satzilla.solvers.parameters import Settings
from satzilla.solvers.progress import Progress, silent


@dataclass(frozen=True)
class Grown:
    portfolio: Portfolio
    rounds: Sequence[Round]  # with those of the calls that this one resumed
    additions: dict[str, Settings]  # the new members, each with the settings that differ from its engine's defaults
    scenario: Scenario  # the members' runs
    evaluation: Evaluation  # on the held-out instances; a little too good, as they chose the members


def grow_portfolio(
    source: Source | StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    budget: float,
    portfolio: Portfolio | StrPath | None = None,
    spaces: str | Sequence[str] | None = None,
    selector: str = "auto",
    progress: Progress = silent,
    on_round: Callable[[Round], object] = lambda _: None,
) -> Grown:
    """Configure solvers on what the portfolio does badly, and add those that help on held-out instances.

    It starts from the members of `portfolio` and the source's solvers, or else from the default solvers. `spaces` names
    the solvers whose parameters are searched: by default, the engine of each starting member. `output` is rewritten
    after each round, and then `on_round` hears of it. `budget` is in wall seconds, for this call and the earlier ones
    with the same arguments together: the same call resumes, and one with a larger budget goes on.
    """
    started = time.monotonic()
    source = _checked(source, budget, output)
    estimator, catalog = make_selector(selector, source.seed), load_catalog(source.solver_file, source.domain)
    starting = chosen_solvers(source, _definitions(portfolio))
    searched, groups = _spaces(spaces, starting, catalog), source.feature_groups()
    with open_table(source, starting, budget, progress) as table:
        started += table.shop.executor.waited
        ledger = Ledger(_ledger_path(table, starting, searched, groups, selector), budget, started)
        table.shop = replace(table.shop, progress=ledger.ticking(progress))
        deadline = time.monotonic() + FEATURE_SHARE * ledger.seconds_left
        compute_missing(table.instances, groups, replace(table.shop, deadline=deadline))
        features = with_features(table.scenario(), table.instances, groups, table.shop)
        pool = Pool(table, features, estimator, ledger, catalog)
        heard = 0
        for _ in grow(pool, [Search(space, pool, catalog, ledger) for space in searched], ledger):
            if output is not None and pool.runs.with_solvers(pool.members).solvable.any():
                portfolio_of(pool.policy(), pool.runs, selector).save(output)
            for record in ledger.rounds[heard:]:
                on_round(record)
            heard = len(ledger.rounds)
        table.report_failures()
    scenario = replace(pool.runs.with_solvers(pool.members), name=Path(source.path_list[0]).resolve().stem)
    check_solved(scenario)
    _check_budget(pool, ledger)
    added = [solver for solver in table.solvers if solver.name in ledger.admitted]
    additions = {solver.name: changed_settings(Solver("", solver.engine), solver) for solver in added}
    evaluation = replace(pool.evaluation(), scenario=scenario.name)
    return Grown(portfolio_of(pool.policy(), scenario, selector), ledger.rounds, additions, scenario, evaluation)


def _checked(given: Source | StrPath | Sequence[StrPath], budget: float, output: StrPath | None) -> Source:
    if isinstance(given, Scenario) or not (source := as_source(given)).is_cnf:
        raise InputError(
            "Hydra runs new configurations, so it needs CNF files or networks; `satzilla train` takes recorded runs"
        )
    if not 0 < budget < math.inf:
        raise InputError(f"the budget must be a positive number of seconds, not {budget}")
    if output is not None:
        check_output(output, "portfolio", MAGIC)
    return source


def _definitions(given: Portfolio | StrPath | None) -> dict[str, Definition] | None:
    if given is None:
        return None
    portfolio, file = (given, None) if isinstance(given, Portfolio) else (Portfolio.load(given), given)
    for name in set(portfolio.policy.solvers) - portfolio.solver_definitions.keys():
        raise InputError(f"it was trained on recorded runs, and does not say how to run {name!r}", file)
    return dict(portfolio.solver_definitions)


def _spaces(asked: str | Sequence[str] | None, starting: Sequence[Solver], catalog: Catalog) -> list[Solver]:
    if asked is None:
        names = [solver.engine.name for solver in starting if solver.engine.parameters]
    else:
        names = list(filter(None, map(str.strip, asked.split(",") if isinstance(asked, str) else asked)))
    spaces = list({catalog[name].name: catalog[name] for name in names}.values())
    if not spaces:
        raise InputError("there are no parameters to search: name a solver that has some in --spaces")
    for space in spaces:
        solver_space(space)
    return spaces


def _ledger_path(table: RunTable, starting: Sequence[Solver], spaces: Sequence[Solver], *options: object) -> Path:
    """Named after all that makes it the same command. The budget and the number of jobs may change."""
    solvers = [sorted((solver.name, solver.key()) for solver in group) for group in (starting, spaces)]
    formulas, shop = sorted(instance.digest for instance in table.instances), table.shop
    return (
        shop.store.path.with_name("hydra")
        / f"{digest(formulas, solvers, float(shop.limits.seconds), shop.seed, options)}.json"
    )


def _check_budget(pool: Pool, ledger: Ledger) -> None:
    advice = "run it again with a larger --budget, which goes on from here, or lower --cutoff"
    if not pool.measured.all():
        warn(
            f"the starting solvers were measured on only {pool.measured.sum()} of {len(pool.measured)} files: {advice}"
        )
    elif len(ledger.rounds) == 1 and not ledger.search_seconds(pool.trial_seconds()):
        warn(f"the budget left no time for a search: {advice}")
