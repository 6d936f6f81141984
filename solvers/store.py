"""The run store: every solver run and feature computation ever paid for, in one SQLite file."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath
from satzilla.solvers.running.machine import machine_type
from satzilla.solvers.running.runner import Limits, Run

FILE_NAME = "runs.sqlite"
VERSION = 1
LOCK_WAIT_SECONDS = 120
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
# Two commands may make the same run at once, and a timeout must not replace a run that tells more.
_ADD_RUN = """
INSERT OR REPLACE INTO runs SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11
WHERE ?5 != 'TIMEOUT' OR NOT EXISTS (
    SELECT 1 FROM runs WHERE (solver, seed, formula, machine) = (?1, ?2, ?3, ?4)
    AND (seconds >= ?6 OR outcome NOT IN ('TIMEOUT', 'MEMOUT'))
)
"""


class StepResult(NamedTuple):
    values: np.ndarray
    status: str
    seconds: float


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("satzilla")


class RunStore(contextlib.AbstractContextManager["RunStore"]):
    """Solvers go by `Solver.key()` and formulas by `Formula.digest`. Only this machine type's times are seen."""

    def __init__(self, folder: StrPath | None = None, machine: str | None = None) -> None:
        self.path = Path(folder or default_folder()) / FILE_NAME
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Not WAL, which does not work on network file systems.
            self._connection = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot open the run store ({error}); choose a folder with --work", self.path) from None
        self._ids: dict[tuple[str, str], int] = {}
        with self._transaction() as database:
            database.execute("PRAGMA journal_mode = TRUNCATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"a newer satzilla wrote this run store (format {version}): upgrade", self.path)
            if not version:
                database.executescript(_SCHEMA)
        self._machine = self._id("machines", machine or machine_type())

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def add_run(self, solver: str, formula: str, seed: int, run: Run) -> None:
        key = (self._id("solvers", solver), seed, formula, self._machine)
        with self._transaction() as database:
            database.execute(_ADD_RUN, (*key, run.outcome.value, *run[1:4], *run.limits, run.detail))

    def runs(self, solver: str, seed: int) -> dict[str, Run]:
        """By formula. `Run.under` tells what each says of other limits."""
        rows = self._select(
            "SELECT formula, outcome, seconds, wall_seconds, peak_mb, limit_seconds, limit_mb, detail FROM runs"
            " WHERE solver = (SELECT id FROM solvers WHERE key = ?) AND seed = ? AND machine = ?",
            (solver, seed, self._machine),
        )
        return {row[0]: Run(Outcome[row[1]], row[2], row[3], row[4], Limits(*row[5:7]), row[7]) for row in rows}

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

    def add_features(self, formula: str, seed: int, steps: dict[str, StepResult]) -> None:
        rows = [
            (step, seed, self._machine, formula, status, seconds, values.astype("<f8").tobytes())
            for step, (values, status, seconds) in steps.items()
        ]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def features(self, step: str, seed: int) -> dict[str, StepResult]:
        query = "SELECT formula, floats, status, seconds FROM features WHERE (step, seed, machine) = (?, ?, ?)"
        rows = self._select(query, (step, seed, self._machine))
        return {formula: StepResult(np.frombuffer(floats, "<f8"), *rest) for formula, floats, *rest in rows}

    def _id(self, table: str, key: str) -> int:
        if (table, key) not in self._ids:
            with self._transaction() as database:
                database.execute(f"INSERT OR IGNORE INTO {table} (key) VALUES (?)", (key,))
                (self._ids[table, key],) = database.execute(f"SELECT id FROM {table} WHERE key = ?", (key,)).fetchone()
        return self._ids[table, key]

    def _select(self, query: str, values: tuple[object, ...]) -> list[tuple]:
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection:
                yield self._connection
        except sqlite3.DatabaseError as error:
            damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            advice = "it was left as it is; move it away to start anew" if damaged else "the runs in it are kept"
            raise InputError(f"cannot use the run store: {error} ({advice})", self.path) from None
