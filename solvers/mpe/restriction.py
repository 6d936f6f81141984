"""Smaller networks: without some of the variables' values."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.layout import Factors, integers, owners, starts_of
from satzilla.solvers.native import kernel

PRUNING_SWEEPS = 30


class Restriction(NamedTuple):
    """Variables with one value left are gone, and factor 0 is the sum of those that became constant."""

    factors: Factors
    free: np.ndarray  # the old number of each variable
    choice_starts: np.ndarray  # by old variable
    choices: np.ndarray  # the old values that are left

    def lift(self, assignment: np.ndarray) -> np.ndarray:
        """In the old variables and values."""
        places = self.choice_starts[:-1].copy()
        places[self.free] += assignment
        return self.choices[places]


def allowing(factors: Factors, variables: np.ndarray, *assignments: np.ndarray) -> np.ndarray:
    """A flag for each value of each variable: these variables may take only the values that are listed for them."""
    slots, free = starts_of(factors.sizes), np.ones(len(factors.sizes), bool)
    free[variables] = False
    allowed = np.repeat(free, factors.sizes)
    for values in assignments:
        allowed[slots[variables] + values] = True
    return allowed


def restrict(factors: Factors, allowed: np.ndarray, kept: np.ndarray | None = None) -> Restriction:
    """Every variable must have an allowed value. Only the factors that `kept` flags remain."""
    slots = starts_of(factors.sizes)
    choice_starts = starts_of(allowed)[slots]
    sizes = np.diff(choice_starts)
    choices = np.flatnonzero(allowed) - np.repeat(slots[:-1], sizes)
    is_free = sizes > 1
    kept = np.ones(len(factors.starts) - 1, bool) if kept is None else kept
    stays = is_free[factors.variables] & kept[owners(factors.starts)]
    lengths = np.diff(starts_of(stays)[factors.starts])
    starts = starts_of(np.append(0, lengths[lengths > 0]))
    smaller = Factors.laid_out(sizes[is_free], starts, starts_of(is_free)[factors.variables[stays]])
    _copy_entries(factors, np.flatnonzero(kept), choice_starts, choices, smaller.values, integers(len(sizes)))
    return Restriction(smaller, np.flatnonzero(is_free), choice_starts, choices)


def prune(factors: Factors, allowed: np.ndarray) -> bool:
    """Forbid the values that some table makes impossible (arc consistency). Returns whether each variable keeps one."""
    slots = starts_of(factors.sizes)
    with_zeros = np.flatnonzero(np.minimum.reduceat(factors.values, factors.offsets[:-1]) == -np.inf)
    changed = integers(len(slots))
    _prune(factors, with_zeros, slots, allowed, np.zeros_like(allowed), integers(len(slots)), changed)
    return bool(np.logical_or.reduceat(allowed, slots[:-1]).all())


@kernel
def _copy_entries(
    old: Factors, kept: np.ndarray, starts: np.ndarray, choices: np.ndarray, values: np.ndarray, digits: np.ndarray
) -> None:
    written = 1
    for factor in kept:
        first, last, entry, constant = old.starts[factor], old.starts[factor + 1] - 1, old.offsets[factor], True
        for place in range(first, last + 1):
            variable = old.variables[place]
            entry += old.strides[place] * choices[starts[variable]]
            digits[variable] = starts[variable]
            constant &= starts[variable + 1] - starts[variable] == 1
        if constant:
            values[0] += old.values[entry]
            continue
        place = last
        while place >= first:
            values[written] = old.values[entry]
            written += 1
            place = last
            while place >= first:
                variable = old.variables[place]
                before = digits[variable]
                after = before + 1 if before + 1 < starts[variable + 1] else starts[variable]
                digits[variable] = after
                entry += old.strides[place] * (choices[after] - choices[before])
                if after > before:
                    break
                place -= 1


@kernel
def _prune(
    factors: Factors,
    with_zeros: np.ndarray,
    slots: np.ndarray,
    allowed: np.ndarray,
    supported: np.ndarray,
    digits: np.ndarray,
    changed: np.ndarray,  # the last sweep in which each variable lost a value
) -> None:
    for sweep in range(1, PRUNING_SWEEPS + 1):
        for factor in with_zeros:
            scope, stale = factors.variables[factors.starts[factor] : factors.starts[factor + 1]], False
            for variable in scope:
                stale |= changed[variable] >= sweep - 1
            if not stale:
                continue
            for entry in range(factors.offsets[factor], factors.offsets[factor + 1]):
                if factors.values[entry] > -np.inf:
                    possible = True
                    for variable in scope:
                        possible &= allowed[slots[variable] + digits[variable]]
                    for variable in scope:
                        supported[slots[variable] + digits[variable]] |= possible
                count_up(digits, scope, factors.sizes)
            for variable in scope:
                for slot in range(slots[variable], slots[variable + 1]):
                    if allowed[slot] and not supported[slot]:
                        allowed[slot], changed[variable] = False, sweep
                    supported[slot] = False


@kernel
def count_up(digits: np.ndarray, scope: np.ndarray, sizes: np.ndarray) -> None:
    """Go to the scope's next combination of values, or from the last back to zeros."""
    for place in range(len(scope) - 1, -1, -1):
        variable = scope[place]
        digits[variable] += 1
        if digits[variable] < sizes[variable]:
            return
        digits[variable] = 0
