"""REMBO (Wang, Zoghi, Hutter, Matheson and de Freitas, 2013): Bayesian optimisation in random subspaces.

A subspace can miss the optimum, so several take turns. Unlike in the paper, each passes through the incumbent of its
day and later gives way to a new one, so a search gets on even where more parameters matter than a subspace has axes.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from satzilla.gp.regressor import GaussianProcess
from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.guided import Guide
from satzilla.hydra.methods.intensify import intensify
from satzilla.hydra.methods.smac import expected_improvement
from satzilla.hydra.spaces.space import Space
from satzilla.hydra.study import Study
from satzilla.hydra.surrogate.gaussian import encoded
from satzilla.solvers.parameters import Parameter

DIMENSIONS = (2, 4)  # of the subspaces that take turns
REACHES = (1.0, 0.2, 0.04)  # of their successive boxes, against the paper's: the smaller ones refine the incumbent
RANDOM_POINTS, LIFE = 2, 15  # for each dimension: a subspace's first points, and all of them


def rembo(study: Study) -> Lane[None]:
    turns = itertools.cycle([_challengers(study, min(size, len(study.space))) for size in DIMENSIONS])
    return intensify(study, lambda: next(next(turns)))


def _challengers(study: Study, dimensions: int) -> Iterator[int]:
    box = Space([Parameter(f"y{axis}", 0.5) for axis in range(dimensions)])
    for reach in itertools.cycle(REACHES):
        yield from _within_a_subspace(study, box, reach)


def _within_a_subspace(study: Study, box: Space, reach: float) -> Iterator[int]:
    """A point of the box stands for y in [-√d, √d]^d, and the space's cube for [-1, 1]^D."""
    space, history, rng = study.space, study.history, study.rng
    origin, axes = history.points[study.incumbent], rng.standard_normal((len(box), len(space))) * len(box) ** 0.5

    def decoded(points: np.ndarray) -> np.ndarray:
        """A forbidden point falls back on the origin."""
        moved = (origin + reach * (points - box.default) @ axes).clip(0, 1)
        return np.where(space.legal(moved)[:, None], moved, origin)

    def inputs_of(points: np.ndarray) -> np.ndarray:
        """With choices many points are one configuration, which the kernel has to see."""
        return encoded(space, decoded(points)) if space.categorical.any() else points

    guide, points, numbers = Guide(study, GaussianProcess(1), expected_improvement), [box.default], [study.incumbent]
    while len(points) <= LIFE * len(box):
        modelled = len(points) > RANDOM_POINTS * len(box)
        points.append(guide.propose(box, points, numbers, inputs_of) if modelled else box.sample(1, rng)[0])
        numbers.append(history.configuration(decoded(points[-1][None])[0]))
        yield numbers[-1]
