"""The run store: every solver run and feature computation ever paid for, in one SQLite file."""

import contextlib
import functools
import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath
from satzilla.solvers.running.machine import machine_type
from satzilla.solvers.running.runner import Limits, Run, Target

FILE_NAME = "runs.sqlite"
VERSION = 1
LOCK_WAIT_SECONDS = 600
# Space that is set aside, and given up when the disk is full so that the last runs can still be saved.
RESERVE_NAME, RESERVE_BYTES = ".reserve", 1 << 20
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS machines (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS solvers (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS runs (
    solver INTEGER REFERENCES solvers, seed INTEGER, formula TEXT, machine INTEGER REFERENCES machines,
    outcome TEXT, seconds REAL, wall_seconds REAL, peak_mb REAL, limit_seconds REAL, limit_mb REAL, detail TEXT,
    PRIMARY KEY (solver, seed, formula, machine)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS models ON runs (formula) WHERE outcome = 'SAT';
CREATE TABLE IF NOT EXISTS features (
    step TEXT, seed INTEGER, machine INTEGER REFERENCES machines, formula TEXT, status TEXT, seconds REAL, floats BLOB,
    PRIMARY KEY (step, seed, machine, formula)
) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""
# Made when it is first needed. Releases that do not know this table are not disturbed by it.
_TARGETS = "CREATE TABLE IF NOT EXISTS targets (formula TEXT PRIMARY KEY, value REAL, seconds REAL) WITHOUT ROWID"
_ADD_TARGET = """
INSERT INTO targets VALUES (?1, ?2, ?3) ON CONFLICT (formula)
DO UPDATE SET value = max(value, ?2), seconds = max(seconds, ?3)
"""
# Two commands may make the same run at once. Only an answer replaces an answer, and a timeout only a shorter run.
_ADD_RUN = """
INSERT OR REPLACE INTO runs SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11
WHERE ?5 IN ('SAT', 'UNSAT') OR NOT EXISTS (
    SELECT 1 FROM runs WHERE (solver, seed, formula, machine) = (?1, ?2, ?3, ?4)
    AND (outcome IN ('SAT', 'UNSAT') OR (?5 = 'TIMEOUT' AND seconds >= ?6 AND outcome != 'CRASH'))
)
"""
_COLUMN = "FROM runs WHERE solver = (SELECT id FROM solvers WHERE key = ?) AND seed = ? AND machine = ? "
_RUNS = "SELECT formula, outcome, seconds, wall_seconds, peak_mb, limit_seconds, limit_mb, detail " + _COLUMN
_PLAIN = "(outcome IN ('SAT', 'UNSAT', 'UNKNOWN', 'TIMEOUT') AND peak_mb <= ? AND typeof(seconds) = 'real')"
_OUTCOMES = dict(Outcome.__members__)
_SALVAGE = "sqlite3 OLD .dump | sed s/^ROLLBACK/COMMIT/ | sqlite3 runs.sqlite"  # `.recover` can fail on these tables
_DAMAGED = f"it was left as it is; rename it to OLD to start anew, and `{_SALVAGE}` then saves what can be read"
_ADVICE = {
    "SQLITE_FULL": "the finished runs are kept; make room and repeat the command",
    "SQLITE_IOERR": "the finished runs are kept; is the disk full, or a quota used up?",
    "SQLITE_BUSY": "another program holds it; the runs in it are kept",
    "SQLITE_READONLY": "the runs in it are kept; copy it to a folder that you can write to, and give that as --work",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_ERROR": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


class StepResult(NamedTuple):
    values: np.ndarray
    status: str
    seconds: float


class StepTable(NamedTuple):
    """The stored results of one step: the formulas, and a row of each array for each."""

    formulas: tuple[str, ...]
    values: np.ndarray
    status: np.ndarray
    seconds: np.ndarray


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("satzilla")


def writable_folder(folder: StrPath | None) -> Path:
    """The work folder, made and checked before anything is paid for."""
    path = Path(folder or default_folder())
    try:
        path.mkdir(parents=True, exist_ok=True)
        for place in filter(Path.exists, (path, path / FILE_NAME)):
            if not os.access(place, os.W_OK):
                raise InputError("it is read-only, so no run could be kept; choose another folder with --work", place)
        with (path / RESERVE_NAME).open("ab") as reserve:
            reserve.write(os.urandom(max(0, RESERVE_BYTES - reserve.tell())))  # zeros might take no space
    except OSError as error:
        raise InputError(f"cannot keep runs here ({error.strerror}); choose another folder with --work", path) from None
    return path


class RunStore(contextlib.AbstractContextManager["RunStore"]):
    """Solvers go by `Solver.key()` and formulas by `Formula.digest`. Only this machine type's times are seen."""

    def __init__(self, folder: StrPath | None = None, machine: str | None = None) -> None:
        self.path = writable_folder(folder) / FILE_NAME
        try:
            # Not WAL, which does not work on network file systems.
            self._connection = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)
        except sqlite3.Error as error:
            raise InputError(f"cannot open the run store ({error}); choose a folder with --work", self.path) from None
        self._queued: deque[Callable[[], object]] = deque()
        with self._transaction() as database:
            database.execute("PRAGMA journal_mode = TRUNCATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"a newer satzilla wrote this run store (format {version}): upgrade", self.path)
            if not version:
                database.executescript(_SCHEMA)
            self._machine = self._id("machines", machine or machine_type())

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.closing(self._connection):
            self.save()
        if kind is KeyboardInterrupt:
            warn(f"the finished runs are kept in {self.path}; the same command goes on from there")

    def add_run(self, solver: str, formula: str, seed: int, run: Run) -> None:
        self.queue_run(solver, formula, seed, run)
        self.save()

    def queue_run(self, solver: str, formula: str, seed: int, run: Run) -> None:
        """Any thread may queue. `save` writes what is queued, as does leaving the `with` block in any way."""
        detail = run.detail.encode(errors="replace").decode()  # a file name in it may be no Unicode
        row = (seed, formula, self._machine, run.outcome.value, *run[1:4], *run.limits, detail)
        self._queued.append(lambda: self._connection.execute(_ADD_RUN, (self._id("solvers", solver), *row)))

    def save(self) -> None:
        """In one transaction, so a slow disk takes many runs at a time and does not hold up the workers."""
        try:
            self._write_queued()
        except InputError:
            with contextlib.suppress(OSError, InputError):
                self.path.with_name(RESERVE_NAME).unlink()
                self._write_queued()
            raise

    def revision(self) -> tuple[int, int]:
        """Changes whenever this command or another writes to the store."""
        return self._connection.total_changes, self._select("PRAGMA data_version", ())[0][0]

    def run(self, solver: str, formula: str, seed: int) -> Run | None:
        return self._runs(_RUNS + "AND formula = ?", (solver, seed, self._machine, formula)).get(formula)

    def runs(self, solver: str, seed: int) -> dict[str, Run]:
        """By formula. `Run.under` tells what each says of other limits."""
        return self._runs(_RUNS, (solver, seed, self._machine))

    def sorted_out(self, solver: str, seed: int, memory_mb: float) -> tuple[list[tuple], dict[str, Run]]:
        """`runs`, but those that neither failed nor took more memory come quickly, as (formula, outcome, seconds)."""
        values = (solver, seed, self._machine, memory_mb)
        plain = self._select(f"SELECT formula, outcome, seconds {_COLUMN} AND {_PLAIN}", values)
        return plain, self._runs(f"{_RUNS} AND {_PLAIN} IS NOT TRUE", values)

    def columns(self) -> list[tuple[str, int]]:
        """Each solver and seed for which `runs` has something."""
        query = "SELECT DISTINCT key, seed FROM runs JOIN solvers ON solver = id WHERE machine = ? ORDER BY id, seed"
        return self._select(query, (self._machine,))

    def satisfiable(self) -> set[str]:
        """The formulas for which some run, on any machine, gave a checked model."""
        return {formula for (formula,) in self._select("SELECT DISTINCT formula FROM runs WHERE outcome = 'SAT'", ())}

    def refuted_by(self, solver: str) -> set[str]:
        """The formulas that the solver called unsatisfiable, on any machine and with any seed."""
        query = "SELECT formula FROM runs WHERE solver = (SELECT id FROM solvers WHERE key = ?) AND outcome = 'UNSAT'"
        return {formula for (formula,) in self._select(query, (solver,))}

    def other_machines(self, formulas: Iterable[str]) -> set[str]:
        """The other machine types that have runs on these formulas."""
        if len(self._select("SELECT id FROM machines", ())) == 1:
            return set()
        query = "SELECT DISTINCT key, formula FROM runs JOIN machines ON machine = id WHERE id != ?"
        wanted = set(formulas)
        return {machine for machine, formula in self._select(query, (self._machine,)) if formula in wanted}

    def targets(self) -> dict[str, Target]:
        """By the digest of the instance without a target. They hold on every machine."""
        self._select(_TARGETS, ())
        rows = self._select("SELECT * FROM targets WHERE typeof(value) = 'real' AND typeof(seconds) = 'real'", ())
        return {formula: Target(value, seconds) for formula, value, seconds in rows}

    def queue_target(self, formula: str, target: Target) -> None:
        """After `targets`. A target never falls."""
        self._queued.append(lambda: self._connection.execute(_ADD_TARGET, (formula, *target)))

    def queue_features(self, formula: str, seed: int, steps: dict[str, StepResult]) -> None:
        rows = [
            (step, seed, self._machine, formula, status, seconds, values.astype("<f8").tobytes())
            for step, (values, status, seconds) in steps.items()
        ]
        statement = "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._queued.append(lambda: self._connection.executemany(statement, rows))

    def with_step(self, step: str, seed: int) -> set[str]:
        """The formulas on which the step neither crashed nor ran out of memory, which may be the machine's doing."""
        query = "SELECT formula FROM features WHERE (step, seed, machine) = (?, ?, ?) AND status NOT IN (?, ?)"
        return {formula for (formula,) in self._select(query, (step, seed, self._machine, "crash", "memout"))}

    def features(self, step: str, seed: int, width: int) -> StepTable:
        query = "SELECT formula, floats, status, seconds FROM features WHERE (step, seed, machine) = (?, ?, ?)"
        rows = self._select(query, (step, seed, self._machine))
        formulas, floats, status, seconds = zip(*rows, strict=True) if rows else [()] * 4
        try:
            values = np.frombuffer(b"".join(floats), "<f8").reshape(len(rows), width)
            return StepTable(formulas, values, np.array(status, str), np.array(seconds, float))
        except (TypeError, ValueError):
            raise InputError(f"the run store holds damaged features ({_DAMAGED})", self.path) from None

    def _id(self, table: str, key: str) -> int:
        """Within a transaction."""
        self._connection.execute(f"INSERT OR IGNORE INTO {table} (key) VALUES (?)", (key,))
        return self._connection.execute(f"SELECT id FROM {table} WHERE key = ?", (key,)).fetchone()[0]

    def _write_queued(self) -> None:
        """A write leaves the queue only once it is committed, and does no harm if it is made twice."""
        count = len(self._queued)
        with self._transaction():
            for index in range(count):
                self._queued[index]()
        for _ in range(count):
            self._queued.popleft()

    def _runs(self, query: str, values: tuple[object, ...]) -> dict[str, Run]:
        limits = functools.cache(Limits)  # most runs have the same
        try:
            return {
                formula: Run(_OUTCOMES[outcome], float(seconds), wall, float(peak), limits(limit, limit_mb), detail)
                for formula, outcome, seconds, wall, peak, limit, limit_mb, detail in self._select(query, values)
            }
        except (KeyError, TypeError, ValueError):
            raise InputError(f"the run store holds a damaged run ({_DAMAGED})", self.path) from None

    def _select(self, query: str, values: tuple[object, ...]) -> list[tuple]:
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection:
                yield self._connection
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")  # an error in decoding text has none
            advice = next((text for name, text in _ADVICE.items() if code.startswith(name)), "the runs in it are kept")
            raise InputError(f"cannot use the run store: {error} ({advice})", self.path) from None
