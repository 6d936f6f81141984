"""The `lookahead` engine: a complete solver in the style of march and kcnfs, for random and small hard formulas."""

import numpy as np

from satzilla.solvers.base import Answer, Engine, Outcome, Solver, Task
from satzilla.solvers.formula import Formula
from satzilla.solvers.lookahead.batches import Batches
from satzilla.solvers.lookahead.frames import FREE, TRUE, Assignment, new_frames, split_long_clauses
from satzilla.solvers.lookahead.lanes import CANDIDATES, Lanes
from satzilla.solvers.lookahead.tree import Branches, explore
from satzilla.solvers.lookahead.weights import Weights
from satzilla.solvers.native import fingerprint
from satzilla.solvers.parameters import Parameter
from satzilla.solvers.propagation import propagated, remaining_clauses

SPARE_ENTRIES = 2**22  # for what the search saves on its way down; past them it computes things again

PARAMETERS = (
    Parameter("rounds", 2, "rounds of refining the literals' weights at each node", 1, 6),
    Parameter("binary", 4.5, "weight of a binary clause, against a ternary one", 1.0, 20.0, log=True),
    Parameter("decay", 0.25, "weight of a longer clause, against one with a literal less", 0.1, 1.0, log=True),
    Parameter("cap", 4.0, "most that a literal's weight counts, in multiples of the mean", 1.0, 20.0, log=True),
    Parameter("floor", 0.03, "least that a literal's weight counts, in multiples of the mean", 0.01, 1.0, log=True),
    Parameter("passes", 4, "passes over the clauses in a lookahead, unless literals keep failing", 1, 50, log=True),
    Parameter("batch_steps", 12, "size of the subtrees left to bit-parallel DPLL; 0 for none", 0, 100),
    Parameter("batch_passes", 3, "passes over the short clauses after each branching in those subtrees", 1, 10),
)


def search(task: Task) -> Answer:
    if (root := propagated(task.formula)) is None:
        return Answer(Outcome.UNSAT)
    clauses, variables = split_long_clauses(remaining_clauses(root), task.formula.variables)
    codes = 2 * variables + 2
    levels = 3 + min(variables, SPARE_ENTRIES // codes)
    settings = task.settings
    assignment = Assignment(np.full(codes, FREE, np.uint8), np.zeros(variables + 1, np.int64))
    falseness = np.empty((levels, codes), np.float32)
    falseness[1] = 1
    weights = Weights(
        falseness=falseness,
        total=np.zeros(codes, np.float32),
        beyond_binary=np.zeros(codes, np.float32),
        rounds=int(settings["rounds"]),
        **{name: float(settings[name]) for name in ("binary", "decay", "cap", "floor")},
    )
    lanes = Lanes(
        false_in=np.zeros(codes, np.int64),
        candidates=np.zeros(CANDIDATES + 1, np.int64),
        ranks=np.zeros(variables + 1, np.float32),
        scores=np.zeros(2 * CANDIDATES, np.float32),
        passes=int(settings["passes"]),
    )
    batches = Batches(
        false_in=np.zeros((levels, codes), np.int64),
        alive=np.zeros(levels, np.int64),
        order=np.zeros(variables, np.int64),
        threshold=np.zeros(1),
        steps=int(settings["batch_steps"]),
        passes=int(settings["batch_passes"]),
    )
    marks, stack_levels, ends = np.zeros((3, variables + 1), np.int64)
    branches = Branches(marks, stack_levels, ends, np.empty(codes + SPARE_ENTRIES, np.int64))
    nodes = explore(new_frames(clauses, levels), assignment, weights, lanes, branches, batches)
    if nodes < 0:
        return Answer(Outcome.UNSAT, detail=f"{-nodes} nodes")
    is_true = (root.values > 0) | (assignment.values[: len(root.values)] == TRUE)
    return Answer(Outcome.SAT, is_true[::2].copy(), f"{nodes} nodes")


def prepare() -> None:
    Solver(ENGINE.name, ENGINE).search(Formula.from_clauses([[1, 2]]))


ENGINE: Engine = Engine(
    name="lookahead",
    description="depth-first search with lookahead, for random and small hard formulas",
    search=search,
    identity=lambda: fingerprint(search),
    complete=True,
    parameters=PARAMETERS,
    prepare=prepare,
)
