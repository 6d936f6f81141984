"""The network that every group sees: without the values that the evidence rules out."""

from typing import NamedTuple

import numpy as np

from satzilla.solvers.mpe.examples import tiny_network
from satzilla.solvers.mpe.layout import Factors, integers
from satzilla.solvers.mpe.network import Network
from satzilla.solvers.mpe.quest import conditioned

example = tiny_network  # to load kernels on


class Reduced(NamedTuple):
    original: Network
    factors: Factors  # without any variable if the evidence leaves nothing to choose, or is plainly impossible


def reduce(network: Network) -> Reduced:
    given = conditioned(network)
    return Reduced(network, given.factors if given else Factors.laid_out(integers(0), np.array([0, 0]), integers(0)))
