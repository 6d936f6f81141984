"""The budget, its shares among the spaces, and all else that a killed command needs beside the run store."""

import contextlib
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from satzilla.solvers.catalog import Definition
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import read_text, write_atomically
from satzilla.solvers.progress import Progress

VERSION = 1
SAVE_EVERY_SECONDS = 2  # so a kill gives back no more of the budget than this and one run
SEARCH_SHARE = 0.08  # of the budget, for one search
CLOSING_SHARE = 0.03  # of the budget, for fitting and writing the last portfolio
LEAST_SHARE = 0.05  # a space that gains nothing counts as if it had cut the cost by this much
MEMORY = 0.5  # the weight of a gain, for each later search of the same space


class Round(NamedTuple):
    number: int  # 0 is the starting portfolio
    space: str  # the solver whose parameters were searched
    runs: int  # of the search
    tried: Sequence[str]  # the new candidates
    added: Sequence[str]
    dropped: Sequence[str]
    members: Sequence[str]
    cost: float  # PAR10 on the held-out instances, of a selector fitted on the others
    gain: float  # the share by which the round cut that cost
    seconds: float  # of the budget, spent by the end of the round


class Ledger:
    def __init__(self, path: Path, budget: float, started: float) -> None:
        """`started` is this call's start on the monotonic clock."""
        self.path, self.budget = path, budget
        self.rounds: list[Round] = []
        self.candidates: dict[str, Definition] = {}  # every one so far, by name
        self.admitted: list[str] = []  # those that are members now
        self._space_seconds: dict[str, float] = {}
        self._searches = 0
        self._origin = started - (self._read() if path.exists() else 0.0)
        self._saved = time.monotonic()

    @property
    def spent(self) -> float:
        """By this call and the ones that it resumes."""
        return time.monotonic() - self._origin

    @property
    def seconds_left(self) -> float:
        return (1 - CLOSING_SHARE) * self.budget - self.spent

    def next_space(self, spaces: Iterable[str]) -> str:
        """Each has a turn, and from then on their times stay in proportion to their recent gains."""

        def weight(space: str) -> float:
            gains = [max(r.gain, 0) for r in reversed(self.rounds) if r.space == space]
            return LEAST_SHARE + sum(gain * MEMORY**age for age, gain in enumerate(gains))

        return min(spaces, key=lambda space: self._space_seconds.get(space, 0) / weight(space))

    def next_seed(self) -> int:
        self._searches += 1
        return self._searches

    def search_seconds(self, trial_seconds: float) -> float:
        """No less than trying a candidate takes. The last search gets all but that, and after it the answer is 0."""
        usual, most = max(SEARCH_SHARE * self.budget, trial_seconds), self.seconds_left - trial_seconds
        return usual if most > 2 * usual else most if most > SEARCH_SHARE * self.budget / 4 else 0.0

    @contextlib.contextmanager
    def charging(self, space: str) -> Iterator[None]:
        before = self.spent
        yield
        self._space_seconds[space] = self._space_seconds.get(space, 0) + self.spent - before

    def opening(self, members: Sequence[str], cost: float) -> Round:
        """Round 0, which a resumed call leaves as it was once there are later ones."""
        if len(self.rounds) <= 1:
            self.rounds = [Round(0, "", 0, (), (), (), members, cost, 0.0, self.spent)]
        self.save()
        return self.rounds[-1]

    def close_round(
        self,
        space: str,
        runs: int,
        tried: Sequence[str],
        before: Sequence[str],
        after: Sequence[str],
        cost_before: float,
        cost: float,
    ) -> Round:
        added, dropped = [name for name in after if name not in before], [name for name in before if name not in after]
        gain = 1 - cost / cost_before if cost_before else 0.0
        self.rounds.append(Round(len(self.rounds), space, runs, tried, added, dropped, after, cost, gain, self.spent))
        self.save()
        return self.rounds[-1]

    def ticking(self, progress: Progress) -> Progress:
        """The same reporter, which also saves the time spent now and then."""

        def report(stage: str, done: float, total: float) -> None:
            if time.monotonic() - self._saved >= SAVE_EVERY_SECONDS:
                self.save()
            progress(stage, done, total)

        return report

    def save(self) -> None:
        state = {
            "version": VERSION,
            "spent": self.spent,
            "searches": self._searches,
            "space_seconds": self._space_seconds,
            "candidates": self.candidates,
            "admitted": self.admitted,
            "rounds": [record._asdict() for record in self.rounds],
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, json.dumps(state, indent=1))
        self._saved = time.monotonic()

    def _read(self) -> float:
        """Take up the saved state, and return the seconds that it had spent."""
        try:
            state = json.loads(read_text(self.path))
            if state["version"] != VERSION:
                raise ValueError
            self.rounds = [Round(**record) for record in state["rounds"]]
            self.candidates = {name: dict(defined) for name, defined in state["candidates"].items()}
            self.admitted = list(state["admitted"])
            self._space_seconds = {name: float(seconds) for name, seconds in state["space_seconds"].items()}
            self._searches = int(state["searches"])
            return float(state["spent"])
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "the record of the rounds is damaged or from another version; delete it (the runs are kept)"
            raise InputError(cause, self.path) from None
