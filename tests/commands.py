"""Running the real command, and stand-ins for external solvers."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.formulas import dimacs

COMMAND = [sys.executable, "-m", "satzilla"]
ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parents[1])}


def start(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, words)], env=os.environ | ENVIRONMENT, text=True, **pipes, **options)


def satzilla(*words, stdin="", **options):
    with start(*words, **options) as process:
        out, err = process.communicate(stdin, timeout=300)
    assert "Traceback" not in err
    return subprocess.CompletedProcess(words, process.returncode, out, err)


def printed_model(output):
    return [int(word) for line in output.splitlines() if line.startswith("v") for word in line.split()[1:]][:-1]


def satisfies(model, clauses):
    true = set(model)
    return not any(-literal in true for literal in true) and all(true.intersection(clause) for clause in clauses)


def cnf(path, clauses):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dimacs(clauses))
    return path


def solver_file(folder, extra="", **scripts):
    """A TOML file that declares each shell script as a solver. `extra` goes into the last one's table."""
    tables = []
    for name, script in scripts.items():
        (folder / f"{name}.sh").write_text(script + "\n")
        tables.append(f"[solvers.{name}]\ncommand = {json.dumps(['sh', f'{name}.sh', '{instance}'])}\n")
    (folder / "solvers.toml").write_text("\n".join(tables) + extra)
    return folder / "solvers.toml"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
