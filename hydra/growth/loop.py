"""The Hydra loop, with Hydra-MIP's several candidates a round (Xu, Hutter, Hoos and Leyton-Brown, 2011)."""

from collections.abc import Iterator, Sequence

from satzilla.hydra.growth.ledger import Ledger, Round
from satzilla.hydra.growth.pool import Pool
from satzilla.hydra.growth.search import Search

CANDIDATES = 3  # tried in each round, at most
OPENING_SHARE = 0.5  # of the budget, at most, for measuring the starting members


def grow(pool: Pool, searches: Sequence[Search], ledger: Ledger) -> Iterator[Round]:
    """Round 0 is the starting portfolio. After each round, `pool` holds a usable portfolio."""
    pool.measure_starting_members(OPENING_SHARE * ledger.seconds_left)
    pool.select_members()
    yield ledger.opening(pool.members, pool.held_out_cost())

    remaining = {search.space.name: search for search in searches}
    while remaining and ledger.seconds_left > 0:
        search = remaining[ledger.next_space(remaining)]
        seconds = ledger.search_seconds(pool.trial_seconds())
        with ledger.charging(search.space.name):
            # Configure on the least of a configuration's cost and the portfolio's.
            runs = search.configure(pool.portfolio_costs(), seconds, ledger.next_seed())
            before, tried = pool.members, list[str]()
            while len(tried) < CANDIDATES and ledger.seconds_left > 0:
                if not (candidate := search.most_promising(pool.costs_with(tried))):
                    break
                pool.add_candidate(candidate)
                tried.append(candidate.name)
                pool.select_members()
        if runs or tried:
            costs = pool.held_out_cost(before), pool.held_out_cost()
            yield ledger.close_round(search.space.name, runs, tried, before, pool.members, *costs)
        if not runs:  # the space, the instances or the time have nothing more to give
            del remaining[search.space.name]
