import numpy as np
import pytest

from satzilla.policy.neighbours import sampled
from satzilla.policy.planning import Runs, failure, plan_turns


def runs(times):
    times = np.array(times, np.float32)
    return Runs(np.log(times.clip(max=10)), np.isfinite(times).astype(np.float32), 0.5, np.ones(len(times)))


def totals(times, resumes, **more):
    turns = plan_turns(runs(times), np.ones(len(times[0])), 10, np.zeros(len(times)), resumes, **more)
    return np.bincount(*zip(*turns, strict=True), minlength=len(times)), turns


def test_one_solver_alone_fails_as_its_distribution_says():
    seconds = np.array([[0, 1, 2, 8.0]])
    assert failure(runs([[2]]).pushes(seconds), np.ones(1)) == pytest.approx(1 / (1 + (seconds / 2) ** 2), abs=1e-5)


@pytest.mark.parametrize("resumes", [False, True])
def test_time_is_split_between_complements_but_not_between_twins(resumes):
    assert totals([[2, np.inf], [np.inf, 2]], resumes)[0] == pytest.approx([5, 5], abs=0.4)
    assert totals([[2, 5], [2, 5]], resumes)[0].max() == pytest.approx(10)


def test_the_quick_solver_goes_first_and_only_resuming_solvers_take_several_turns():
    times = [[3, 3, np.inf, np.inf], [np.inf, np.inf, 0.01, 2]]
    assert [solver for solver, _ in totals(times, True)[1]][:1] == [1]
    assert len(totals(times, True)[1]) > len(totals(times, False)[1]) == 2


def test_the_general_solver_keeps_its_reserved_share():
    assert totals([[np.inf], [1]], True, general=0.75)[0] == pytest.approx([7.5, 2.5])


def test_a_sample_keeps_the_heavy_examples_and_about_the_total():
    weights = np.concatenate([np.full(10, 50.0), np.ones(990)])
    examples, shares = sampled(weights, 100)
    assert set(range(10)) <= set(examples) and shares.sum() == pytest.approx(weights.sum(), rel=0.05)
