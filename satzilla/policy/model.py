"""What a policy asks of its model."""

from typing import ClassVar, NamedTuple

import numpy as np

Turns = list[tuple[int, float]]  # (solver's index, seconds)


class Situation(NamedTuple):
    """Where a batch of instances stands once its features are known."""

    left: np.ndarray  # seconds that the turns should fill, by instance
    spent: np.ndarray  # seconds so far, by instance and solver
    resumes: bool


class Model:
    """Maps feature values (a row an instance, NaN where missing) to a cost for each solver, and perhaps to turns.

    A subclass is a record of its annotated fields, which is all that the portfolio file stores. It is no dataclass
    because making those takes a noticeable part of the start-up of `solve`.
    """

    UNIT: ClassVar[str] = ""  # what `predict` returns, in words
    READS_GAPS: ClassVar[bool] = False  # whether a row with no value at all still tells it something

    def __init__(self, **fields: object) -> None:
        if fields.keys() != type(self).__annotations__.keys():
            raise TypeError(f"{type(self).__name__} has the fields {', '.join(type(self).__annotations__)}")
        vars(self).update(fields)

    def predict(self, values: np.ndarray) -> np.ndarray:
        """A cost for each instance and solver; less is better."""
        raise NotImplementedError

    def advise(self, values: np.ndarray, situation: Situation) -> tuple[np.ndarray, list[Turns] | None]:
        """The predictions, and each instance's turns; None to run the solver with the best prediction."""
        return self.predict(values), None

    def team(self, values: np.ndarray) -> np.ndarray:
        """The solvers for one instance, in an order whose every prefix is good to run at once."""
        return np.argsort(self.predict(values[None])[0], kind="stable")

    def check(self, features: int, solvers: int) -> None:
        """Raise ValueError unless the arrays fit each other and these numbers."""
        raise NotImplementedError


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def require_numbers(array: np.ndarray, *shape: int) -> None:
    require(array.shape == shape and array.dtype.kind in "fiu" and np.isfinite(array).all(), "array of numbers")


def require_indices(array: np.ndarray, bound: int, *shape: int) -> None:
    require(array.shape == shape and array.dtype.kind in "iu", "array of indices")
    require(array.min(initial=0) >= 0 and (not array.size or array.max() < bound), "index")
