"""The DRAT file of a `solve`: each solver writes a draft beside it, and the winner's takes its place."""

import contextlib
import os
from pathlib import Path

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, replacing
from satzilla.solvers.formula import Formula
from satzilla.solvers.running import guard


class Proofs(contextlib.ExitStack):
    """Drafts can fill a disk, so the guard removes them if this process is killed. Only for one without threads."""

    def __init__(self, path: StrPath) -> None:
        super().__init__()
        self.path = Path(os.path.realpath(path))
        self._folder = self.path.with_name(f".proof.{os.urandom(4).hex()}.part")
        self._drafts: dict[str, Path] = {}
        self.enter_context(guard.hold(str(self._folder)))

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
