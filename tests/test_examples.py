import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from examples import mip_solver

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("script", "arguments", "worst"),
    [("model_selection.py", "--runs 12", 0.2), ("mip_solver.py", "--seconds 0.5 --auctions 2 --bids 30", 5)],
)
def test_an_example_runs_and_reports_held_out_costs(script, arguments, worst):
    output = subprocess.check_output([sys.executable, EXAMPLES / script, *arguments.split()], text=True)
    tuned, default = map(float, re.findall(r"\d+\.\d+", output.partition("Held-out")[2]))
    assert 0 <= tuned < worst and 0 <= default < worst


def test_the_auctions_optimum_is_that_of_brute_force():
    auction = mip_solver.generate(12, seed=1)
    choices = (np.arange(2**12) >> np.arange(12)[:, None]) & 1
    assert auction.optimum == (auction.prices @ choices)[(auction.wanted @ choices).max(axis=0) <= 1].max()


@pytest.mark.parametrize(("share", "message"), [(1, "twice"), (0.4, "splits"), (0, "optimum")])
def test_wrong_answers_to_an_auction_are_caught(share, message):
    with pytest.raises(ValueError, match=message):
        mip_solver.check(mip_solver.generate(12, seed=1), np.full(12, share))


def test_highs_stops_at_a_capped_cutoff():
    assert mip_solver.solve({}, mip_solver.generate(100, seed=0), 0) is None
