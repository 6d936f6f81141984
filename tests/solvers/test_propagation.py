import random

from satzilla.solvers.clauses import normalised
from satzilla.solvers.formula import Formula
from satzilla.solvers.propagation import ASSIGNED, assume, propagate_units, propagator, remaining_clauses, undo
from tests.formulas import random_ksat
from tests.solvers.test_clauses import lists


def plain_propagation(clauses):
    """The true literals and the clauses that remain, or None after a conflict."""
    true = set()
    while units := [clause[0] for clause in clauses if len(clause) == 1]:
        true.add(units[0])
        clauses = [[code for code in clause if code != units[0] ^ 1] for clause in clauses if units[0] not in clause]
    return None if [] in clauses else (true, clauses)


def test_assume_and_undo_match_a_plain_version():
    rng = random.Random(0)
    for seed in range(100):
        raw = [clause for k, count in ((1, 2), (2, 6), (3, 15), (5, 5)) for clause in random_ksat(12, count, k, seed)]
        formula = Formula.from_clauses(raw)
        state = propagator(normalised(formula), formula.variables)
        clauses = lists(state.clauses)
        assert propagate_units(state) == (plain_propagation(clauses) is not None)
        for _ in range(10 if plain_propagation(clauses) else 0):
            mark, literal = state.counters[ASSIGNED], rng.randrange(2, 2 * formula.variables + 2)
            expected = plain_propagation([*clauses, [literal]])
            assert assume(state, literal) == (expected is not None)
            if expected and rng.random() < 0.5:
                clauses.append([literal])
            else:
                undo(state, mark)
            true = set(state.trail[: state.counters[ASSIGNED]].tolist())
            assert (true, lists(remaining_clauses(state))) == plain_propagation(clauses)
