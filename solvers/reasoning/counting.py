"""The `counting` engine: refute a formula that asks for more than there is, as the pigeonhole principle does."""

from satzilla.solvers.base import Answer, Engine, Outcome, Task
from satzilla.solvers.clauses import concatenated
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import fingerprint
from satzilla.solvers.propagation import ASSIGNED, propagated, propagator, remaining_clauses
from satzilla.solvers.reasoning.cardinality import recover_constraints
from satzilla.solvers.reasoning.exclusions import hidden_exclusions
from satzilla.solvers.reasoning.relativised import has_too_few_holes, prepare_proof
from satzilla.solvers.reasoning.relaxation import is_infeasible
from satzilla.solvers.reasoning.splitting import joined

MAX_LITERALS = 2_000_000
PROBING_STEPS = 500_000
GROUP_STEPS = 300_000  # besides two for each literal
DESCENT_STEPS = 10_000_000
PROOF_STEPS = 1_000_000_000  # spent only once all of the structure has been found


def search(task: Task) -> Answer:
    formula = task.formula
    if len(formula.literals) > MAX_LITERALS:
        return Answer(Outcome.UNKNOWN, detail="too large")
    state = propagated(formula)
    if state is not None and (rejoined := joined(state)) is not None:
        state = propagated(rejoined)
    if state is None:
        return Answer(Outcome.UNSAT)
    variables = len(state.trail)
    if state.counters[ASSIGNED]:
        state = propagator(remaining_clauses(state), variables)
    clauses = concatenated(hidden_exclusions(state, PROBING_STEPS), state.clauses)
    constraints = recover_constraints(clauses, variables, GROUP_STEPS + 2 * len(clauses.items))
    if constraints is None:
        return Answer(Outcome.UNKNOWN, detail="no cardinality constraints")
    if is_infeasible(constraints, variables, DESCENT_STEPS) or has_too_few_holes(state, PROOF_STEPS):
        return Answer(Outcome.UNSAT)
    return Answer(Outcome.UNKNOWN, detail="counting does not refute the formula")


def prepare() -> None:
    search(Task(Formula.from_clauses([[1, 2], [1, 3], [2, 3], [4, 5], [-5, 6]]), {}))
    prepare_proof()


ENGINE = Engine(
    name="counting",
    description="refutes pigeonhole-like formulas by counting; gives up at once on others",
    search=search,
    identity=lambda: fingerprint(search),
    complete=False,
    prepare=prepare,
)
