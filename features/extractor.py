"""Computing groups of features for one formula, each with its cost and status."""

import functools
import importlib
import time
from collections.abc import Iterable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from satzilla.features.groups import EVERY_GROUP, FEATURE_SETS, resolve_groups
from satzilla.solvers.base import SAT, Answer, Outcome, Subject
from satzilla.solvers.errors import warn
from satzilla.solvers.native import fingerprint


class GroupResult(NamedTuple):
    values: np.ndarray  # one for each of the group's features, NaN where missing
    status: str  # in ASlib's words: ok, presolved, timeout (out of steps), memout or crash
    seconds: float  # CPU time of this group alone
    answer: Answer | None = None  # if the group solved the formula; a model has been checked


class Extractor:
    """Computes each group at most once. The same formula and seed give the same values."""

    def __init__(self, formula: Subject, seed: int = 0) -> None:
        self.formula, self.seed = formula, seed
        self._reduced: Any = None
        self._results: dict[str, GroupResult] = {}

    def compute(self, group: str) -> GroupResult:
        """One group, after any that it requires. A failure gives NaN, a status and a warning."""
        if group not in self._results:
            required = [self.compute(name) for name in EVERY_GROUP[group].requires]
            missing = np.full(len(EVERY_GROUP[group].features), np.nan)
            if stopped := next((result for result in required if result.status != "ok"), None):
                return stopped._replace(values=missing, seconds=0.0)
            start = time.thread_time()
            try:
                values, status, answer = self._measure(group)
            except Exception as error:
                values, status, answer = missing, "memout" if isinstance(error, MemoryError) else "crash", None
                warn(f"feature group {group} failed: {error!r}")
            self._results[group] = GroupResult(values, status, time.thread_time() - start, answer)
        return self._results[group]

    def _measure(self, group: str) -> tuple[np.ndarray, str, Answer | None]:
        reduction = _module(self.formula.domain, "reduction")
        if self._reduced is None:
            self._reduced = reduction.reduce(self.formula)
        measured, answer = _module(self.formula.domain, group).measure(self._reduced, self.seed)
        values = np.array(measured, np.float64)
        if answer is None:
            return values, "timeout" if np.isnan(values).any() else "ok", None
        if answer.outcome is Outcome.SAT:
            model = reduction.original_model(self._reduced, answer.model)
            if not self.formula.is_satisfied_by(model):
                raise RuntimeError("its model does not satisfy the formula")
            answer = answer._replace(model=model)
        return values, "presolved", answer


@functools.cache
def group_identity(group: str) -> str:
    """Changes whenever the group's code or the preprocessing does, so that stored values are not reused."""
    domain = next(name for name, features in FEATURE_SETS.items() if group in features.groups)
    reduce, measure = _module(domain, "reduction").reduce, _module(domain, group).measure
    return fingerprint(lambda: (reduce, measure))


def prepare(groups: str | Iterable[str], domain: str = SAT) -> None:
    """Compile and load the kernels of these groups, so that no later cost includes that."""
    extractor = Extractor(_module(domain, "reduction").example())
    for group in resolve_groups(groups, domain):
        extractor.compute(group)


def _module(domain: str, name: str) -> ModuleType:
    return importlib.import_module(f"{FEATURE_SETS[domain].package}.{name}")
