"""The state of a local search: an assignment, what each move would gain, and the variables that have a gain."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.buckets import entry_of
from satzilla.solvers.mpe.layout import Factors, Incidence, integers, starts_of
from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below

ZERO = -1e4  # what a probability of 0 weighs in a search
LEAST_GAIN = 1e-6  # less may be rounding
SLICE = 1_000_000  # work between two pauses
IMPROVING, ZEROS, WORK, STEPS, BEST_STEP, OPTIMA, LISTED = range(7)  # the fields of `counts`
SCORE, BEST, GOAL, HEIGHT, PEAK = range(5)  # of `scores`; the last two are sums of weights in the current try


class Walk(NamedTuple):
    factors: Factors  # each scaled to a maximum of 1, but for the constant factor 0
    incidence: Incidence
    weights: np.ndarray  # by entry: what the search maximises
    assignment: np.ndarray
    best: np.ndarray
    entries: np.ndarray  # each factor's current one
    slots: np.ndarray  # where each variable's `sums` start
    sums: np.ndarray  # by value: the weight that the variable's factors would have
    gains: np.ndarray  # of each variable's best move
    improving: np.ndarray  # the variables with a gain
    places: np.ndarray  # of each variable in `improving`, or -1
    held: np.ndarray  # flags the variables that may not move
    counts: np.ndarray
    scores: np.ndarray  # the score leaves out the entries that are 0, which `counts` has
    rng: np.ndarray


def start_walk(factors: Factors, assignment: np.ndarray, rng: np.ndarray, weighted: bool = True) -> Walk:
    maxima, count, slots = factors.maxima(), len(factors.sizes), starts_of(factors.sizes)
    values = factors.values - np.repeat(maxima, np.diff(factors.offsets))
    weights = np.maximum(values, ZERO) * weighted
    values[0] = maxima.sum()
    walk = Walk(
        factors._replace(values=values),
        Incidence.of(factors),
        weights,
        assignment.copy(),
        assignment.copy(),
        integers(len(maxima)),
        slots,
        np.zeros(slots[-1]),
        np.zeros(count),
        integers(count),
        np.full(count, -1),
        np.zeros(count, bool),
        integers(LISTED + 1),
        np.full(PEAK + 1, -np.inf),
        rng,
    )
    recount(walk)
    return walk


@kernel
def recount(walk: Walk) -> None:
    """Work out everything from the assignment and the weights, which also clears what rounding has added up."""
    factors = walk.factors
    for slot in range(len(walk.sums)):
        walk.sums[slot] = 0.0
    walk.scores[SCORE], walk.scores[HEIGHT], walk.counts[ZEROS] = 0.0, 0.0, 0
    for factor in range(len(walk.entries)):
        entry = walk.entries[factor] = entry_of(factors, factor, walk.assignment)
        _count(walk, entry, 1)
        for place in range(factors.starts[factor], factors.starts[factor + 1]):
            variable, stride = factors.variables[place], factors.strides[place]
            first = entry - stride * walk.assignment[variable]
            for value in range(factors.sizes[variable]):
                walk.sums[walk.slots[variable] + value] += walk.weights[first + value * stride]
    for variable in range(len(walk.assignment)):
        review(walk, variable)
    walk.counts[WORK] += 10 * len(factors.variables)


@kernel
def move(walk: Walk, variable: int, value: int) -> None:
    factors, incidence, change = walk.factors, walk.incidence, value - walk.assignment[variable]
    first, end = incidence.starts[variable], incidence.starts[variable + 1]
    if walk.scores[SCORE] > walk.scores[BEST] and not walk.counts[ZEROS]:
        gain = 0.0
        for at in range(first, end):
            entry = walk.entries[incidence.factors[at]]
            gain += factors.values[entry + change * incidence.strides[at]] - factors.values[entry]
        if gain < 0:  # only the end of a climb is worth copying
            keep_best(walk)
    walk.assignment[variable], work = value, 40
    for at in range(np.uint64(first), np.uint64(end)):
        factor, step = np.uint64(incidence.factors[at]), change * incidence.strides[at]
        entry = walk.entries[factor]
        walk.entries[factor] = entry + step
        _count(walk, entry, -1)
        _count(walk, entry + step, 1)
        for place in range(np.uint64(factors.starts[factor]), np.uint64(factors.starts[factor + np.uint64(1)])):
            other, stride = factors.variables[place], factors.strides[place]
            if other != variable:
                old = entry - stride * walk.assignment[np.uint64(other)]
                for slot in range(np.uint64(walk.slots[other]), np.uint64(walk.slots[other + 1])):
                    walk.sums[slot] += walk.weights[np.uint64(old + step)] - walk.weights[np.uint64(old)]
                    old += stride
                    work += 8
                review(walk, other)
    review(walk, variable)
    walk.counts[WORK] += work


@inlined
def review(walk: Walk, variable: int) -> None:
    """Bring the variable's gain, and its place among the improving ones, up to date."""
    index, most = np.uint64(variable), -np.inf
    first = walk.slots[index]
    for slot in range(np.uint64(first), np.uint64(walk.slots[index + np.uint64(1)])):
        most = max(most, walk.sums[slot])
    gain = walk.gains[index] = 0.0 if walk.held[index] else most - walk.sums[np.uint64(first + walk.assignment[index])]
    place = walk.places[index]
    if gain > LEAST_GAIN and place < 0:
        walk.places[index], walk.improving[walk.counts[IMPROVING]] = walk.counts[IMPROVING], variable
        walk.counts[IMPROVING] += 1
    elif gain <= LEAST_GAIN and place >= 0:
        walk.counts[IMPROVING] -= 1
        last = walk.improving[walk.counts[IMPROVING]]
        walk.improving[place], walk.places[last] = last, place
        walk.places[index] = -1


@inlined
def best_variable(walk: Walk) -> int:
    """One with the largest gain, or -1 at a local optimum. Of very many, the best of a sample."""
    count, best, most, ties = walk.counts[IMPROVING], -1, 0.0, 0
    for place in range(min(count, 256)):
        variable = walk.improving[place if count <= 256 else random_below(walk.rng, count)]
        if walk.gains[variable] > most + LEAST_GAIN:
            best, most, ties = variable, walk.gains[variable], 1
        elif walk.gains[variable] >= most - LEAST_GAIN:
            ties += 1
            best = best if random_below(walk.rng, ties) else variable
    walk.counts[WORK] += 3 * min(count, 256)
    return best


@inlined
def best_value(walk: Walk, variable: int) -> int:
    sums, best, ties = walk.sums[walk.slots[variable] : walk.slots[variable + 1]], 0, 1
    for value in range(1, len(sums)):
        if sums[value] > sums[best]:
            best, ties = value, 1
        elif sums[value] == sums[best]:
            ties += 1
            best = best if random_below(walk.rng, ties) else value
    return best


@inlined
def going(walk: Walk) -> bool:
    """Whether there is work left in this slice, and the goal has not been reached."""
    score = -np.inf if walk.counts[ZEROS] else walk.scores[SCORE]
    if walk.counts[WORK] < SLICE and not (score >= walk.scores[GOAL] and score > walk.scores[BEST]):
        return True
    if score > walk.scores[BEST]:
        keep_best(walk)
    return False


@kernel
def keep_best(walk: Walk) -> None:
    walk.scores[BEST] = walk.scores[SCORE]
    for variable in range(len(walk.best)):
        walk.best[variable] = walk.assignment[variable]


@inlined
def restart_if_stale(walk: Walk, patience: float) -> None:
    """Count a step. Start anew once a try has lasted `patience` times as long as it took to reach its peak."""
    walk.counts[STEPS] += 1
    if walk.scores[HEIGHT] > walk.scores[PEAK] + LEAST_GAIN:
        walk.scores[PEAK], walk.counts[BEST_STEP] = walk.scores[HEIGHT], walk.counts[STEPS]
    elif walk.counts[STEPS] > patience * max(walk.counts[BEST_STEP], len(walk.assignment)):
        if walk.scores[SCORE] > walk.scores[BEST] and not walk.counts[ZEROS]:
            keep_best(walk)
        for variable in range(len(walk.assignment)):
            walk.assignment[variable] = random_below(walk.rng, walk.factors.sizes[variable])
        walk.scores[PEAK], walk.counts[STEPS] = -np.inf, 0
        recount(walk)


@inlined
def _count(walk: Walk, entry: int, sign: int) -> None:
    value = walk.factors.values[np.uint64(entry)]
    walk.scores[HEIGHT] += sign * walk.weights[np.uint64(entry)]
    walk.scores[SCORE] += sign * value if value > -np.inf else 0.0
    walk.counts[ZEROS] += sign * (value == -np.inf)
