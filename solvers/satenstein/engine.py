"""The local search as an engine: simplify, choose the search that the settings need, and run it to a model."""

import functools

import numpy as np

from satzilla.solvers.base import Answer, Engine, Outcome, Solver, Task
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import fingerprint
from satzilla.solvers.native.rng import seeded
from satzilla.solvers.parameters import Settings
from satzilla.solvers.propagation import simplified
from satzilla.solvers.satenstein.climb import UNLIMITED, Limits, climb
from satzilla.solvers.satenstein.history import Memory
from satzilla.solvers.satenstein.parameters import PARAMETERS
from satzilla.solvers.satenstein.problem import Problem, start_odds
from satzilla.solvers.satenstein.rules import rules_for
from satzilla.solvers.satenstein.scores import FALSE_COUNT, Scores
from satzilla.solvers.satenstein.walk import can_walk, start_walk, walk


def _search(task: Task) -> Answer:
    rest = simplified(task.formula)
    if rest is None:
        return Answer(Outcome.UNSAT, detail="by unit propagation")
    if len(rest.clauses.items):
        rest.model[rest.names] = _find_model(Problem.of(rest.clauses, len(rest.names) - 1), task.settings, task.seed)
    return Answer(Outcome.SAT, rest.model)


def _find_model(problem: Problem, settings: Settings, seed: int) -> np.ndarray:
    rules, odds = rules_for(settings, problem), start_odds(problem, str(settings["start"]))
    memory = Memory.blank(problem.variables, problem.longest_clause, seeded(seed))
    restarts = settings["restart"] == "on"
    if can_walk(problem, rules) and not restarts:
        walker = start_walk(problem, odds, memory.rng)
        walk(problem, walker, memory, rules, UNLIMITED)
        return walker.values
    limits = Limits(stall=int(float(settings["restart_stall"]) * problem.variables) if restarts else UNLIMITED)
    state, log = Scores.blank(problem), np.zeros((100, 5), np.int64)
    while True:
        climb(problem, state, memory, rules, odds, limits, log)
        if not state.counters[FALSE_COUNT]:
            return state.values


def _prepare() -> None:
    formula = Formula.from_clauses([[1], [2, 3]])
    for step in ("clause", "paws"):  # one for each search
        Solver(ENGINE.name, ENGINE, {"step": step}).search(formula)


ENGINE = Engine(
    name="satenstein",
    description="local search, built from the parts of published algorithms; finds models only",
    search=_search,
    identity=functools.cache(lambda: fingerprint(_search)),
    complete=False,
    parameters=PARAMETERS,
    prepare=_prepare,
)
