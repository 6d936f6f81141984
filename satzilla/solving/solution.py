"""What `solve` is asked, and what it returns."""

from collections.abc import Mapping
from typing import NamedTuple

from satzilla.portfolio import Portfolio
from satzilla.schedule import Slot
from satzilla.solvers.base import Outcome
from satzilla.solvers.files import StrPath


class Request(NamedTuple):
    """The arguments of `satzilla.solve`, but for the formula."""

    portfolio: Portfolio | StrPath | None = None
    solver: str | None = None
    parameters: Mapping[str, object] | None = None
    timeout: float | None = None
    jobs: int = 1
    seed: int = 0
    proof: StrPath | None = None
    memory: int | None = None
    solver_file: StrPath | None = None


class Turn(NamedTuple):
    """A stretch of work by a solver, or by `features`. A TIMEOUT here is the end of a time slice."""

    name: str
    outcome: Outcome
    seconds: float  # CPU time
    detail: str = ""


class Solution(NamedTuple):
    outcome: Outcome  # SAT, UNSAT or UNKNOWN
    model: list[int] | None  # for SAT: a literal for each variable, checked against the formula
    solver: str | None  # the one that answered
    seconds: float  # wall time
    turns: tuple[Turn, ...]  # what ran, in order
    predictions: Mapping[str, float]  # for each solver, best first; empty if the presolvers were enough
    prediction_unit: str
    schedule: tuple[Slot, ...]  # as planned from the predictions
