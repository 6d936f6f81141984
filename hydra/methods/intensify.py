"""SMAC's race of challengers against the incumbent (Hutter, Hoos and Leyton-Brown, 2011). Alone, it is ROAR."""

import itertools
import math
from collections import Counter
from collections.abc import Callable

from satzilla.hydra.lanes import Lane
from satzilla.hydra.study import REMATCH_RUNS, Study

SLACK = 1.3  # a challenger is capped at so many times the incumbent's cost, which leaves the model something to learn
TIES = 7  # runs after which a challenger that only ties is dropped: plateaus are wide under cutoffs and bounds
# The incumbent gets this many runs times the root of the number of challenges. SMAC gives it one for each challenge,
# and then spends most of a long search on bringing new incumbents up to date.
GROWTH = 2.0
FEW_INSTANCES = 10  # up to here the incumbent finishes each pass, or some instances would count double


def roar(study: Study) -> Lane[None]:
    return intensify(study, study.random_configuration)


def intensify(study: Study, propose: Callable[[], int]) -> Lane[None]:
    """Each worker's lane races one challenger at a time. All share the incumbent."""
    history, openers, challenges = study.history, iter(study.openers[1:]), itertools.count(1)
    instances = len(study.problem.instances)
    claimed: Counter[int] = Counter()  # for each incumbent, the runs that some lane has asked for

    def search() -> Lane[None]:
        free = False  # the last race needed no run, so only more pairs can tell anything new
        while True:
            incumbent = study.incumbent
            pair = max(claimed[incumbent], history.depth(incumbent))
            count = next(challenges)
            # At most one run for each round of the workers, or the first, slow incumbents would take long to unseat.
            due = pair < min(GROWTH * math.sqrt(count), count / study.jobs + 1) or free
            uneven = instances <= FEW_INSTANCES and pair % instances
            if (due or uneven) and pair < history.most_runs:
                claimed[incumbent] = pair + 1
                yield from study.evaluate(incumbent, [pair])
            yield from study.evaluate(study.incumbent, [0])
            yield from study.rematch()
            runs, challenger = len(history.results), next(openers, None)
            yield from race(study, propose() if challenger is None else challenger)
            free = runs == len(history.results)

    return study.in_parallel(search)


def race(study: Study, challenger: int) -> Lane[None]:
    """Doubling batches of the incumbent's pairs, until the challenger falls behind or has them all."""
    history, batch = study.history, 1
    while (rival := study.incumbent) != challenger:
        known, order = history.costs[challenger], study.rng.permutation(max(1, history.depth(rival))).tolist()
        missing = [pair for pair in order if pair not in known]
        pairs = [pair for pair in order if pair in known] + missing[:batch]
        theirs = history.cost(rival, pairs)
        ours = yield from study.evaluate(challenger, pairs, SLACK * theirs.number)
        last = len(missing) <= batch
        if rival != study.incumbent:
            continue
        if ours > theirs or (ours == theirs and (last or len(pairs) >= TIES)):
            return
        if last and _needs_more_runs(study, challenger, pairs):
            yield from study.evaluate(rival, range(min(2 * len(pairs), history.most_runs)))
        elif last:
            study.crown(challenger)
        batch *= 2


def _needs_more_runs(study: Study, challenger: int, pairs: list[int]) -> bool:
    """Whether it beats the first configuration only thanks to one run, as any equal can after one unlucky timeout."""
    history, first = study.history, study.openers[0]
    if study.incumbent != first or not REMATCH_RUNS <= len(pairs) < history.most_runs:
        return False
    ours, theirs = history.costs[challenger], history.costs[first]
    luckiest = max(pairs, key=lambda pair: theirs[pair] - ours[pair] if ours[pair] < theirs[pair] else 0)
    rest = [pair for pair in pairs if pair != luckiest]
    return history.cost(challenger, rest) >= history.cost(first, rest)
