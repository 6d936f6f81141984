"""From a request to a solution, in a process without threads."""

import contextlib
import math
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path

from satzilla.portfolio import Portfolio
from satzilla.solvers.base import SAT, Outcome, S, Solver
from satzilla.solvers.catalog import DOMAINS, Catalog, load_catalog
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath, check_output
from satzilla.solvers.formula import Formula
from satzilla.solvers.proofs import Proofs
from satzilla.solvers.running.machine import memory_limit_mb
from satzilla.solving.contest import Contest
from satzilla.solving.following import follow
from satzilla.solving.solution import Request, Solution

DEFAULT_PORTFOLIO = Path(__file__).parents[1] / "default.portfolio"
LAST_RESORT = DOMAINS[SAT].last_resort
LONGEST_ALARM = 1e8  # seconds; `setitimer` refuses much more
ALARM_INTERVAL = 0.25  # seconds; it rings again because a finaliser or a callback from C swallows the exception


class _ReadingTimedOut(BaseException):
    pass


def check_proof_path(request: Request, formula_file: StrPath | None) -> None:
    """That the proof would replace none of the inputs."""
    if request.proof:
        formula = 0 if formula_file == "-" else formula_file  # standard input's descriptor
        inputs = {"formula": formula, "portfolio": request.portfolio, "solver file": request.solver_file}
        check_output(request.proof, "proof", inputs=inputs)


def requested(request: Request, domain: str) -> tuple[Portfolio | None, Solver | None, Callable[[str], Solver]]:
    """The portfolio or else the single solver, and a function that finds each solver by its name."""
    for name in ("portfolio", "solver", "proof", "solver_file"):
        if getattr(request, name) == "":  # as an unset shell variable gives
            raise InputError(f"--{name.replace('_', '-')} is empty")
    catalog = load_catalog(request.solver_file, domain)
    portfolio, single = (None, _single(request, catalog)) if request.solver else (_portfolio(request, catalog), None)

    def solver(name: str) -> Solver:
        if portfolio and name in portfolio.solver_definitions:
            return catalog.restore(name, portfolio.solver_definitions[name])
        return single or catalog[name]

    return portfolio, single, solver


def solve_here(read: Callable[[], Formula], request: Request, started: float) -> Solution:
    """The request is checked before the formula is read. `started` is on the monotonic clock."""
    portfolio, single, solver = requested(request, SAT)
    deadline = math.inf if request.timeout is None else started + request.timeout
    memory_mb, plan = request.memory or memory_limit_mb(), None
    with Proofs(request.proof) if request.proof else contextlib.nullcontext() as proofs:
        formula = read_until(deadline, read)
        if formula is None:
            warn("the time ran out while the formula was being read")
            return Solution(Outcome.UNKNOWN, None, None, time.monotonic() - started, (), {}, "", ())
        stand_in = LAST_RESORT[0] if portfolio else None
        with Contest(formula, solver, deadline, memory_mb, request.seed, proofs, stand_in) as contest:
            if portfolio:
                plan = follow(portfolio.policy, contest, started, request.jobs, proofs is not None)
            elif single:
                contest.run(single.name)
        outcome, model, _ = contest.answer
        if contest.lacked_kernels and contest.over and not outcome.solved:
            warn("some of the time went into compiling; `python -m satzilla.precompile` does that once for all")
        if proofs and contest.winner and outcome == Outcome.UNSAT:
            proofs.publish(contest.winner, formula)
    return Solution(
        outcome,
        None if model is None else formula.user_model(model),
        contest.winner,
        time.monotonic() - started,
        tuple(contest.turns),
        plan.predictions if plan else {},
        portfolio.policy.prediction_unit if portfolio else "",
        plan.slots if plan else (),
    )


def read_until(deadline: float, read: Callable[[], S]) -> S | None:
    if deadline == math.inf:
        return read()

    def ring(*_: object) -> None:
        raise _ReadingTimedOut

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        try:
            seconds = min(max(deadline - time.monotonic(), 1e-3), LONGEST_ALARM)
            signal.setitimer(signal.ITIMER_REAL, seconds, ALARM_INTERVAL)
            return read()
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
    except _ReadingTimedOut:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _single(request: Request, catalog: Catalog) -> Solver:
    if request.portfolio is not None:
        raise InputError("give --solver or --portfolio, not both")
    solver = catalog[str(request.solver)].configured(request.parameters or {})
    if idle := sorted((request.parameters or {}).keys() - solver.active_settings().keys()):
        warn(f"with its other settings, {solver.name} does not use {', '.join(idle)}")
    if request.proof and not solver.engine.proves:
        raise InputError(f"{solver.name} cannot write proofs; {' and '.join(LAST_RESORT)} can")
    return solver


def _portfolio(request: Request, catalog: Catalog) -> Portfolio:
    if request.parameters:
        raise InputError("--param needs --solver, to say whose parameter it is")
    given = DEFAULT_PORTFOLIO if request.portfolio is None else request.portfolio
    portfolio = given if isinstance(given, Portfolio) else Portfolio.load(given)
    definitions = dict(portfolio.solver_definitions)
    try:
        for name in portfolio.policy.solvers:
            if name in definitions:
                catalog.check(name, definitions[name])
            elif name not in catalog:
                raise InputError(f"the portfolio was trained on recorded runs of {name!r}: declare it in --solver-file")
        if not definitions:
            _check_features(portfolio, catalog.domain or SAT)
    except InputError as error:
        raise InputError(str(error), given if isinstance(given, str | os.PathLike) else None) from None
    return portfolio


def _check_features(portfolio: Portfolio, domain: str) -> None:
    from satzilla.features import FEATURE_SETS

    groups, instances = FEATURE_SETS[domain].groups, DOMAINS[domain].instances
    known = {name for step in portfolio.policy.steps if step in groups for name in groups[step].features}
    if not known.issuperset(portfolio.policy.feature_names) or not groups.keys() >= set(portfolio.policy.steps):
        raise InputError(
            f"the portfolio was trained on other features than those of {instances}: use `satzilla select`"
        )
