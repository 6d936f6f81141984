"""Put together again the long clauses that an encoder has cut into chains of short ones."""

import numpy as np

from satzilla.solvers.clauses import span
from satzilla.solvers.formula import Formula
from satzilla.solvers.native import kernel
from satzilla.solvers.propagation import Propagator

LINK, RESOLVED = 1, 2  # the roles of a literal, besides none


def joined(state: Propagator) -> Formula | None:
    """The clauses, resolved on each variable that occurs once with each sign. None if there is no such variable."""
    counts = state.occurrences.sizes
    roles = np.repeat((counts[::2] == 1) & (counts[1::2] == 1), 2).astype(np.int8)
    if not roles.any():
        return None
    clause_count = len(state.unfalsified)
    literals, offsets = np.empty_like(state.clauses.items), np.zeros(clause_count + 1, np.int64)
    count = _join(state, roles, np.zeros(clause_count, bool), np.empty(clause_count, np.int64), literals, offsets)
    return Formula.from_arrays(literals[: offsets[count]], offsets[: count + 1])


@kernel
def _join(
    state: Propagator, roles: np.ndarray, seen: np.ndarray, stack: np.ndarray, literals: np.ndarray, ends: np.ndarray
) -> int:
    """Resolve along a spanning tree of each set of linked clauses. A link that closes a cycle leaves a tautology."""
    count = end = 0
    for root in range(len(seen)):
        if seen[root]:
            continue
        seen[root], stack[0], height = True, root, 1
        while height:
            height -= 1
            for code in state.clauses.items[span(state.clauses, stack[height])]:
                if roles[code] == RESOLVED:
                    continue
                if roles[code] == LINK:
                    other = state.occurrences.items[state.occurrences.starts[code ^ 1]]
                    if not seen[other]:
                        seen[other], stack[height], roles[code ^ 1] = True, other, RESOLVED
                        height += 1
                        continue
                literals[end] = -(code >> 1) if code & 1 else code >> 1
                end += 1
        count += 1
        ends[count] = end
    return count
