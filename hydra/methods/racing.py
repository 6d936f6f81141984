"""F-Race (Birattari, Stützle, Paquete and Varrentrapp, 2002): run all survivors, and drop those shown to be worse."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy import stats

from satzilla.hydra.lanes import Lane
from satzilla.hydra.study import BOUND_FACTOR, Study

ALPHA = 0.05
FIRST_TEST = 5  # pairs before anything is dropped by a test
QUIET_TESTS = 2  # in a row without an elimination, which end an elitist race
RUNS_PER_CANDIDATE = 10  # what a plain race is expected to spend
MOST_CANDIDATES = 1000


def frace(study: Study) -> Lane[None]:
    """One race of uniform candidates. If budget is left, the winner meets new ones."""
    yield from study.evaluate(study.incumbent, [0])
    while True:
        count = field_size(study, study.runs_left() // RUNS_PER_CANDIDATE)
        field = [study.incumbent, *study.openers, *(study.random_configuration() for _ in range(count))]
        yield from race(study, field, [study.incumbent], 1, math.inf, elitist=False)


def field_size(study: Study, affordable: int) -> int:
    """No more candidates than the space can hold."""
    return int(max(2, min(affordable, MOST_CANDIDATES, math.prod(study.space.sizes.tolist()))))


def race(
    study: Study, field: Sequence[int], elites: Collection[int], enough: int, runs: float, elitist: bool = True
) -> Lane[list[int]]:
    """The survivors, best first, once `enough` are left or the runs are spent. The leader becomes the incumbent.

    It takes one new pair, then the elites' old ones, during which no elite is dropped, and then new ones again.
    """
    history, alive, quiet, limit = study.history, list(dict.fromkeys(field)), 0, study.spent.runs + runs
    old = min(max(map(history.depth, elites)), history.most_runs - 1)
    order = [old, *study.rng.permutation(old).tolist(), *range(old + 1, history.most_runs)]
    for step in range(1, len(order) + 1):
        pairs, caught_up = order[:step], step > old
        protected = {alive[0], *(() if caught_up else elites)}.intersection(alive)
        yield [study.evaluate(c, pairs) for c in alive if c in protected]
        bound = BOUND_FACTOR * min(history.cost(c, pairs) for c in protected).number
        yield [study.evaluate(c, pairs, bound) for c in alive if c not in protected]
        before = len(alive)
        alive = [c for c in alive if c not in history.barred and all(pair in history.costs[c] for pair in pairs)]
        if not alive:
            return [study.incumbent]
        costs = np.array([[history.costs[c][pair] for c in alive] for pair in pairs])
        worse = np.zeros(len(alive), bool)
        if step >= FIRST_TEST and len(alive) > 1:
            worse = worse_by_t_tests(costs) if study.capping else worse_by_ranks(costs)
        ranks = np.zeros(len(alive)) if study.capping else stats.rankdata(costs, axis=1).sum(axis=0)
        standing = sorted(range(len(alive)), key=lambda n: (ranks[n], history.cost(alive[n], pairs)))
        alive = [alive[n] for n in standing if not worse[n] or (not caught_up and alive[n] in elites)]
        if caught_up:
            if study.incumbent in field:  # it may not be, after a resume with other settings
                study.crown(alive[0])
            quiet = quiet + 1 if step >= FIRST_TEST and len(alive) == before else 0
        if len(alive) == 1 or (step >= FIRST_TEST and study.spent.runs + len(alive) > limit):
            if not caught_up:  # time for only the leader to catch up
                yield from study.score(alive[0], old + 1)
            break
        if caught_up and step >= FIRST_TEST and (len(alive) <= enough or (elitist and quiet >= QUIET_TESTS)):
            break
    return alive


def worse_by_ranks(costs: np.ndarray) -> np.ndarray:
    """Which columns are worse than the best: by Friedman's test and Conover's comparisons, or Wilcoxon's for two."""
    n, k = costs.shape
    ranks = stats.rankdata(costs, axis=1)
    sums, squares = ranks.sum(axis=0), (ranks**2).sum()
    if not (spread := squares - n * k * (k + 1) ** 2 / 4):
        return np.zeros(k, bool)
    if k == 2:
        gaps = np.subtract(*np.clip(costs, -1e300, 1e300).T)
        return (sums > sums.min()) & (stats.wilcoxon(gaps[gaps != 0]).pvalue < ALPHA)
    if (k - 1) * ((sums - n * (k + 1) / 2) ** 2).sum() / spread <= stats.chi2.ppf(1 - ALPHA, k - 1):
        return np.zeros(k, bool)
    freedom = (n - 1) * (k - 1)
    return sums - sums.min() > stats.t.ppf(1 - ALPHA / 2, freedom) * math.sqrt(
        2 * (n * squares - sums @ sums) / freedom
    )


def worse_by_t_tests(costs: np.ndarray) -> np.ndarray:
    """Paired with the column of least mean. With capping, it is the mean that has to be judged."""
    n, gaps = len(costs), costs - costs[:, [costs.mean(axis=0).argmin()]]
    return gaps.mean(axis=0) > stats.t.ppf(1 - ALPHA / 2, n - 1) * gaps.std(axis=0, ddof=1) / math.sqrt(n)
