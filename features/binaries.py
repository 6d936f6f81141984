"""What the binary clauses around a variable spell out: at-most-one groups, and AND or OR gates."""

import numpy as np

from satzilla.features.reduction import Reduced
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

STEPS, STEPS_PER_LITERAL = 100_000, 1  # a step reads an occurrence or a literal; then the rest of the sample is left
LEAST_GROUP = 3


def binary_structure(formula: Reduced, sample: np.ndarray) -> list[float]:
    """Shares of the variables in an at-most-one group, the groups' mean and largest size, and shares of gates."""
    groups, inputs = np.zeros((2, len(sample)), np.int64)
    marks = np.zeros(2 * formula.variables + 2, np.int64)
    budget = STEPS + STEPS_PER_LITERAL * len(formula.clauses.items)
    done = _inspect(formula.clauses, formula.occurrences, sample, budget, marks, groups, inputs)
    groups, inputs = groups[:done], inputs[:done]
    shares = [np.count_nonzero(has) / done for has in (groups >= LEAST_GROUP, inputs, inputs > 2)]
    return [shares[0], groups.mean(), groups.max(), *shares[1:]]


@kernel
def _inspect(
    clauses: Rows,
    occurrences: Rows,
    sample: np.ndarray,
    budget: int,
    marks: np.ndarray,
    groups: np.ndarray,
    inputs: np.ndarray,
) -> int:
    """For each variable, the size of a greedy clique of binary clauses, and the inputs of the widest gate it defines.

    `marks` counts up, so it never needs clearing. Returns how many variables were inspected.
    """
    mark = 0
    for index, variable in enumerate(sample):
        for literal in range(2 * variable, 2 * variable + 2):
            member, size = literal, 0
            while member and (budget > 0 or not size or not index):
                mark += 1
                size += 1
                budget -= occurrences.starts[member + 1] - occurrences.starts[member]
                member = _mark_partners(clauses, occurrences, member, marks, mark - 1 if size > 1 else 0, mark)
                if size == 1 and member:
                    width, steps = _widest_gate(clauses, occurrences, literal, marks, mark)
                    inputs[index], budget = max(inputs[index], width), budget - steps
            groups[index] = max(groups[index], size)
        if budget <= 0:
            return max(index, 1)  # without the variable that was cut short
    return len(sample)


@inlined
def _mark_partners(clauses: Rows, occurrences: Rows, literal: int, marks: np.ndarray, least: int, mark: int) -> int:
    """Mark the literals that form a binary clause with this one and have a mark of `least` or more. Returns one."""
    found = 0
    for clause in occurrences.items[span(occurrences, literal)]:
        first = clauses.starts[clause]
        if clauses.starts[clause + 1] - first == 2:
            partner = clauses.items[first] ^ clauses.items[first + 1] ^ literal
            if marks[partner] >= least:
                marks[partner], found = mark, partner
    return found


@inlined
def _widest_gate(clauses: Rows, occurrences: Rows, literal: int, marks: np.ndarray, mark: int) -> tuple[int, int]:
    """The most inputs of a gate `literal = a or b or ...`, whose negated inputs are marked; and the steps."""
    widest = steps = 0
    for clause in occurrences.items[span(occurrences, literal ^ 1)]:
        width = 0
        for other in clauses.items[span(clauses, clause)]:
            steps += 1
            if other != literal ^ 1:
                if marks[other ^ 1] != mark:
                    width = 0
                    break
                width += 1
        if width > 1:
            widest = max(widest, width)
    return widest, steps
