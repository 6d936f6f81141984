"""Solvers taking turns on one formula. Between its turns a solver is paused, and keeps its work."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from satzilla.solvers.base import Answer, Outcome, Solver, Subject
from satzilla.solvers.errors import warn
from satzilla.solvers.native import loads_without_compiling
from satzilla.solvers.proofs import Proofs
from satzilla.solvers.running.child import Child, wait
from satzilla.solvers.running.runner import checked_answer
from satzilla.solving.solution import Turn

PAUSED_SHARE = 0.25  # of the memory limit, for all paused solvers together
CHEAP_RESTART_SECONDS = 1.0


class Contest(contextlib.AbstractContextManager["Contest"]):
    def __init__(
        self,
        formula: Subject,
        solver: Callable[[str], Solver],
        deadline: float,
        memory_mb: float,
        seed: int = 0,
        proofs: Proofs | None = None,
        stand_in: str | None = None,
    ) -> None:
        """`solver` finds one by name. `stand_in` is a solver that works on while kernels are compiled for others."""
        self.formula, self.solver, self.deadline, self.seed = formula, cache(solver), deadline, seed
        self.memory_mb, self._proofs, self._stand_in = memory_mb, proofs, stand_in
        self.answer = Answer(Outcome.UNKNOWN)
        self.winner: str | None = None
        self.turns: list[Turn] = []
        self.retired: set[str] = set()  # those that gave up or failed
        self.lacked_kernels = False  # whether any had to be compiled
        self._children: dict[str, Child] = {}

    def __exit__(self, *_: object) -> None:
        self.keep_only(())

    @property
    def over(self) -> bool:
        return self.winner is not None or time.monotonic() >= self.deadline

    def spent(self) -> dict[str, float]:
        """The work that each solver would keep if it were given another turn."""
        return {name: child.seconds for name, child in self._children.items()}

    def run(self, name: str, seconds: float = math.inf) -> None:
        """One slot. A solver that is too large to wait, and too far on to start again, goes on instead."""
        if name in self.retired or self.over:
            return
        if name not in self._children and not self.load(self.solver(name).engine.prepare, name):
            return
        self._turn([name], seconds)
        if self._crowded():
            self.keep_only(filter(self._dear_to_restart, self._children))
        if self._crowded() and name in self._children:
            self.keep_only([name])
            self._turn([name], math.inf)

    def run_together(self, names: Sequence[str], seconds: float = math.inf) -> None:
        """Until one of them ends or has had `seconds`."""
        for name in names:
            self.lacked_kernels |= not loads_without_compiling(self.solver(name).engine.prepare)
        self._turn(names, seconds)

    def load(self, prepare: Callable[[], object], name: str) -> bool:
        """Load kernels into this process, for all later children. Returns whether there is still a need for them."""
        loaded = loads_without_compiling(prepare)
        self.lacked_kernels |= not loaded
        if not loaded and self._stand_in not in (None, name, *self.retired):
            assert self._stand_in
            compiler = Child(prepare)
            try:
                self._turn([self._stand_in], math.inf, beside=compiler)
            finally:
                compiler.kill()
        return not self.over

    def keep_only(self, names: Iterable[str]) -> None:
        for name in self._children.keys() - set(names):
            self._children.pop(name).kill()

    def _turn(self, names: Sequence[str], seconds: float, beside: Child | None = None) -> None:
        """Until one of them ends or has had `seconds` more, or `beside` ends."""
        paused_mb = self._paused_mb(names)
        children = {name: self._wake(name) for name in names}
        before = self.spent()
        for child in children.values():
            child.allowance, child.memory_mb = child.seconds + seconds, (self.memory_mb - paused_mb) / len(names)
        wait([*children.values(), *filter(None, [beside])], self.deadline)
        for name, child in children.items():
            answer = checked_answer(child, self.formula) if child.outcome else Answer(Outcome.TIMEOUT)
            self.turns.append(Turn(name, answer.outcome, child.seconds - before[name], answer.detail))
            if child.outcome:
                self._conclude(name, answer)
            else:
                child.pause()

    def _paused_mb(self, awake: Sequence[str] = ()) -> float:
        return sum(child.peak_mb for name, child in self._children.items() if name not in awake)

    def _crowded(self) -> bool:
        return not self.over and self._paused_mb() > PAUSED_SHARE * self.memory_mb

    def _dear_to_restart(self, name: str) -> bool:
        return self.solver(name).engine.complete and self._children[name].seconds >= CHEAP_RESTART_SECONDS

    def _wake(self, name: str) -> Child:
        if name in self._children:
            self._children[name].resume()
        else:
            solver = self.solver(name)
            draft = self._proofs.draft(name) if self._proofs else None
            search = partial(solver.search, self.formula, self.seed, draft)
            self._children[name] = Child(search, spawns=solver.engine.external)
        return self._children[name]

    def _conclude(self, name: str, answer: Answer) -> None:
        del self._children[name]
        if answer.outcome.solved:
            self.answer, self.winner = answer, name
            return
        self.retired.add(name)
        if answer.outcome != Outcome.UNKNOWN:
            warn(f"{name} failed with {answer.outcome}" + (f": {answer.detail}" if answer.detail else ""))
