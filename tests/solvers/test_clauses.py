import itertools
import random

from satzilla.solvers.clauses import normalised, occurrences
from satzilla.solvers.formula import Formula


def lists(rows):
    return [rows.items[start:end].tolist() for start, end in itertools.pairwise(rows.starts)]


def test_clauses_and_occurrences_match_a_plain_version():
    rng = random.Random(0)
    for _ in range(200):
        raw = [rng.choices([-5, -3, -2, -1, 1, 2, 3, 5], k=rng.randrange(5)) for _ in range(rng.randrange(8))]
        formula = Formula.from_clauses(raw)
        kept = [clause for clause in raw if not any(-literal in clause for literal in clause)]
        expected = [[2 * abs(literal) + (literal < 0) for literal in dict.fromkeys(clause)] for clause in kept]
        clauses = normalised(formula)
        assert lists(clauses) == expected
        assert lists(clauses.select(clauses.sizes == 2)) == [clause for clause in expected if len(clause) == 2]
        assert lists(occurrences(clauses, formula.variables)) == [
            [index for index, clause in enumerate(expected) if code in clause]
            for code in range(2 * formula.variables + 2)
        ]
