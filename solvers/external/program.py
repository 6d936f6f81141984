"""An outside program as an engine."""

import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from satzilla.solvers.base import Answer, Task
from satzilla.solvers.dimacs import write_dimacs
from satzilla.solvers.external.output import Output
from satzilla.solvers.parameters import Parameter, active_settings

PLACEHOLDERS = ("instance", "seed", "parameters", "result", "proof")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]  # the first word is an absolute path
    folder: str  # where it runs: that of the solver file
    parameters: tuple[Parameter, ...] = ()
    parameter_words: tuple[str, ...] = ("--{name}={value}",)
    proof_words: tuple[str, ...] = ()

    def identity(self) -> str:
        return self._identity

    @cached_property
    def _identity(self) -> str:
        """A word that names a file, such as the program or a script, stands for that file's content."""
        words = []
        for word in (*self.command, *self.parameter_words):
            if os.path.isfile(path := Path(self.folder, word)):  # noqa: PTH113
                with path.open("rb") as file:
                    word = hashlib.file_digest(file, "sha256").hexdigest()
            words.append(word)
        return "program " + hashlib.sha256(json.dumps(words).encode()).hexdigest()[:32]

    def search(self, task: Task) -> Answer:
        """Runs in a `Child` that spawns, which supplies the scratch folder."""
        instance, result = Path(os.environ["TMPDIR"], "instance.cnf"), Path(os.environ["TMPDIR"], "result")
        with instance.open("wb") as file:
            write_dimacs(task.formula, file)
        output = Output()
        with subprocess.Popen(
            self.words(task, instance, result), cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            assert process.stdout and process.stderr
            errors = Output()
            helpers = [
                threading.Thread(target=_clear_after, args=[process]),
                threading.Thread(target=errors.read, args=[process.stderr]),
            ]
            for helper in helpers:
                helper.start()
            output.read(process.stdout)
            for helper in helpers:
                helper.join()
        if result.exists():
            output.read(result.read_bytes().splitlines())
        output.last_line = errors.last_line or output.last_line
        return output.answer(process.returncode, task.formula)

    def words(self, task: Task, instance: Path, result: Path) -> list[str]:
        settings = active_settings(self.parameters, task.settings).items()
        lists = {
            "{parameters}": [_fill(word, name=n, value=v) for n, v in settings for word in self.parameter_words],
            "{proof}": [_fill(word, proof=task.proof) for word in self.proof_words] if task.proof else [],
        }
        values = {"instance": instance, "result": result, "seed": task.seed % MAX_SEED}
        return [word for written in self.command for word in lists.get(written, [_fill(written, **values)])]


def _fill(word: str, **values: object) -> str:
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), word)


def _clear_after(process: subprocess.Popen[bytes]) -> None:
    """What the program leaves running would hold its output open."""
    import psutil

    process.wait()
    for leftover in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            leftover.send_signal(signal.SIGKILL)
