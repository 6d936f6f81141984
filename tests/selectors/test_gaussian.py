import subprocess
import sys

import numpy as np
import pytest

from satzilla.policy.gaussian import GaussianMeans
from satzilla.portfolio import Portfolio
from satzilla.selectors import make_selector
from satzilla.solvers.errors import InputError
from tests.selectors.scenarios import specialists


@pytest.fixture(scope="module")
def policy():
    return make_selector("boms").fit(specialists(45)).policy_


def test_the_saved_model_is_marked_as_format_2_and_needs_numpy_alone(policy, tmp_path):
    Portfolio(policy).save(tmp_path / "p")
    assert (tmp_path / "p").read_bytes().startswith(b"satzilla-portfolio 2 ")
    script = (
        "import sys; from satzilla.portfolio import Portfolio;"
        "print(Portfolio.load(sys.argv[1]).policy.plan([1, 1.1, 0.5], 10).slots[-1].solver,"
        "*{'sklearn', 'scipy', 'numba', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "p"]).split() == [b"b"]


@pytest.mark.parametrize("field", sorted(GaussianMeans.__annotations__.keys() - {"scaling"}))
def test_arrays_that_do_not_fit_are_refused(policy, field, tmp_path):
    fields = vars(policy.model)
    for wrong in (fields[field][1:], fields[field] * np.nan, fields["factors"] + 99):
        Portfolio(policy._replace(model=GaussianMeans(**fields | {field: wrong}))).save(tmp_path / "p")
        with pytest.raises(InputError, match="damaged"):
            Portfolio.load(tmp_path / "p")
