"""The DRAT file of a `solve`: each solver writes a draft beside it, and the winner's takes its place."""

import contextlib
import os
from pathlib import Path
from typing import NoReturn

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, replacing
from satzilla.solvers.formula import Formula
from satzilla.solvers.running import guard


class Proofs(contextlib.AbstractContextManager["Proofs"]):
    """Only for a process without threads, since it forks."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).resolve()
        if self.path.exists() and not self.path.is_file():
            raise InputError("the proof must go to an ordinary file", path)
        self._folder = self.path.with_name(f".proof.{os.urandom(4).hex()}.part")
        self._drafts: dict[str, Path] = {}
        try:
            self._folder.mkdir()
        except OSError:
            raise InputError("cannot write the proof: its folder is missing or read-only", path) from None
        listening, self._lifeline = os.pipe()
        self._sweeper = os.fork()
        if not self._sweeper:
            _sweep(self._folder, listening)
        os.close(listening)

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._lifeline, b".")
        os.close(self._lifeline)
        os.waitpid(self._sweeper, 0)

    def draft(self, solver: str) -> str:
        return str(self._drafts.setdefault(solver, self._folder / f"{len(self._drafts)}.drat"))

    def publish(self, solver: str, formula: Formula) -> None:
        draft = self._drafts[solver]
        if not draft.exists():
            raise InputError(f"{solver} answered UNSAT but wrote no proof", self.path)
        with replacing(self.path) as scratch:
            if formula.names is None:
                draft.replace(scratch)
            else:
                try:
                    _restore_numbers(draft, scratch, formula.names.tolist())
                except ValueError:
                    cause = f"{solver} answered UNSAT, but this formula's sparse variables need a text proof"
                    raise InputError(f"{cause}: add the solver's option for that to `proof`", self.path) from None


def _sweep(folder: Path, listening: int) -> NoReturn:
    """Drafts can fill a disk, so a process of its own removes them when the solving one is done or killed."""
    try:
        os.setsid()
        guard.keep_only(listening)
        os.read(listening, 1)
    finally:
        try:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
        finally:
            os._exit(0)


def _restore_numbers(draft: Path, target: Path, names: list[int]) -> None:
    """Variables that the solver added get the lowest numbers that the user's formula does not use."""
    taken, candidate = set(names), 0

    def restored(word: bytes) -> bytes:
        nonlocal candidate
        if word == b"d":
            return word
        while len(names) <= abs(literal := int(word)):
            candidate += 1
            if candidate not in taken:
                names.append(candidate)
        return b"%d" % (names[literal] if literal >= 0 else -names[-literal])

    with draft.open("rb") as lines, target.open("wb") as output:
        output.writelines(b" ".join(map(restored, line.split())) + b"\n" for line in lines if line[:1] != b"c")
