"""From a request to a network's most probable explanation, in a process without threads."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from satzilla.solvers.base import MPE, Outcome, Solver
from satzilla.solvers.catalog import DOMAINS
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.mpe.incumbents import Incumbent
from satzilla.solvers.mpe.network import Network, slack
from satzilla.solvers.running.machine import memory_limit_mb
from satzilla.solving.contest import Contest
from satzilla.solving.driver import read_until, requested
from satzilla.solving.following import follow
from satzilla.solving.solution import Request

DEFAULT_SECONDS = 30.0  # of search, if there is no timeout
# For ending the solvers and writing the answer: a share of the timeout but at most so long, and more per variable.
CLOSING_SHARE, CLOSING_SECONDS, CLOSING_SECONDS_EACH = 0.05, 0.25, 1e-6


class ImpossibleEvidenceError(InputError):
    """It is proved that every assignment which agrees with the evidence has probability 0."""


class Explanation(NamedTuple):
    """`assignment` is None if the time ran out before any possible one was found. One may exist all the same."""

    log_probability: float | None  # natural, of the assignment with the evidence, from the tables as they were written
    assignment: list[int] | None  # the index of each variable's value
    optimal: bool  # whether it is proved that none is more probable
    solver: str | None  # the one that found it
    seconds: float  # wall time
    named: dict[str, str] | None = None  # the assignment by the names in a BIF file


def explain_here(read: Callable[[], Network], request: Request, started: float) -> Explanation:
    """The request is checked before the network is read. `started` is on the monotonic clock."""
    if request.portfolio is None and request.solver is None:
        request = request._replace(solver=DOMAINS[MPE].last_resort[0])
    portfolio, single, find = requested(request, MPE)
    timeout = math.inf if request.timeout is None else request.timeout
    deadline = started + timeout - min(CLOSING_SHARE * timeout, CLOSING_SECONDS)
    if (network := read_until(deadline, read)) is None:
        warn("the time ran out while the network was being read")
        return Explanation(None, None, False, None, time.monotonic() - started)
    deadline -= CLOSING_SECONDS_EACH * len(network.factors.sizes)
    if request.timeout is None:
        for name in portfolio.policy.solvers if portfolio else [str(request.solver)]:
            find(name).engine.prepare()  # a first compilation is not to use up the search's time
        deadline = time.monotonic() + DEFAULT_SECONDS
    incumbents: dict[str, Incumbent] = {}

    def solver(name: str) -> Solver:
        return incumbents.setdefault(name, Incumbent(network)).watching(find(name))

    with Contest(network, solver, deadline, request.memory or memory_limit_mb(), request.seed) as contest:
        if portfolio:
            follow(portfolio.policy, contest, started, request.jobs, proving=False)
        elif single:
            contest.run(single.name)
    if contest.lacked_kernels and not contest.winner:
        warn("some of the time went into compiling; `python -m satzilla.precompile` does that once for all")
    return _best(network, incumbents, contest, started)


def _best(network: Network, incumbents: dict[str, Incumbent], contest: Contest, started: float) -> Explanation:
    found = {name: incumbent.best() for name, incumbent in incumbents.items()}
    name = max(found, key=lambda name: found[name][0], default=None)
    if name is None or found[name][0] == -math.inf:
        if contest.answer.outcome == Outcome.UNSAT:
            cause = "the evidence is impossible: every assignment that agrees with it has probability 0"
            raise ImpossibleEvidenceError(cause if network.question.evidence else "every assignment has probability 0")
        return Explanation(None, None, False, None, time.monotonic() - started)
    score, assignment = found[name][0], found[name][1].tolist()
    optimal = contest.winner is not None and found[contest.winner][0] >= score - 2 * slack(score)
    named = {key: states[value] for key, states, value in zip(network.names, network.states, assignment, strict=False)}
    return Explanation(score, assignment, optimal, name, time.monotonic() - started, named or None)
