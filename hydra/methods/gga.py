"""The gender-based genetic algorithm (Ansótegui, Sellmann and Tierney, 2009). Only one gender competes."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from satzilla.hydra.lanes import Lane
from satzilla.hydra.spaces.space import folded
from satzilla.hydra.study import Study

POPULATION = (32, 128)  # the least and the most
RUNS_PER_MEMBER = 100  # of the budget, which sets the population between those
MOST_AGE = 3
GROUP = 8  # race together, and one wins
PAIRS = (5, 100)  # in the first generation, and from the hundredth on
SWITCH_CHANCE = MUTATION_CHANCE = 0.1
MUTATION_DEVIATION = 0.2


@dataclass(eq=False)
class _Member:
    point: np.ndarray
    age: int
    competes: bool


def gga(study: Study) -> Lane[None]:
    history, rng = study.history, study.rng
    yield from study.evaluate(study.incumbent, [0])
    size = int(np.clip(study.runs_left() // RUNS_PER_MEMBER, *POPULATION))
    members = [_Member(history.points[opener], 0, True) for opener in study.openers]
    members += [
        _Member(p, int(rng.integers(MOST_AGE)), bool(n % 2)) for n, p in enumerate(study.space.sample(size, rng))
    ]
    for generation in itertools.count():
        runs = min(int(np.interp(generation, (0, 99), PAIRS)), history.most_runs)
        pairs = rng.choice(min(PAIRS[1], history.most_runs), runs, replace=False).tolist()
        rivals = [m for m in members if m.competes]
        rivals = [rivals[n] for n in rng.permutation(len(rivals))]
        winners: list[_Member] = []
        groups = math.ceil(len(rivals) / GROUP)
        bound = (yield from study.evaluate(study.incumbent, pairs)).number if study.capping else math.inf
        yield [_race(study, rivals[n::groups], pairs, bound, winners) for n in range(groups)]
        best = min(winners, key=lambda member: history.cost(history.configuration(member.point), pairs))
        runs = max(runs, history.depth(study.incumbent))
        yield from study.evaluate(study.incumbent, range(runs))
        yield from study.score(history.configuration(best.point), runs, study.incumbent_cost(runs))
        mates = [m for m in members if not m.competes] or members
        for member in members:
            member.age += 1
        members = [m for m in members if m.age <= MOST_AGE or m is best]
        # Births make up for deaths, and the scarcer gender is the likelier.
        for winner in itertools.islice(itertools.cycle(winners), max(0, size - len(members))):
            child = _child(study, winner.point, mates[rng.integers(len(mates))].point)
            members.append(_Member(child, 0, bool(rng.random() >= np.mean([m.competes for m in members]))))


def _race(study: Study, group: list[_Member], pairs: list[int], bound: float, winners: list[_Member]) -> Lane[None]:
    """Each is capped at the best so far or the incumbent, old hands first. Among the capped, most runs wins."""
    history = study.history
    group = sorted(group, key=lambda member: -len(history.costs[history.configuration(member.point)]))
    numbers = [history.configuration(member.point) for member in group]
    if study.capping:
        for number in numbers:
            bound = min(bound, (yield from study.evaluate(number, pairs, bound)).number)
    else:
        yield [study.evaluate(number, pairs) for number in numbers]
    winners.append(group[min(range(len(group)), key=lambda n: history.cost(numbers[n], pairs))])


def _child(study: Study, mother: np.ndarray, father: np.ndarray) -> np.ndarray:
    """A parameter tends to come from the parent that gave the one it depends on, unless both agree on that."""
    space, rng = study.space, study.rng
    giver: dict[int, bool] = {}  # by column: whether the father gave it
    agree = np.equal(*space.canonical(np.array([mother, father])))
    child = mother.copy()
    for column, above in enumerate(space.parents):
        inherited = next((giver[parent] for parent in above if parent in giver), None)
        if inherited is not None or not agree[column]:
            giver[column] = rng.random() < 0.5 if inherited is None else inherited != (rng.random() < SWITCH_CHANCE)
            child[column] = (mother, father)[giver[column]][column]
    stepped = folded(child + MUTATION_DEVIATION * rng.standard_normal(len(child)))
    mutated = np.where(space.categorical | (space.sizes == 2), rng.random(len(child)), stepped)
    options = np.array([np.where(rng.random(len(child)) < MUTATION_CHANCE, mutated, child), child, mother])
    return options[space.legal(options).argmax()]
