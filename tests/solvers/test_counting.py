import itertools
import random

import pytest
from pysat.card import CardEnc, EncType

from satzilla.solvers.base import Outcome, Solver
from satzilla.solvers.reasoning import counting
from tests.formulas import at_most, checked_answer, near_misses, pigeonhole, random_ksat, shuffled, untidy

SOLVER = Solver("counting", counting.ENGINE)


def table(rows, columns, fresh):
    return [[next(fresh) for _ in range(columns)] for _ in range(rows)]


def split(clauses):
    """Each clause as a chain of clauses of at most three literals."""
    fresh = itertools.count(1 + max(abs(literal) for clause in clauses for literal in clause))
    chains = []
    for clause in clauses:
        while len(clause) > 3:
            chains.append([*clause[:2], link := next(fresh)])
            clause = [-link, *clause[2:]]
        chains.append(clause)
    return chains


def encoded_pigeonhole(holes, pigeons, encoding):
    clauses, top = table(pigeons, holes, itertools.count(1)), holes * pigeons
    for rivals in list(zip(*clauses, strict=True)):
        constraint = CardEnc.atmost(list(rivals), 1, top, encoding=encoding)
        clauses, top = clauses + constraint.clauses, max(top, constraint.nv)
    return clauses


def chessboard(side, removed):
    """Dominoes cover the board except for the removed squares."""
    squares = {square: [] for square in itertools.product(range(side), repeat=2) if square not in removed}
    pairs = [((x, y), other) for x, y in squares for other in ((x + 1, y), (x, y + 1)) if other in squares]
    for domino, pair in enumerate(pairs, 1):
        for square in pair:
            squares[square].append(domino)
    return [clause for dominoes in squares.values() for clause in [dominoes, *at_most(dominoes, 1)]]


def clique_colouring(vertices, members, colours):
    fresh = itertools.count(1)
    clique, colouring = table(members, vertices, fresh), table(vertices, colours, fresh)
    clauses = clique + colouring + [clause for rivals in zip(*clique, strict=True) for clause in at_most(rivals, 1)]
    for (v, w), edge in zip(itertools.combinations(range(vertices), 2), fresh, strict=False):
        clauses += [[edge, -first[v], -second[w]] for first, second in itertools.permutations(clique, 2)]
        clauses += [[-edge, -a, -b] for a, b in zip(colouring[v], colouring[w], strict=True)]
    return clauses


def relativised_pigeonhole(places, pigeons, holes):
    fresh = itertools.count(1)
    seats, flights, (taken,) = table(pigeons, places, fresh), table(places, holes, fresh), table(1, places, fresh)
    clauses = list(seats)
    for place, rivals in enumerate(zip(*seats, strict=True)):
        clauses += [*at_most(rivals, 1), *([-seat, taken[place]] for seat in rivals), [-taken[place], *flights[place]]]
    for v, w in itertools.combinations(range(places), 2):
        clauses += [[-taken[v], -taken[w], -a, -b] for a, b in zip(flights[v], flights[w], strict=True)]
    return clauses


def halves(groups, extra):
    """At most half of each group are true, and at most half of each group of another partition are false."""
    variables = list(range(1, 4 * groups + extra + 1))
    clauses = []
    for order in (variables, [-variable for variable in random.Random(0).sample(variables, len(variables))]):
        for group in range(groups):
            clauses += at_most(order[4 * group : 4 * group + 4 + extra * (group == groups - 1)], 2)
    return clauses


def random_constraints(seed):
    """Cardinality constraints that overlap, with a few clauses missing and a few more added."""
    rng = random.Random(seed)
    variables = rng.randrange(7, 14)
    groups = [random_ksat(variables, 1, rng.randrange(3, 7), rng.random())[0] for _ in range(rng.randrange(2, 8))]
    clauses = [clause for group in groups for clause in at_most(group, rng.randrange(1, len(group) - 1))]
    return [clause for clause in clauses if rng.random() > 0.03] + random_ksat(variables, 3, 4, seed)


# For each family, a contradiction and a formula that just escapes it.
FAMILIES = {
    "pigeonhole": (pigeonhole(25), pigeonhole(25, 25)),
    "chessboard": (chessboard(16, [(0, 0), (15, 15)]), chessboard(16, [(0, 0), (0, 15)])),
    "halves": (halves(30, 1), halves(30, 0)),
    "clique colouring": (clique_colouring(10, 6, 5), clique_colouring(10, 6, 6)),
    "relativised": (relativised_pigeonhole(15, 5, 4), relativised_pigeonhole(15, 5, 5)),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("disguise", [shuffled, untidy, lambda clauses: shuffled(split(clauses))])
def test_refutes_a_contradiction_but_not_its_satisfiable_neighbour(family, disguise):
    contradiction, neighbour = FAMILIES[family]
    assert checked_answer(SOLVER, disguise(contradiction), known=Outcome.UNSAT) == Outcome.UNSAT
    assert checked_answer(SOLVER, disguise(neighbour), known=Outcome.SAT) == Outcome.UNKNOWN


@pytest.mark.parametrize("name", ["seqcounter", "sortnetwrk", "bitwise", "ladder", "totalizer"])
def test_sees_through_encodings_of_at_most_one(name):
    for pigeons, expected in ((13, Outcome.UNSAT), (12, Outcome.UNKNOWN)):
        clauses = shuffled(encoded_pigeonhole(12, pigeons, getattr(EncType, name)))
        assert checked_answer(SOLVER, clauses, known=expected) == expected


@pytest.mark.parametrize(
    "clauses",
    [pigeonhole(4), split(pigeonhole(5)), clique_colouring(6, 4, 3), relativised_pigeonhole(6, 4, 3)],
    ids=["pigeonhole", "split", "clique colouring", "relativised"],
)
def test_one_clause_less_is_not_refuted_even_if_others_repeat(clauses):
    assert checked_answer(SOLVER, clauses) == Outcome.UNSAT
    for index, near in enumerate(near_misses(clauses, 50)):
        assert checked_answer(SOLVER, near + near[: index % 2 * len(near)]) == Outcome.UNKNOWN


def test_agrees_with_cadical_on_random_constraints():
    formulas = (untidy(random_constraints(seed), seed) for seed in range(400))
    assert {checked_answer(SOLVER, clauses) for clauses in formulas} == {Outcome.UNSAT, Outcome.UNKNOWN}


@pytest.mark.parametrize("clauses", [[[1, -1]], [[3]], [[1, 2], [-1, -2]], [[1, 2], [-2, 3], [-3, -1]]])
def test_gives_up_when_nothing_is_left_to_count(clauses):
    assert checked_answer(SOLVER, clauses) == Outcome.UNKNOWN


@pytest.mark.parametrize("limit", ["MAX_LITERALS", "PROOF_STEPS"])
def test_gives_up_past_its_limits(monkeypatch, limit):
    monkeypatch.setattr(counting, limit, 100)
    assert checked_answer(SOLVER, clique_colouring(6, 4, 3)) == Outcome.UNKNOWN
