"""The general search: SATenstein's blocks in their order, on weighted scores."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.native import inlined, kernel
from satzilla.solvers.native.rng import random_below, random_bits, random_unit
from satzilla.solvers.satenstein import parameters as choice
from satzilla.solvers.satenstein.captainjack import captain_jack_pick
from satzilla.solvers.satenstein.ddfw import transfer_weights
from satzilla.solvers.satenstein.gsat import plateau_pick
from satzilla.solvers.satenstein.history import FLIPPED_AT, FLIPS, PASSED, Memory, preferred, record_flip
from satzilla.solvers.satenstein.noise import adapted
from satzilla.solvers.satenstein.novelty import novelty_pick
from satzilla.solvers.satenstein.paws import flat_pick
from satzilla.solvers.satenstein.problem import Problem, assign_at_random, variable_of
from satzilla.solvers.satenstein.probsat import probsat_pick
from satzilla.solvers.satenstein.promising import greedy_pick
from satzilla.solvers.satenstein.rules import Rules
from satzilla.solvers.satenstein.saps import scale_weights
from satzilla.solvers.satenstein.scores import FALSE_COUNT, WORK, Scores, flip, nominate, recount
from satzilla.solvers.satenstein.sparrow import sparrow_pick
from satzilla.solvers.satenstein.walksat import walksat_pick
from satzilla.solvers.satenstein.weights import reweigh

UNLIMITED = 2**62
START_COST, BEST_COST, BEST_STEP, MINIMUM_COST, MINIMUM_STEP = range(5)  # the columns of the log


class Limits(NamedTuple):
    steps: int = UNLIMITED  # of a run, whose step 1 is its random assignment
    stall: int = UNLIMITED  # a run ends once it is more steps than this past its best
    work: int = UNLIMITED  # list entries visited, over all runs


@kernel
def climb(
    problem: Problem, state: Scores, memory: Memory, rules: Rules, odds: np.ndarray, limits: Limits, log: np.ndarray
) -> int:
    """Make a run for each row of `log`, until one finds a model or the work is spent. Returns the runs begun."""
    stagnation = rules.adaptive_theta * (len(problem.clause_starts) - 1)
    is_saps, is_global = rules.step == choice.SAPS, rules.step != choice.CLAUSE
    for run in range(len(log)):
        _restart(problem, state, memory, rules, odds)
        cost = state.counters[FALSE_COUNT]
        log[run, START_COST], log[run, MINIMUM_COST], log[run, MINIMUM_STEP] = cost, 0, 0
        step = best_step = adapted_step = 1
        best = adapted_cost = cost
        noise = 0.0 if rules.adaptive else rules.saps_smoothing if is_saps else rules.noise
        flipped = 0
        while cost and step < limits.steps and step - best_step <= limits.stall and state.counters[WORK] < limits.work:
            step += 1
            diversify = rules.diversify != choice.OFF and random_unit(memory.rng) < rules.diversify_probability
            variable = 0
            if (is_global or rules.promising) and not (diversify and rules.diversify_first):
                preference = choice.BEST if is_global else rules.promising
                variable = greedy_pick(state, memory, preference, rules.ties, rules.threshold)
            if not variable:
                if not log[run, MINIMUM_STEP]:
                    log[run, MINIMUM_COST], log[run, MINIMUM_STEP] = cost, step - 1
                if is_global:
                    variable = _escape(problem, state, memory, rules)
                else:
                    variable = _pick_in_clause(problem, state, memory, rules, diversify, noise, step)
                if is_saps and not variable:
                    smooth = random_unit(memory.rng) < noise
                    scale_weights(problem, state, rules, smooth)
                    noise = 0.0 if smooth and rules.adaptive else noise
                elif rules.step == choice.DDFW and not variable:
                    transfer_weights(problem, state, rules, memory.rng)
                elif not variable or (rules.weighting and not diversify):
                    reweigh(problem, state, rules, memory.rng, 0 if is_global else flipped)
            if variable:
                flip(problem, state, variable, rules.threshold)
                record_flip(memory, variable, step, rules.vw_smoothing)
                if is_global and state.scores[variable] > rules.threshold:
                    nominate(state, variable)
                flipped, cost = variable, state.counters[FALSE_COUNT]
            if cost < best:
                best, best_step = cost, step
            if rules.adaptive and (cost < adapted_cost or step - adapted_step > stagnation):
                noise = adapted(noise, cost < adapted_cost, rules.adaptive_phi, is_saps)
                adapted_cost, adapted_step = cost, step
        log[run, BEST_COST], log[run, BEST_STEP] = best, best_step
        if not cost and not log[run, MINIMUM_STEP]:
            log[run, MINIMUM_STEP] = step
        if not cost or state.counters[WORK] >= limits.work:
            return run + 1
    return len(log)


@inlined
def _restart(problem: Problem, state: Scores, memory: Memory, rules: Rules, odds: np.ndarray) -> None:
    assign_at_random(state.values, odds, memory.rng)
    recount(problem, state, rules.unit, rules.threshold)
    for variable in range(len(state.values)):
        memory.history[variable, FLIPPED_AT] = memory.history[variable, FLIPS] = memory.history[variable, PASSED] = 0
        memory.vw_weights[variable] = 0


@inlined
def _escape(problem: Problem, state: Scores, memory: Memory, rules: Rules) -> int:
    """The variable that a step over all variables flips at a local minimum, or 0 to change weights instead."""
    if rules.step == choice.PAWS or rules.step == choice.DDFW:
        return flat_pick(problem, state, memory.rng) if random_unit(memory.rng) < rules.flat_probability else 0
    if random_unit(memory.rng) < rules.walk_probability:
        return 1 + random_below(memory.rng, len(state.values) - 1)
    return plateau_pick(state, memory, rules.ties) if rules.step == choice.GSAT else 0


@inlined
def _pick_in_clause(
    problem: Problem, state: Scores, memory: Memory, rules: Rules, diversify: bool, noise: float, step: int
) -> int:
    index = state.false[np.uint64(random_below(memory.rng, state.counters[FALSE_COUNT]))]
    clause = problem.literals[problem.clause_starts[index] : problem.clause_starts[index + 1]]
    if diversify:
        return preferred(clause, memory, rules.diversify)
    if rules.heuristic == choice.PROBSAT:
        bits = random_bits(memory.rng)
        return variable_of(probsat_pick(clause, 0, len(clause), state.breaks, rules, memory.sums, bits))
    if rules.heuristic <= choice.VW2:
        return variable_of(walksat_pick(clause, state.breaks, memory, rules, noise, step))
    if rules.heuristic <= choice.RNOVELTY:
        return novelty_pick(clause, state.scores, memory, rules, noise, step)
    if rules.heuristic == choice.SPARROW:
        return sparrow_pick(clause, state.scores, memory, rules, step)
    return captain_jack_pick(clause, problem, state, memory, rules, step)
