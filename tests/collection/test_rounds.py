import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satzilla.collection.rounds import growing_caps, replay_rounds
from satzilla.scenario import Scenario

CUTOFF = 100.0


def specialists(instances, solvers, seed=0):
    """Each instance is of a kind, which its feature shows, and the solver of that number is far better on it."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(solvers, size=instances)
    seconds = 10 ** rng.uniform(-1, 2.2, (instances, 1)) * np.where(kinds[:, None] == np.arange(solvers), 1, 300)
    names = [tuple(map(str, range(count))) for count in (instances, solvers)]
    runtimes = np.where(seconds <= CUTOFF, seconds, np.inf)
    return Scenario("s", *names, runtimes, CUTOFF, feature_names=("kind",), features=kinds[:, None].astype(float))


@given(st.integers(1, 40), st.integers(1, 7), st.integers(0, 99))
def test_the_rounds_end_and_record_only_what_is_true(instances, solvers, seed):
    full = specialists(instances, solvers, seed)
    table, _ = replay_rounds(full)
    assert growing_caps(table) is None
    assert np.where(
        np.isfinite(table.runtimes), table.runtimes == full.runtimes, table.stopped_at < full.runtimes
    ).all()
    assert not table.capped.any(axis=0).all()  # one solver is known in full


@pytest.mark.parametrize("seed", range(3))
def test_a_fraction_of_the_time_finds_the_right_specialists(seed):
    full = specialists(400, 12, seed)
    table, paid = replay_rounds(full)
    assert paid < np.minimum(full.runtimes, CUTOFF).sum() / 3
    assert table.solvable.sum() >= 0.97 * full.solvable.sum()
