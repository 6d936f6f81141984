"""Generated formulas of many shapes, dealt out over every solver and the portfolio, with each answer cross-checked.

    python -m benchmarks.cross_check --formulas 100000

A formula's number seeds all about it, so `--first N --formulas 1` repeats one. The referee is CaDiCaL 1.9.5, which is
none of our solvers, and each model is checked. Half of the runs have random settings.
"""

import argparse
import collections
import itertools
import mmap
import random
import signal
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from pysat.card import CardEnc
from pysat.solvers import Cadical195

from benchmarks.hydra_formulas import colouring, model_rb, quasigroup
from data.generate import Clauses, factoring
from satzilla.hydra.spaces.sources import solver_space
from satzilla.portfolio import Portfolio
from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.catalog import BUILT_IN, PRESETS, built_in
from satzilla.solvers.errors import SatzillaWarning
from satzilla.solvers.formula import Formula
from satzilla.solvers.running.child import Child, describe_exit, run_to_end
from satzilla.solvers.running.runner import checked
from satzilla.solving.driver import DEFAULT_PORTFOLIO, solve_here
from satzilla.solving.solution import Request
from tests.formulas import at_most, pigeonhole, random_ksat, random_xors, shuffled, tseitin, untidy

PORTFOLIO = "portfolio"
CONTESTANTS = (*BUILT_IN, PORTFOLIO, "lookahead", "gauss", "counting", "satenstein")  # our own engines get double
LOCAL_SEARCH = (*PRESETS, "satenstein")
LOCAL_SEARCH_SECONDS, SECONDS = 0.02, 10
MEMORY_MB = 4096
THRESHOLDS = {2: 1.0, 3: 4.3, 4: 9.9, 5: 21.1}
FAULTS = (Outcome.WRONG, Outcome.CRASH, Outcome.MEMOUT)


def uniform(rng: random.Random) -> Clauses:
    length = rng.choice(list(THRESHOLDS))
    variables = rng.randint(length, 400 // length**2)
    return random_ksat(variables, int(rng.uniform(0.7, 1.4) * THRESHOLDS[length] * variables), length, rng.random())


def scraps(rng: random.Random) -> Clauses:
    """A few variables, with repeats, tautologies, units, and now and then no clause or an empty one."""
    literals = [sign * variable for variable in range(1, rng.randint(2, 7)) for sign in (1, -1)]
    return [
        rng.choices(literals, k=rng.choices(range(6), (1, 30, 60, 60, 30, 10))[0]) for _ in range(rng.randrange(20))
    ]


def mixed_lengths(rng: random.Random) -> Clauses:
    variables = rng.randint(12, 60)
    counts = {1: 0.05, 2: 0.6, 3: 3.5, 4: 2, 7: 1, 12: 0.5}
    parts = (random_ksat(variables, int(rng.random() * n * variables), k, rng.random()) for k, n in counts.items())
    return list(itertools.chain(*parts))


def xors(rng: random.Random) -> Clauses:
    variables = rng.randint(5, 24)
    equations = random_xors(variables, rng.randint(variables // 2, variables + 2), rng.randint(2, 5), rng.random())
    return equations + random_ksat(variables, rng.choice((0, 0, 3, variables)), 3, rng.random())


def cardinalities(rng: random.Random) -> Clauses:
    """Upper and lower bounds on random subsets, spelt out or through one of the usual encodings."""
    top = variables = rng.randint(6, 16)
    clauses: Clauses = []
    for _ in range(rng.randint(2, 9)):
        sign = rng.choice((1, -1))
        scope, bound = [sign * v for v in rng.sample(range(1, variables + 1), rng.randint(4, 6))], rng.randint(1, 2)
        if rng.random() < 0.5:
            clauses += at_most(scope, bound)
        else:
            encoded = CardEnc.atmost(scope, bound, top, encoding=rng.choice((1, 2, 3, 6)))
            clauses, top = clauses + encoded.clauses, max(top, encoded.nv)
    return clauses


SHAPES: tuple[Callable[[random.Random], Clauses], ...] = (
    uniform,
    scraps,
    mixed_lengths,
    xors,
    cardinalities,
    lambda rng: tseitin(rng.randint(3, 9), rng.random(), rng.random() < 0.4),
    lambda rng: pigeonhole(holes := rng.randint(1, 5), holes + rng.choice((0, 1, 1, 2))),
    lambda rng: colouring(rng, rng.randint(10, 30), 3, 4) + random_ksat(30, rng.randrange(20), 2, rng.random()),
    lambda rng: quasigroup(rng, order := rng.randint(3, 7), rng.randint(order, order**2 // 2)),
    lambda rng: model_rb(rng, rng.randint(4, 7)),
    lambda rng: factoring(rng.randint(4, 255)),
)


def formula_of(rng: random.Random) -> Clauses:
    """A shape, perhaps damaged, so that it only looks like what the structural solvers know."""
    clauses = rng.choice(SHAPES)(rng)
    if not clauses or not all(clauses):
        return clauses
    victim = rng.randrange(len(clauses))
    first, *rest = clauses[victim]
    damage = ([], [[-first, *rest]], [rest or [first]], [[first, *rest, rng.choice(rng.choice(clauses))]])
    if rng.random() < 0.5:
        clauses[victim : victim + 1] = rng.choice(damage)
    return (
        rng.choice((shuffled, shuffled, untidy))(clauses, rng.random()) if clauses and rng.random() < 0.8 else clauses
    )


@cache
def portfolios() -> tuple[Portfolio, ...]:
    """The shipped one, and thrice the same without presolvers, which would leave nothing for the rest to do."""
    shipped = Portfolio.load(DEFAULT_PORTFOLIO)
    return shipped, *[shipped._replace(policy=shipped.policy._replace(presolving=()))] * 3


@cache
def variants(name: str) -> list[Solver]:
    solver = built_in(name)
    solver.engine.prepare()  # here, so that no run has to load it
    if name in PRESETS or not solver.engine.parameters:
        return [solver]
    space = solver_space(solver)
    drawn = [solver.configured(space.settings(point)) for point in space.sample(300, np.random.default_rng(0))]
    return drawn + [solver] * len(drawn)


def answer(name: str, clauses: Clauses, rng: random.Random) -> Outcome:
    formula, seed = Formula.from_clauses(clauses), rng.randrange(1000)
    if name != PORTFOLIO:
        signal.setitimer(signal.ITIMER_PROF, LOCAL_SEARCH_SECONDS if name in LOCAL_SEARCH else SECONDS)
        claimed = rng.choice(variants(name)).search(formula, seed)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return checked(claimed, formula).outcome
    request = Request(rng.choice(portfolios()), timeout=SECONDS, seed=seed, jobs=rng.choice((1, 1, 2)))
    solution = solve_here(lambda: formula, request, time.monotonic())
    true = set(solution.model or ())
    if solution.outcome == Outcome.SAT and not all(true.intersection(clause) for clause in clauses):
        return Outcome.WRONG
    return next((turn.outcome for turn in solution.turns if turn.outcome in FAULTS), solution.outcome)


def contestant(number: int) -> str:
    return CONTESTANTS[number % len(CONTESTANTS)]


def judged(number: int) -> Outcome:
    """The contestant's outcome, or WRONG if the referee disagrees."""
    rng, name = random.Random(number), contestant(number)
    while True:
        clauses = formula_of(rng)
        with Cadical195(clauses if all(clauses) else [[1], [-1]]) as referee:
            truth = Outcome.SAT if referee.solve() else Outcome.UNSAT
        # Local search can mostly only wait for its limit on an unsatisfiable formula, so it gets few.
        if truth == Outcome.SAT or name not in LOCAL_SEARCH or rng.random() < 0.1:
            outcome = answer(name, clauses, rng)
            return Outcome.WRONG if outcome.solved and outcome != truth else outcome


def outcomes(numbers: range) -> list[Outcome]:
    """One process goes through them, since a fork costs more than a formula. When it dies, the next goes on."""
    for name in BUILT_IN:
        variants(name)
    codes, kinds = mmap.mmap(-1, len(numbers)), [None, *Outcome]

    def work(start: int) -> None:
        for place in range(start, len(numbers)):
            codes[place] = kinds.index(judged(numbers[place]))

    while (start := codes.find(b"\0")) >= 0:
        child = run_to_end(Child(partial(work, start), MEMORY_MB))
        if child.outcome != Outcome.SUCCESS:
            timed_out = child.detail.startswith(describe_exit(-signal.SIGPROF))
            codes[codes.find(b"\0")] = kinds.index(Outcome.TIMEOUT if timed_out else child.outcome)
    return [kinds[code] for code in codes[:]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--formulas", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0)
    given = parser.parse_args()
    warnings.simplefilter("error", SatzillaWarning)
    counts = collections.Counter[tuple[str, Outcome]]()
    numbers = range(given.first, given.first + given.formulas)
    for number, outcome in zip(numbers, outcomes(numbers), strict=True):
        counts[contestant(number), outcome] += 1
        counts["all", outcome] += 1
        if outcome in FAULTS:
            print(f"formula {number}: {contestant(number)} {outcome}")
    shown = [outcome for outcome in Outcome if outcome != Outcome.SUCCESS]
    print(f"{'':14}", *(f"{outcome:>8}" for outcome in shown))
    for name in (*dict.fromkeys(CONTESTANTS), "all"):
        print(f"{name:14}", *(f"{counts[name, outcome]:8}" for outcome in shown))
    return any(counts["all", fault] for fault in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
