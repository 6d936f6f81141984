"""Which instances the configurator never sees."""

from collections.abc import Sequence

import numpy as np

from satzilla.solvers.errors import InputError
from satzilla.solvers.instances import Instance

EVERY = 3


def held_out_rows(instances: Sequence[Instance], families: Sequence[str] | None) -> np.ndarray:
    """A mask of every third formula, in order of family and size. Copies of a formula stay together.

    It depends on no run and no seed, so a later command cannot validate on what an earlier one was tuned to.
    """
    places = zip(families or [""] * len(instances), instances, strict=True)
    ordered = dict.fromkeys(digest for *_, digest in sorted((f, i.declared_variables, i.digest) for f, i in places))
    if len(ordered) < 2:
        raise InputError("Hydra needs at least two different formulas: some to configure on, and some to check on")
    held_out = set(list(ordered)[1::EVERY])
    return np.array([instance.digest in held_out for instance in instances])
