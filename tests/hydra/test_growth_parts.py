import json
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satzilla import InputError, Outcome
from satzilla.hydra.growth.ledger import Ledger
from satzilla.hydra.growth.memory import chances, savings
from satzilla.hydra.growth.split import held_out_rows
from satzilla.hydra.problem import Objective, Observation, Result
from satzilla.solvers.instances import Instance


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("ab")), min_size=2), st.randoms())
def test_the_split_keeps_copies_together_in_any_order(files, rng):
    def held_out(listed):
        instances = [Instance(str(place), f"digest {n}", n % 4) for place, (n, _) in enumerate(listed)]
        mask = held_out_rows(instances, [family for _, family in listed])
        return [{n for (n, _), out in zip(listed, mask, strict=True) if out == side} for side in (True, False)]

    files = [*files, (31, "a")]
    unseen, seen = held_out(files)
    assert unseen and seen and not unseen & seen
    assert abs(len(unseen) - len(unseen | seen) / 3) < 1
    assert held_out(rng.sample(files, len(files))) == [unseen, seen]


def run(x, instance, outcome, seconds, seed=0):
    return Observation({"x": x}, instance, seed, Result(outcome, seconds))


RUNS = [
    run(1, "easy", Outcome.SAT, 0.5),
    run(1, "hard", Outcome.TIMEOUT, 10),
    run(2, "easy", Outcome.SAT, 9),  # slower than the portfolio, which costs it nothing
    run(2, "hard", Outcome.SAT, 4),
    run(2, "hard", Outcome.TIMEOUT, 10, seed=1),
    run(3, "hard", Outcome.SAT, 1),
    run(3, "easy", Outcome.WRONG, 1),
    run(4, "hard", Outcome.TIMEOUT, 1),  # capped too early to tell
]
COSTS = {"easy": 2.0, "hard": 100.0}


def test_savings_are_measured_against_the_portfolio():
    found = [(settings["x"], saved) for settings, saved in savings(RUNS, COSTS, Objective(10))]
    assert found == [(2, 48), (1, 1.5), (4, 0), (3, -np.inf)]


def test_chances_count_the_settled_runs():
    np.testing.assert_allclose(chances(RUNS, COSTS, Objective(10)), [2 / 5, 3 / 6])


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def test_spaces_share_the_time_by_their_gains_across_restarts(tmp_path, clock):
    gains, turns = {"dry": 0.0, "rich": 0.1}, []
    for _ in range(30):
        ledger = Ledger(tmp_path / "ledger", 1000, clock[0])
        turns.append(space := ledger.next_space(gains))
        with ledger.charging(space):
            clock[0] += 10
        ledger.close_round(space, 1, [], ["a"], ["a"], 1, 1 - gains[space])
        clock[0] += 500  # between two commands
    assert turns[:2] == ["dry", "rich"]
    assert 4 <= turns.count("dry") <= 6
    assert Ledger(tmp_path / "ledger", 1000, clock[0]).spent == 300


@given(st.floats(1, 1e6), st.floats(0, 1.1), st.floats(0, 1))
def test_a_search_leaves_time_for_a_trial(tmp_path_factory, budget, spent, trial):
    ledger = Ledger(tmp_path_factory.getbasetemp() / "none", budget, time.monotonic() - spent * budget)
    left, seconds = ledger.seconds_left, ledger.search_seconds(trial * budget)
    assert seconds == 0 or 0 < seconds <= left - trial * budget


@pytest.mark.parametrize("change", [{"version": 2}, {"rounds": [1]}, {"spent": None}, {"candidates": []}])
def test_a_damaged_record_is_named_and_kept(tmp_path, change):
    Ledger(path := tmp_path / "ledger", 10, time.monotonic()).save()
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match="ledger: the record of the rounds is damaged"):
        Ledger(path, 10, time.monotonic())
    assert path.read_text() == text
