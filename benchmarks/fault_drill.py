"""Kill drivers, workers and solvers at random under train, configure and hydra, and check what is left.

    python -m benchmarks.fault_drill [--kills 100] [--seed 0] [--no-dask]

The solver is a script that logs each start and end, so the store and the journal are checked against another record.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from satzilla.portfolio import Portfolio
from satzilla.solvers.instances import identify
from tests.clusters import Cluster
from tests.commands import COMMAND, ENVIRONMENT, has_ended

JOBS, CUTOFF = 2, 64
HYDRA_BUDGET, HYDRA_CLOSING = 400, 40
BEGAN = time.time() - 5
RUNS_PER_KILL = 7
FIRST = 5000  # formula n has FIRST + n variables, by which the script knows it from the vetting formulas
PATIENCE = 600  # seconds
ROLES = ("driver", "worker", "solver")  # they take turns, in random order
FAULTS = ("lost", "paid twice", "false failures", "damaged files", "orphans", "failed commands")
Cell = tuple[int, int, int]  # the formula's variables, the parameter and the seed

# Arguments: the formula, the seed and the parameter. Its answer is true.
SOLVER = f"""read p cnf n clauses < "$1"
[ "$n" -ge {FIRST} ] || exit 0
echo "start $n $3 $2" >> log
sleep 0.7 || exit
echo "end $n $3 $2" >> log
exit 20
"""
WRAPPER = """sh solver.sh "$1" "$5" "$7"
status=$?
[ $status = 20 ] || exit $status
echo "Result for SMAC: UNSAT, 0.$7, 0, 0, $5"
"""
SOLVERS = """[solvers.mine]
command = ["sh", "solver.sh", "{instance}", "{seed}", "{parameters}"]
parameter = ["{value}"]
pcs = "space.pcs"

[solvers.other]
base = "mine"
settings = {x = 200}
"""


class Trial:
    """One command with a work folder of its own, killed again and again until it completes."""

    def __init__(self, folder: Path, command: str, kills: int, rng: random.Random, on_dask: bool) -> None:
        self.folder, self.rng, self.tally = folder, rng, Counter[str]()
        self.environment = {"TMPDIR": str(folder / "scratch")}  # which also marks every process of this trial
        self.words = [command, *self._prepare(command, RUNS_PER_KILL * kills), "--jobs", JOBS, "--work", "work"]
        self.cluster = Cluster(folder / "cluster") if on_dask else None
        self.workers: list[subprocess.Popen] = []
        self.safe_since: dict[Cell, int] = {}  # each saved answer, with the length of the log by then
        self.unsaved: set[Cell] = set()
        self.driver: subprocess.Popen | None = None

    def run(self, kills: int) -> Counter[str]:
        try:
            with self.cluster or contextlib.nullcontext():
                if self.cluster:
                    self.workers = [self.cluster.add_worker(**self.environment) for _ in range(JOBS)]
                    self.words += ["--scheduler", self.cluster.address]
                self._start()
                while self.tally["kills"] < kills and self._running:
                    self._kill_one()
                if self.words[0] == "hydra" and self._running:
                    self._shorten_budget()
                self._until(lambda: not self._running)
                self._judge()
            self._count_orphans(lambda process: True)
        finally:
            for process in self._processes(lambda process: True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
        return self.tally

    def _prepare(self, command: str, runs: int) -> list[object]:
        for name in ("set", "scratch", "cluster"):
            (self.folder / name).mkdir(parents=True)
        self.variables = {}
        for n in range(FIRST, FIRST + (runs // 2 if command == "train" else 8)):
            (path := self.folder / f"set/{n}.cnf").write_text(f"p cnf {n} 2\n{n} 0\n-{n} 0\n")
            self.variables[identify(str(path)).digest] = n
        scenario = "algo = sh wrapper.sh\nparamfile = space.pcs\ninstance_file = list\nrun_obj = runtime\n"
        files = {
            "solver.sh": SOLVER,
            "wrapper.sh": WRAPPER,
            "solvers.toml": SOLVERS,
            "space.pcs": "x [100, 999] [500]i\n",
            "list": "".join(f"{path}\n" for path in sorted(self.folder.glob("set/*"))),
            "scenario": f"{scenario}cutoff_time = {CUTOFF}\n",
            "log": "",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)
        if command == "configure":
            return ["scenario", "--runs", runs, "--no-capping"]
        common = ["set", "-o", "portfolio", "--solver-file", "solvers.toml", "--solvers", "mine,other"]
        common += ["--cutoff", CUTOFF, "--groups", "size", "--selector", "static"]
        return [*common, "--budget", HYDRA_BUDGET] if command == "hydra" else common

    @property
    def _running(self) -> bool:
        return self.driver is not None and self.driver.poll() is None

    def _start(self) -> None:
        with (self.folder / "output").open("a") as output:
            self.driver = subprocess.Popen(
                [*COMMAND, *map(str, self.words)],
                cwd=self.folder,
                env=os.environ | ENVIRONMENT | self.environment,
                stdout=output,
                stderr=output,
            )

    def _kill_one(self) -> None:
        role = min(self.rng.sample(ROLES, len(ROLES)), key=lambda role: self.tally[f"{role} kills"])
        number = self.rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
        if role == "driver" and self.rng.random() < 0.25:
            time.sleep(self.rng.uniform(0, 3))  # perhaps in its start-up
        else:
            # A run that is hit three times in a row counts as a crash, so some runs end between two kills.
            goal = len(self._log("end")) + self.rng.randint(JOBS + 1, JOBS + 4)
            self._until(lambda: len(self._log("end")) >= goal or not self._running)
            time.sleep(self.rng.uniform(0, 0.7))
        victims: list[psutil.Process] = []
        self._until(
            lambda: victims.extend(self._victims(role) if self._running else ()) or victims or not self._running
        )
        if not victims:
            return
        with contextlib.suppress(psutil.NoSuchProcess):
            (victim := self.rng.choice(victims)).send_signal(number)
            self.tally.update(["kills", f"{role} kills"])
            if role == "driver":
                self._resume()
            elif role == "worker" and self.cluster:
                self.workers = [worker for worker in self.workers if worker.pid != victim.pid]
                self.workers.append(self.cluster.add_worker(wait=False, **self.environment))
        self._inspect()

    def _victims(self, role: str) -> list[psutil.Process]:
        assert self.driver
        if role == "solver":
            return self._processes(_is_solver)
        if role == "worker" and not self.cluster:  # a launcher, its guard, its template, or its fork around a solver
            return self._processes(lambda process: "serve()" in " ".join(process.cmdline()))
        return [psutil.Process(process.pid) for process in (self.workers if role == "worker" else [self.driver])]

    def _resume(self) -> None:
        self._until(lambda: not self._running)
        self._count_orphans(_is_solver if self.cluster else lambda process: True)
        unsaved = {cell for _, cell in self._log("end")} - self._inspect().keys() - self.unsaved
        self.unsaved |= unsaved
        # When the driver dies, it can be writing one result while one from each job is on its way, but no more.
        self.tally.update({"on their way": min(len(unsaved), JOBS + 1), "lost": max(0, len(unsaved) - JOBS - 1)})
        self._start()

    def _shorten_budget(self) -> None:
        """The budget had to outlast the kills. Now Hydra gets a little more than it has spent."""
        assert self.driver
        self._until(lambda: self._has("portfolio") or not self._running)
        self.driver.terminate()
        spent = max(json.loads(path.read_text())["spent"] for path in self.folder.glob("work/hydra/*.json"))
        self.words[self.words.index("--budget") + 1] = spent + HYDRA_CLOSING
        self._resume()

    def _judge(self) -> None:
        assert self.driver
        saved, output = self._inspect(), (self.folder / "output").read_text()
        complete = self.driver.returncode == 0 and (self.words[0] == "configure" or self._has("portfolio"))
        if not complete:
            print(f"{self.words[0]} failed:\n{output[-2000:]}", file=sys.stderr)
        self.tally.update(
            {
                "commands": 1,
                "runs": len(saved),
                "failed commands": not complete,
                "lost": sum(saved.get(cell) != "UNSAT" for cell in self.safe_since),
                "paid twice": sum(line >= self.safe_since.get(cell, line + 1) for line, cell in self._log("start")),
                "false failures": sum(outcome not in ("UNSAT", "capped") for outcome in saved.values()),
            }
        )

    def _inspect(self) -> dict[Cell, str]:
        """Read every file that the command writes, and return the outcome of each saved run."""
        try:
            saved = self._stored() | self._journalled()
            for path in self.folder.glob("work/**/*.json"):
                json.loads(path.read_text())
            if self._has("portfolio"):
                Portfolio.load(self.folder / "portfolio")
        except (ValueError, sqlite3.DatabaseError) as error:
            print(f"{self.words[0]}: {error!r}", file=sys.stderr)
            self.tally["damaged files"] += 1
            return {}
        lines = (self.folder / "log").read_text().count("\n")
        self.safe_since = {cell: lines for cell, outcome in saved.items() if outcome == "UNSAT"} | self.safe_since
        return saved

    def _stored(self) -> dict[Cell, str]:
        if not self._has("work/runs.sqlite"):
            return {}
        with contextlib.closing(sqlite3.connect(self.folder / "work/runs.sqlite", timeout=PATIENCE)) as database:
            if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise ValueError("the store fails its integrity check")
            query = "SELECT formula, key, seed, outcome, seconds FROM runs JOIN solvers ON solver = id"
            rows = database.execute(query).fetchall() if database.execute("PRAGMA user_version").fetchone()[0] else []
        return {
            (self.variables[formula], json.loads(key)[1]["x"], seed): (
                "capped" if outcome == "TIMEOUT" and seconds < CUTOFF and self.words[0] == "hydra" else outcome
            )
            for formula, key, seed, outcome, seconds in rows
            if formula in self.variables
        }

    def _journalled(self) -> dict[Cell, str]:
        saved = {}
        for path in self.folder.glob("work/journals/*"):
            records = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
            values = [record["settings"]["x"] for record in records if "settings" in record]
            for record in (record for record in records if "run" in record):
                instance, seed, outcome, *_ = record["run"]
                saved[int(Path(instance).stem), values[record["configuration"]], seed] = outcome
        return saved

    def _log(self, event: str) -> list[tuple[int, Cell]]:
        lines = enumerate(map(str.split, (self.folder / "log").read_text().split("\n")[:-1]))
        return [(number, (int(n), int(x), int(seed))) for number, (what, n, x, seed) in lines if what == event]

    def _has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def _processes(self, wanted: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.create_time() < BEGAN:
                    continue
                ours = process.environ().get("TMPDIR", "").startswith(self.environment["TMPDIR"])
                if ours and not has_ended(process) and wanted(process):
                    found.append(process)
        return found

    def _count_orphans(self, wanted: Callable[[psutil.Process], bool]) -> None:
        """Processes, and the scratch folders of runs, that are still there after half a minute."""

        def left() -> int:
            return len(self._processes(wanted)) + len(list(self.folder.glob("scratch/satzilla-*")))

        with contextlib.suppress(TimeoutError):
            self._until(lambda: not left(), 30)
        self.tally["orphans"] += left()

    def _until(self, condition: Callable[[], object], seconds: float = PATIENCE) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.words[0]} hangs:\n{(self.folder / 'output').read_text()[-2000:]}")
            time.sleep(0.2)


def _is_solver(process: psutil.Process) -> bool:
    return process.name() in ("sh", "sleep")


def drill(folder: Path, command: str, kills: int, seed: int, on_dask: bool = False) -> Counter[str]:
    """If the command completes before it has had its kills, another one gets the rest."""
    rng, tally = random.Random(f"{command} {on_dask} {seed}"), Counter[str]()
    while (left := kills - tally["kills"]) > 0:
        place = folder / f"{command}-{'dask' if on_dask else 'local'}-{tally['commands']}"
        tally += Trial(place, command, left, rng, on_dask).run(left)
        if tally["failed commands"]:
            break
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-dask", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder for the files, which stays")
    given = parser.parse_args()
    kinds = [(c, on_dask) for on_dask in (False, True)[: 2 - given.no_dask] for c in ("train", "configure", "hydra")]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(kinds)) as pool:
        folder, shares = (
            (given.keep or Path(scratch)).absolute(),
            Counter(kinds[n % len(kinds)] for n in range(given.kills)),
        )
        drills = {kind: pool.submit(drill, folder, kind[0], n, given.seed, kind[1]) for kind, n in shares.items()}
        total = Counter[str]()
        for (command, on_dask), done in drills.items():
            print(f"{command} {'on Dask' if on_dask else 'locally'}: {dict(done.result())}", flush=True)
            total += done.result()
    print(*(f"{name}: {total[name]}" for name in [*sorted(total.keys() - FAULTS), *FAULTS]), sep="\n")
    sys.exit(any(total[name] for name in FAULTS))
