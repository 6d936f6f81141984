import math

import pytest

from satzilla.features import GROUPS
from tests.features.reference import computed
from tests.formulas import pigeonhole, random_ksat, random_xors, shuffled, tseitin, xor_clauses


def structure(clauses):
    return dict(zip(GROUPS["structure"].features, computed(clauses, "structure").values, strict=True))


def check(clauses, expected, **tolerance):
    values = structure(clauses)
    assert {name: values[name] for name in expected} == pytest.approx(expected, **tolerance)


def test_the_length_profile():
    clauses = [[1, 2], [-1, -2], [1, -2, 3], [-1, 2, 3, 4], [1, 2, 3, 4, 5], list(range(1, 10))]
    expected = {"length-mean": 25 / 6, "length-max": 9, "length-mode-fraction": 2 / 6}
    expected |= {f"length-{part}-fraction": 1 / 6 for part in ("3", "4", "5-8", "9-up")}
    expected |= {"positive-fraction": 3 / 6, "negative-fraction": 1 / 6}
    expected["constrainedness"] = -sum(math.log2(1 - 0.5 ** len(clause)) for clause in clauses) / 9
    check(clauses, expected)


def test_xors():
    expected = {"xor-literals-fraction": 1, "xor-vars-fraction": 1, "xor-per-var": 0.5, "xor-size-max": 4}
    check(shuffled(tseitin(30)), expected | {"equivalent-vars-fraction": 0})
    mixed = xor_clauses([1, 2, 3], 1) + xor_clauses([3, 4], 0) + xor_clauses([4, 5, 6], 0)[1:]
    check(mixed, {"xor-literals-fraction": 12 / 25, "xor-vars-fraction": 0.5, "equivalent-vars-fraction": 2 / 6})


def test_xors_of_a_large_formula_are_estimated():
    clauses = random_xors(4000, 3000) + random_ksat(4000, 12_000, seed=1)
    check(clauses, {"xor-literals-fraction": 0.5, "xor-per-var": 0.75}, rel=0.1)


def test_at_most_one_groups():
    check(shuffled(pigeonhole(7)), {"amo-vars-fraction": 1, "amo-size-mean": 8, "amo-size-max": 8})
    check(pigeonhole(7) * 2, {"amo-size-max": 8})
    check([[-1, -2], [-2, -3], [-3, -4], [-4, -1]], {"amo-vars-fraction": 0, "amo-size-max": 2})


def test_gates():
    def gate(output, inputs):
        return [[-output, *inputs], *([output, -literal] for literal in inputs)]

    clauses = gate(1, [2, -3]) + gate(-4, [1, 5, 6]) + gate(7, [2, 8])[:-1]
    check(shuffled(clauses), {"gate-vars-fraction": 2 / 8, "wide-gate-vars-fraction": 1 / 8})
