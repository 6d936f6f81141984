"""Community structure, from a few sweeps of the first phase of the Louvain method (Blondel and others, 2008).

The graph joins each variable of a clause to the next, in a ring, so that it has one edge for each literal.
"""

import numpy as np

from satzilla.features.reduction import Reduced, both_signs
from satzilla.solvers.clauses import Rows, span
from satzilla.solvers.native import inlined, kernel

SWEEPS = 2
VOTERS = 8  # of a variable's clauses, in each sweep


def communities(formula: Reduced) -> list[float]:
    """The modularity reached, and the number of communities for each variable."""
    labels = np.arange(formula.variables + 1, dtype=np.int32)
    volumes = np.diff(formula.occurrences.starts[::2])
    inside = _gather(formula.clauses, formula.occurrences, labels, volumes, np.zeros_like(labels))
    literals = len(formula.clauses.items)
    return [inside / literals - np.square(volumes / literals).sum(), np.count_nonzero(volumes) / formula.variables]


@kernel
def _gather(clauses: Rows, occurrences: Rows, labels: np.ndarray, volumes: np.ndarray, votes: np.ndarray) -> int:
    """Move each variable to the community that gains most. Returns the number of edges inside communities."""
    for sweep in range(SWEEPS):
        for variable in range(1, len(labels)):
            holders = occurrences.items[both_signs(occurrences, variable)]
            stride = (len(holders) + VOTERS - 1) // VOTERS
            voters = holders[sweep % stride :: stride]
            weight = len(voters) / len(clauses.items)
            volumes[labels[variable]] -= len(holders)
            best, best_gain = labels[variable], -np.inf
            for clause in voters:
                label = labels[_other_variable(clauses, clause, variable, sweep)]
                votes[label] += 1
                gain = votes[label] - weight * volumes[label]
                if gain > best_gain:
                    best, best_gain = label, gain
            for clause in voters:
                votes[labels[_other_variable(clauses, clause, variable, sweep)]] = 0
            labels[variable] = best
            volumes[best] += len(holders)
    inside = 0
    for clause in range(len(clauses.starts) - 1):
        previous = labels[clauses.items[clauses.starts[clause + 1] - 1] >> 1]
        for literal in clauses.items[span(clauses, clause)]:
            inside += labels[literal >> 1] == previous
            previous = labels[literal >> 1]
    return inside


@inlined
def _other_variable(clauses: Rows, clause: int, variable: int, sweep: int) -> int:
    """The clause's first other variable in even sweeps, and its last in odd ones."""
    at, inward = (clauses.starts[clause + 1] - 1, -1) if sweep & 1 else (np.int64(clauses.starts[clause]), 1)
    return clauses.items[at + inward * (clauses.items[at] >> 1 == variable)] >> 1
