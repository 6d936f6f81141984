"""Seeded formulas for tests and benchmarks, each a list of clauses of DIMACS literals."""

import itertools
import random

from pysat.solvers import Cadical195

from satzilla.solvers.base import Outcome
from satzilla.solvers.formula import Formula


def random_ksat(variables, clauses, k=3, seed=0):
    rng = random.Random(seed)
    return [_random_clause(rng, variables, k) for _ in range(clauses)]


def planted_ksat(variables, clauses, k=3, seed=0):
    """Random clauses that a hidden assignment satisfies."""
    rng = random.Random(seed)
    hidden = set(_random_clause(rng, variables, variables))
    candidates = (_random_clause(rng, variables, k) for _ in itertools.count())
    return list(itertools.islice((clause for clause in candidates if hidden.intersection(clause)), clauses))


def pigeonhole(holes, pigeons=None):
    """Each pigeon has a hole to itself. By default there is one pigeon too many; any clause less is satisfiable."""
    pigeons = holes + 1 if pigeons is None else pigeons
    seats = [[pigeon * holes + hole + 1 for hole in range(holes)] for pigeon in range(pigeons)]
    return seats + [clause for hole in zip(*seats, strict=True) for clause in at_most(hole, 1)]


def at_most(literals, bound):
    return [[-literal for literal in subset] for subset in itertools.combinations(literals, bound + 1)]


def xor_clauses(variables, parity):
    """The number of true `variables` is odd if `parity` is 1, and even if it is 0."""
    return [
        [-variable if value else variable for variable, value in zip(variables, values, strict=True)]
        for values in itertools.product((0, 1), repeat=len(variables))
        if sum(values) % 2 != parity
    ]


def random_xors(variables, equations, k=3, seed=0):
    rng = random.Random(seed)
    rows = [(rng.sample(range(1, variables + 1), k), rng.randrange(2)) for _ in range(equations)]
    return [clause for members, parity in rows for clause in xor_clauses(members, parity)]


def tseitin(vertices, seed=0, satisfiable=False):
    """A parity at each vertex of a random connected graph of degree 4, whose edges are the variables.

    If it is unsatisfiable, any clause less is satisfiable.
    """
    rng = random.Random(seed)
    edges_at = [[] for _ in range(vertices)]
    cycles = [rng.sample(range(vertices), vertices) for _ in range(2)]
    for edge, ends in enumerate((pair for cycle in cycles for pair in itertools.pairwise([*cycle, cycle[0]])), 1):
        for vertex in ends:
            edges_at[vertex].append(edge)
    parities = [rng.randrange(2) for _ in range(vertices - 1)]
    parities.append((sum(parities) + (not satisfiable)) % 2)
    return [clause for edges, parity in zip(edges_at, parities, strict=True) for clause in xor_clauses(edges, parity)]


def shuffled(clauses, seed=0):
    """The same problem with other variable numbers and signs, and another order of clauses and literals."""
    rng = random.Random(seed)
    variables = max((abs(literal) for clause in clauses for literal in clause), default=0)
    names = [0, *_random_clause(rng, variables, variables)]
    renamed = [[names[literal] if literal > 0 else -names[-literal] for literal in clause] for clause in clauses]
    return [rng.sample(clause, len(clause)) for clause in rng.sample(renamed, len(renamed))]


def near_misses(clauses, count):
    """Shuffled copies that each lack one clause."""
    for seed, index in enumerate(random.Random(0).sample(range(len(clauses)), min(count, len(clauses)))):
        yield shuffled(clauses[:index] + clauses[index + 1 :], seed)


def untidy(clauses, seed=0):
    """The same problem with repeated literals and clauses, tautologies, unused variables and false literals."""
    rng = random.Random(seed)
    spread = [[2 * literal for literal in clause] for clause in clauses]
    spread += rng.choices(spread, k=len(spread) // 3)
    spread += [[*clause, -clause[0]] for clause in rng.choices(spread, k=len(spread) // 10)]
    return shuffled([[-1], *(clause + rng.choice([[], [], [1], clause[:1]]) for clause in spread)], seed)


def checked_answer(solver, clauses, known=None):
    """The solver's outcome, once its model is checked, or its refutation against `known` or else CaDiCaL."""
    formula = Formula.from_clauses(clauses)
    answer = solver.search(formula)
    if answer.outcome == Outcome.SAT:
        assert formula.is_satisfied_by(answer.model)
    elif answer.outcome == Outcome.UNSAT and known:
        assert known == Outcome.UNSAT
    elif answer.outcome == Outcome.UNSAT:
        with Cadical195(clauses) as peer:
            assert not peer.solve()
    else:
        assert (answer.outcome, solver.engine.complete) == (Outcome.UNKNOWN, False)
    return answer.outcome


def dimacs(clauses):
    """The text of a CNF file."""
    variables = max((abs(literal) for clause in clauses for literal in clause), default=0)
    return f"p cnf {variables} {len(clauses)}\n" + "".join(
        " ".join(map(str, [*clause, 0])) + "\n" for clause in clauses
    )


def _random_clause(rng, variables, size):
    return [rng.choice((variable, -variable)) for variable in rng.sample(range(1, variables + 1), size)]
