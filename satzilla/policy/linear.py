"""Ridge hardness models on quadratic terms, mixed by a gate."""

from typing import NamedTuple

import numpy as np

from satzilla.policy.model import Model, require, require_indices, require_numbers

REACH = 4.0  # standard deviations at which values are clipped, as quadratic models run wild outside their data


class Scaling(NamedTuple):
    """Standardises features after taming their heavy tails with arcsinh. A missing value becomes the mean."""

    means: np.ndarray
    deviations: np.ndarray

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num((np.arcsinh(values) - self.means) / self.deviations).clip(-REACH, REACH)

    def check(self, features: int) -> None:
        require_numbers(self.means, features)
        require_numbers(self.deviations, features)
        require((self.deviations > 0).all(), "scaling")


def with_constant(scaled: np.ndarray) -> np.ndarray:
    """The features after a column of ones, so that constants and linear terms are products of two columns too."""
    return np.column_stack([np.ones(len(scaled)), scaled])


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


class RidgeMixture(Model):
    """For each solver, an expert for each class of instances (satisfiable or not, say), weighted by a gate."""

    UNIT = "predicted log seconds"

    scaling: Scaling
    factors: np.ndarray  # by solver, class and term: the two columns of `with_constant` whose product the term is
    coefficients: np.ndarray  # by solver, class and term
    classifier: np.ndarray  # from the columns to each class's log odds
    gates: np.ndarray  # by solver: from the columns and the classes' probabilities to each expert's log weight

    def predict(self, values: np.ndarray) -> np.ndarray:
        columns = with_constant(self.scaling.apply(values))
        experts = (columns[:, self.factors].prod(axis=-1) * self.coefficients).sum(axis=-1)
        evidence = np.hstack([columns, softmax(columns @ self.classifier)])
        return (experts * softmax(np.einsum("ie,sec->isc", evidence, self.gates))).sum(axis=-1)

    def check(self, features: int, solvers: int) -> None:
        _, classes, terms = self.coefficients.shape
        require(classes, "number of classes")
        self.scaling.check(features)
        require_numbers(self.coefficients, solvers, classes, terms)
        require_indices(self.factors, features + 1, solvers, classes, terms, 2)
        require_numbers(self.classifier, features + 1, classes)
        require_numbers(self.gates, solvers, features + 1 + classes, classes)
