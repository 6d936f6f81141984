"""A search's results in the order in which they came, a JSON line each. Resuming is replaying them."""

import contextlib
import fcntl
import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from satzilla.hydra.problem import Observation, Result, Spent
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import Settings

VERSION = 1


class Entry(NamedTuple):
    spent: Spent
    settings: Settings
    run: Observation | None  # None: the settings became the incumbent


class Journal:
    """With no file it keeps nothing."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self.entries: deque[Entry] = deque()  # those found in the file
        self._file = file
        self._numbers: dict[str, int] = {}  # settings are written once, and then go by number
        if file:
            self._read(file)

    def add(self, entry: Entry) -> None:
        if self._file:
            if (text := json.dumps(entry.settings)) not in self._numbers:
                self._numbers[text] = len(self._numbers)
                self._write({"settings": entry.settings})
            run = {"run": [entry.run.instance, entry.run.seed, *entry.run.result]} if entry.run else {}
            self._write({"spent": entry.spent, "configuration": self._numbers[text], **run})

    def clear(self) -> None:
        self.entries.clear()
        self._numbers.clear()
        if self._file:
            self._file.truncate(0)
            self._write({"version": VERSION})

    def _write(self, record: dict[str, object]) -> None:
        assert self._file
        try:
            self._file.write(json.dumps(record).encode() + b"\n")
            self._file.flush()
        except OSError as error:
            with contextlib.suppress(OSError):  # closing tries the write again
                self._file.close()
            raise InputError(
                f"cannot write the journal: {error.strerror} (its runs are kept)", self._file.name
            ) from None

    def _read(self, file: BinaryIO) -> None:
        file.seek(0)
        content = file.read()
        *lines, torn = content.split(b"\n")
        table: list[Settings] = []
        for line, text in enumerate(lines, 1):
            try:
                record = json.loads(text)
                if line == 1 and record["version"] != VERSION:
                    raise KeyError
                if "settings" in record:
                    self._numbers[json.dumps(record["settings"])] = len(table)
                    table.append(dict(record["settings"]))
                elif line > 1:
                    self.entries.append(_entry(record, table[record["configuration"]]))
            except (ValueError, LookupError, TypeError):
                cause = "the journal is damaged or from another version; --fresh starts anew"
                raise InputError(cause, file.name, line) from None
        file.truncate(len(content) - len(torn))  # a kill can cut the last line short
        if not lines:
            self.clear()


@contextlib.contextmanager
def open_journal(path: Path | None, fresh: bool = False) -> Iterator[Journal]:
    if path is None:
        yield Journal()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("the same search is running already; give this one another --seed", path) from None
        if fresh:
            file.truncate(0)
        yield Journal(file)


def _entry(record: dict, settings: Settings) -> Entry:
    runs, cpu_seconds, wall_seconds = record["spent"]
    spent = Spent(int(runs), float(cpu_seconds), float(wall_seconds))
    if "run" not in record:
        return Entry(spent, settings, None)
    instance, seed, outcome, seconds, quality, charged, detail = record["run"]
    result = Result(Outcome(outcome), float(seconds), float(quality), float(charged), str(detail))
    return Entry(spent, settings, Observation(settings, str(instance), int(seed), result))
