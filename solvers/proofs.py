"""The DRAT file of a `solve`: each solver writes a draft beside it, and the winner's takes its place."""

import contextlib
import os
from pathlib import Path

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import StrPath, replacing
from satzilla.solvers.formula import Formula


class Proofs(contextlib.AbstractContextManager["Proofs"]):
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).resolve()
        if self.path.exists() and not self.path.is_file():
            raise InputError("the proof must go to an ordinary file", path)
        if not os.access(self.path.parent, os.W_OK):
            raise InputError("cannot write the proof: its folder is missing or read-only", path)
        self._drafts: dict[str, Path] = {}

    def __exit__(self, *_: object) -> None:
        for draft in self._drafts.values():
            draft.unlink(missing_ok=True)

    def draft(self, solver: str) -> str:
        fresh = self.path.with_name(f".{self.path.name[:200]}.{os.urandom(4).hex()}.part")
        return str(self._drafts.setdefault(solver, fresh))

    def publish(self, solver: str, formula: Formula) -> None:
        draft = self._drafts[solver]
        if not draft.exists():
            raise InputError(f"{solver} answered UNSAT but wrote no proof", self.path)
        with replacing(self.path) as scratch:
            if formula.names is None:
                draft.replace(scratch)
            else:
                _restore_numbers(draft, scratch, formula.names.tolist())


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
        output.writelines(b" ".join(map(restored, line.split())) + b"\n" for line in lines)
