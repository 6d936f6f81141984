"""The incremental state and the single steps of both searches, against plain recounts."""

import collections
import random

import numpy as np
import pytest

from satzilla.solvers.clauses import normalised
from satzilla.solvers.formula import Formula
from satzilla.solvers.native.rng import seeded
from satzilla.solvers.parameters import active_settings
from satzilla.solvers.satenstein import ENGINE, PRESETS, probe, scores
from satzilla.solvers.satenstein.climb import Limits, climb
from satzilla.solvers.satenstein.history import FLIPPED_AT, Memory
from satzilla.solvers.satenstein.problem import Problem, start_odds
from satzilla.solvers.satenstein.rules import FINE_UNIT, rules_for
from satzilla.solvers.satenstein.walk import LISTED, start_walk, walk
from tests.formulas import planted_ksat, random_ksat

DEFAULTS = {parameter.name: parameter.default for parameter in ENGINE.parameters}
VARIABLES = 30
MIXED = [clause for k, count in ((2, 25), (3, 120), (5, 60), (11, 10)) for clause in random_ksat(30, count, k, k)]
DENSE = random_ksat(30, 1500, 5)
TERNARY = random_ksat(30, 700)  # so many stay false that the walk draws early


def rows(clauses):
    return normalised(Formula.from_clauses(clauses))


def parts(clauses, settings, seed):
    problem = Problem.of(rows(clauses), VARIABLES)
    memory = Memory.blank(VARIABLES, problem.longest_clause, seeded(seed))
    return problem, memory, rules_for(DEFAULTS | settings, problem)


def climbed(clauses, settings, steps, seed=0):
    problem, memory, rules = parts(clauses, settings, seed)
    state = scores.Scores.blank(problem)
    climb(problem, state, memory, rules, start_odds(problem, "random"), Limits(steps), np.zeros((1, 5), np.int64))
    return state, memory


def recounted(clauses, values, weights=None):
    """The false clauses, and each variable's make and break."""
    false, makes, breaks = [], np.zeros(len(values), int), np.zeros(len(values), int)
    for index, clause in enumerate(clauses):
        weight = 1 if weights is None else weights[index]
        true = [abs(literal) for literal in clause if values[abs(literal)] == (literal > 0)]
        if not true:
            false.append(index)
            makes[np.abs(clause)] += weight
        elif len(true) == 1:
            breaks[true] += weight
    return false, makes, breaks


def random_settings(rng):
    def draw(p):
        if p.choices:
            return "clause" if p.name == "step" and rng.random() < 0.5 else rng.choice(p.choices)
        return rng.choice([p.low, p.high, p.default, type(p.default)(rng.uniform(p.low, p.high))])

    return active_settings(ENGINE.parameters, {p.name: draw(p) for p in ENGINE.parameters})


def steps_of(settings, count=150):
    """For each step of a climb on MIXED: the state and history before it, the state after, and the flip or 0."""
    before, memory = climbed(MIXED, settings, 1)
    for step in range(2, count):
        after, next_memory = climbed(MIXED, settings, step)
        yield before, memory.history[:, FLIPPED_AT], after, int(np.argmax(before.values != after.values))
        before, memory = after, next_memory


@pytest.mark.parametrize("settings", [{}, PRESETS["vw2"], {"heuristic": "vw1", "tabu": 3}])
@pytest.mark.parametrize(("clauses", "one_pass"), [(MIXED, True), (TERNARY, True), (DENSE, False)])
def test_walk_keeps_breaks_and_false_clauses(settings, clauses, one_pass):
    problem, memory, rules = parts(clauses, settings, 0)
    state = start_walk(problem, start_odds(problem, "random"), memory.rng)
    assert state.one_pass == one_pass
    for limit in (0, 1, 2, 50, 5000):
        assert not walk(problem, state, memory, rules, limit)
        false, _, breaks = recounted(clauses, state.values)
        listed = state.listed[: state.counters[LISTED]].tolist()
        assert state.tallies[VARIABLES + 2 :][:VARIABLES].tolist() == breaks[1:].tolist()
        assert set(false) <= set(listed)
        assert sorted(listed) == np.flatnonzero(state.words & 1).tolist()


@pytest.mark.parametrize(
    ("clauses", "chance"), [(TERNARY, lambda b: (0.9 + b) ** -2.06), (DENSE, lambda b: 3.7**-b)], ids=["3", "5"]
)
def test_probsat_flips_with_the_published_chances(clauses, chance):
    problem, memory, rules = parts(clauses, {}, 0)
    start = start_walk(problem, start_odds(problem, "random"), memory.rng)
    walk(problem, start, memory, rules, 5)
    false, _, breaks = recounted(clauses, start.values)
    expected, seen, draws = np.zeros(VARIABLES + 1), np.zeros(VARIABLES + 1), 2500
    for variables in np.abs(clauses)[false]:
        expected[variables] += chance(breaks[variables]) / chance(breaks[variables]).sum() * draws / len(false)
    for _ in range(draws):
        state = start._make([*map(np.copy, start[:-1]), start.one_pass])
        walk(problem, state, memory, rules, 6)
        seen += state.values != start.values
    assert (np.abs(seen - expected) < 4 * np.sqrt(expected) + 2).all()


def test_climb_keeps_scores_under_any_settings():
    rng = random.Random(0)
    for seed, settings in enumerate([*PRESETS.values(), *(random_settings(rng) for _ in range(300))]):
        state, _ = climbed(MIXED, settings, rng.choice([1, 10, 3000]), seed)
        weights, counters = state.weights[:-1], state.counters
        false, makes, breaks = recounted(MIXED, state.values, weights)
        assert state.breaks.tolist() == breaks.tolist(), settings
        assert state.scores.tolist() == (makes - breaks).tolist(), settings
        assert state.false[state.places[false]].tolist() == false
        assert counters[scores.FALSE_COUNT] == len(false)
        candidates = sorted(state.candidates[: counters[scores.CANDIDATE_COUNT]])
        assert candidates == np.flatnonzero(state.is_candidate).tolist()
        assert weights.min() >= 0
        if settings.get("step") == "ddfw":
            assert weights.sum() == FINE_UNIT * len(MIXED)
        elif settings.get("step") != "saps":
            assert sorted(state.heavy[: counters[scores.HEAVY_COUNT]]) == np.flatnonzero(weights > 1).tolist()


@pytest.mark.parametrize(("step", "threshold"), [("saps", FINE_UNIT // 10), ("paws", 0), ("ddfw", 0), ("gsat", -99)])
@pytest.mark.parametrize("ties", ["random", "oldest"])
def test_global_steps_take_the_best_variable(step, threshold, ties):
    greedy = 0
    for before, _, _, flipped in steps_of({"step": step, "ties": ties, "walk_probability": 0}):
        if before.scores[1:].max() > threshold:
            greedy += 1
            assert flipped
            assert before.scores[flipped] == before.scores[1:].max()
    assert greedy > 10


def test_g2wsat_flips_the_best_promising_variable():
    promising, greedy = None, 0
    for before, flipped_at, after, flipped in steps_of(PRESETS["g2wsat"], 400):
        promising = before.scores > 0 if promising is None else promising
        if promising.any():
            greedy += 1
            assert promising[flipped]
            keys = list(zip(before.scores, -flipped_at, strict=True))
            assert keys[flipped] == max(keys[v] for v in np.flatnonzero(promising))
        promising = (promising | (before.scores <= 0)) & (after.scores > 0)
        promising[flipped] = False
    assert greedy > 10


def novelty_choice(variables, state, flipped_at, noisy):
    best, second = sorted(variables, key=lambda v: (-state.scores[v], flipped_at[v]))[:2]
    return second if noisy and flipped_at[best] == flipped_at[variables].max() > 0 else best


@pytest.mark.parametrize("noise", [0, 1])
def test_novelty_picks_by_its_rule(noise):
    for before, flipped_at, _, flipped in steps_of({"heuristic": "novelty", "noise": noise}):
        false = recounted(MIXED, before.values)[0]
        assert flipped in {novelty_choice(np.abs(MIXED[index]), before, flipped_at, noise) for index in false}


def test_walksat_without_noise_picks_a_least_break():
    for before, _, _, flipped in steps_of({"heuristic": "walksat", "noise": 0}):
        false = [np.abs(MIXED[index]) for index in recounted(MIXED, before.values)[0]]
        assert any(flipped in clause and before.breaks[flipped] == before.breaks[clause].min() for clause in false)


def test_sparrow_either_raises_false_clauses_or_lowers_true_ones():
    kinds = collections.Counter()
    for before, _, after, _ in steps_of(PRESETS["sparrow"] | {"smoothing": "given"}):
        is_false = np.isin(np.arange(len(MIXED)), recounted(MIXED, before.values)[0])
        change = (after.weights - before.weights)[:-1]
        if change.any():
            kinds[change.max()] += 1
            assert np.array_equal(change, is_false if change.max() else -1 * (~is_false & (before.weights[:-1] > 1)))
    assert set(kinds) == {0, 1}


@pytest.mark.parametrize("algorithm", ["saps", "gsat"])
def test_probe_reports_what_its_first_run_did(algorithm):
    runs = probe(rows(MIXED), VARIABLES, algorithm, stall=15, work=10**9, runs=20)
    settings = {"step": algorithm, "ties": "random", "walk_probability": 0.01 * (algorithm == "saps")}
    costs, minima = [], []
    while not costs or len(costs) <= np.argmin(costs) + 1 + 15:
        false, makes, breaks = recounted(MIXED, climbed(MIXED, settings, len(costs) + 1)[0].values)
        costs.append(len(false))
        minima += [(len(false), len(costs))] * int((makes <= breaks).all())
    assert [column[0] for column in runs[:5]] == [costs[0], min(costs), np.argmin(costs) + 1, *minima[0]]
    assert len(runs.best_cost) == 20
    assert runs.model is None


def test_probe_stops_at_a_model_or_when_its_work_is_spent():
    clauses = planted_ksat(VARIABLES, 100)
    solved = probe(rows(clauses), VARIABLES, "saps", stall=10, work=10**9)
    assert Formula.from_clauses(clauses).is_satisfied_by(solved.model)
    assert np.flatnonzero(solved.best_cost == 0).tolist() == [len(solved.best_cost) - 1]
    counts = [len(probe(rows(MIXED), VARIABLES, "gsat", stall=10, work=w).best_cost) for w in (1, 10**5, 10**6)]
    assert counts[0] == 1
    assert 8 < counts[2] / counts[1] < 12
