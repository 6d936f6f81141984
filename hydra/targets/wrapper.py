"""A wrapper program, called and understood as ParamILS, SMAC and AClib do."""

import functools
import hashlib
import json
import math
import os
import re
import select
import shlex
import subprocess
from collections.abc import Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from satzilla.hydra.problem import Job, Objective, Result, Target
from satzilla.hydra.targets.reports import reported, supervised, with_grace
from satzilla.solvers.base import Outcome
from satzilla.solvers.errors import InputError
from satzilla.solvers.running.child import describe_exit

NO_STEP_LIMIT = 2**31 - 1
SCRIPTS = (".py", ".rb", ".sh", ".pl", ".r", ".jl", ".js", ".jar")
KEPT_BYTES = 1 << 16  # of each output stream
SHOWN_LINES, SHOWN_CHARACTERS = 4, 600  # of each, when the run failed
STATUSES = {outcome.value: outcome for outcome in Outcome if outcome != Outcome.UNKNOWN}
STATUSES |= {"SATISFIABLE": Outcome.SAT, "UNSATISFIABLE": Outcome.UNSAT, "CRASHED": Outcome.CRASH}
_RESULT = re.compile(
    rb"^[ \t]*(?:Final +)?Result +(?:for|of) +(?:ParamILS|SMAC|HAL|this wrapper|(?:this )?algorithm run) *:(.*)",
    re.I | re.M,
)


class Output(NamedTuple):
    result: str | None  # the last result line, after its prefix
    ending: str  # the exit code and the last lines

    @property
    def failure(self) -> str:
        """From which `supervised` tells whether it was killed from outside."""
        return self.ending if self.result is None else ""


@dataclass(frozen=True)
class Wrapper(Target):
    command: tuple[str, ...]
    folder: str  # where it runs
    objective: Objective
    infos: Mapping[str, str] = field(default_factory=dict)  # instance-specific information
    switches: Mapping[str, str] = field(default_factory=dict)  # irace's, in place of `-name value`
    deterministic: bool = False
    cutoff_length: int = NO_STEP_LIMIT
    memory_mb: float = math.inf
    aclib: bool = False  # the call has AClib 2's form

    def identity(self) -> str:
        """It covers the programs and scripts that the command names, and the size and date of the instances."""
        parts: list[object] = [replace(self, memory_mb=0)]
        for word in filter(os.path.isfile, (Path(self.folder, word) for word in self.command)):
            if word.suffix.lower() in SCRIPTS or os.access(word, os.X_OK):  # not a log, which every run changes
                with word.open("rb") as file:
                    parts.append(hashlib.file_digest(file, "sha256").hexdigest())
        stats = map(os.stat, filter(os.path.isfile, (Path(self.folder, name) for name in self.infos)))
        return repr([*parts, *((stat.st_size, stat.st_mtime) for stat in stats)])

    def words(self, job: Job) -> list[str]:
        seed, limit = str(-1 if self.deterministic else job.seed), f"{job.limit:.10g}"
        if self.aclib:
            words = [*self.command, "--instance", job.instance, "--cutoff", limit, "--seed", seed, "--config"]
        else:
            info = self.infos.get(job.instance) or "0"
            words = [*self.command, job.instance, info, limit, str(self.cutoff_length), seed]
        for name, value in job.settings.items():
            words += f"{self.switches[name]}{value}".split() if self.switches else [f"-{name}", str(value)]
        return words

    def submit(self, job: Job, executor: Executor) -> Future[Any]:
        call = functools.partial(_call, self.words(job), self.folder)
        return executor.submit(supervised, call, job.limit, with_grace(job.limit), self.memory_mb)

    def result(self, job: Job, returned: tuple[Output | None, Result]) -> Result:
        output, measured = returned
        if output is None:
            return measured
        detail = f"`{shlex.join(self.words(job))[:SHOWN_CHARACTERS]}` ended with {output.ending}"
        status, seconds, quality = _parsed(output.result or "")
        if status == "ABORT":
            raise InputError(f"the target asked to abort: {detail}")
        if output.result is None:
            detail = f"no line such as `Result for SMAC: SAT, 1.5, 0, 0, 42`; {detail}"
        claim = Result(STATUSES.get(status, Outcome.CRASH), seconds, quality, measured.spent, detail)
        return reported(claim, job, self.objective)


def _parsed(line: str) -> tuple[str, float, float]:
    """The status, runtime and quality. A number that is not there is NaN."""
    if line.startswith("{"):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = {}
        status, seconds, quality = (record.get(key) for key in ("status", "runtime", "cost"))
    else:
        status, seconds, _, quality, *_ = [*line.split(","), None, None, None]
    return str(status).strip().upper(), _number(seconds), _number(quality)


def _number(text: Any) -> float:
    try:
        return float(text)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _call(words: list[str], folder: str) -> Output:
    """Output of any length takes little memory, and what the wrapper leaves running is not waited for."""
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert process.stdout and process.stderr
    tails = {process.stdout.fileno(): b"", process.stderr.fileno(): b""}
    pipes, result = set(tails), None
    while pipes:
        ended = process.poll() is not None
        ready = select.select(pipes, [], [], 0 if ended else 0.05)[0]
        if ended and not ready:
            break
        for pipe in ready:
            chunk = os.read(pipe, KEPT_BYTES)
            if pipe == process.stdout.fileno():
                result = [result, *_RESULT.findall(tails[pipe].rpartition(b"\n")[2] + chunk)][-1]
            tails[pipe] = (tails[pipe] + chunk)[-KEPT_BYTES:]
            if not chunk:
                pipes.remove(pipe)
    last = (" | ".join(tail.decode(errors="replace").strip().splitlines()[-SHOWN_LINES:]) for tail in tails.values())
    shown = " | ".join(text[-SHOWN_CHARACTERS:] for text in last if text)
    ending = describe_exit(process.wait()) + (f" and the output: {shown}" if shown else " and no output")
    return Output(None if result is None else result.decode(errors="replace").strip(), ending)
