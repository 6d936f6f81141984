"""A Bayesian or Markov network, and the question that is asked of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from satzilla.solvers.base import MPE, targeted_digest
from satzilla.solvers.mpe.layout import Factors

MAX_VARIABLES, MAX_VALUES, MAX_ENTRIES = 10**6, 10**7, 10**8  # values and entries of all variables and tables
TOLERANCE = 1e-10  # relative, between log probabilities that count as equal


def slack(score: float) -> float:
    """What rounding may add to a score."""
    return TOLERANCE * (10 + abs(score)) if math.isfinite(score) else 0.0


class Question(NamedTuple):
    """Is there an assignment that agrees with the evidence, and whose log probability reaches the target?

    Without a target, the assignment has to be proved optimal. A target of -inf asks for any possible assignment.
    """

    evidence: tuple[tuple[int, int], ...] = ()  # variables and their values, sorted
    target: float | None = None


@dataclass(frozen=True, eq=False)
class Network:
    """An *assignment* is an int64 array with the index of each variable's value."""

    domain: ClassVar[str] = MPE
    declared_variables: ClassVar[int] = 0

    factors: Factors  # the logarithms of the tables as they were written
    names: tuple[str, ...] = ()  # of the variables, if the format has any
    states: tuple[tuple[str, ...], ...] = ()  # the names of their values
    question: Question = field(default_factory=Question)
    report: Callable[[np.ndarray], object] | None = None  # hears of each better assignment that a solver finds

    def asking(self, question: Question) -> "Network":
        return replace(self, question=question)

    @property
    def known_satisfiable(self) -> bool:
        """A target is the value of a checked assignment."""
        return self.question.target is not None and self.question.target > -math.inf

    @cached_property
    def digest(self) -> str:
        """Identifies the tables and the question, whatever the file's name or format."""
        import hashlib

        tables = self.factors
        content = hashlib.sha256(repr((len(tables.sizes), len(tables.starts), self.question.evidence)).encode())
        for array in (tables.sizes, tables.starts, tables.variables, tables.values):
            content.update(array.data)
        return targeted_digest(content.hexdigest()[:32], self.question.target)

    def log_probability(self, assignment: np.ndarray) -> float:
        """The natural logarithm of the product of the entries; -inf if it is no assignment or defies the evidence."""
        sizes = self.factors.sizes
        if assignment.shape != sizes.shape or assignment.dtype != np.int64:
            return -math.inf
        observed, values = np.array(self.question.evidence, np.int64).reshape(-1, 2).T
        if ((assignment < 0) | (assignment >= sizes)).any() or (assignment[observed] != values).any():
            return -math.inf
        return math.fsum(self.factors.values[self.factors.entries(assignment)].tolist())

    def is_satisfied_by(self, model: np.ndarray) -> bool:
        score, target = self.log_probability(model), self.question.target
        return score > -math.inf and (target is None or score >= target - 2 * slack(target))


def with_probabilities(layout: Factors, probabilities: np.ndarray) -> Factors:
    with np.errstate(divide="ignore"):
        return layout._replace(values=np.log(probabilities))
