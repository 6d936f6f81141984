"""Formulas that stay in their files until a worker needs them."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from satzilla.solvers.base import Solver
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath, read_text
from satzilla.solvers.formula import Formula
from satzilla.solvers.running.runner import Limits, Run, run_solver

SUFFIXES = tuple(kind + packed for kind in (".cnf", ".dimacs") for packed in ("", ".gz", ".bz2", ".xz"))
MAX_INSTANCES = 1_000_000


class Instance(NamedTuple):
    path: str
    digest: str  # `Formula.digest`
    declared_variables: int = 0  # which features see, but solvers do not

    def formula(self) -> Formula:
        return _load(self)


def identify(path: str, ignore_header: bool = False) -> Instance:
    """Read the file once, with all its errors and warnings."""
    formula = read_dimacs(path, ignore_header)
    return Instance(path, formula.digest, formula.declared_variables)


def identify_all(paths: list[str], ignore_header: bool = False) -> list[Instance]:
    return [identify(path, ignore_header) for path in paths]


def run_on_file(solver: Solver, instance: Instance, limits: Limits, seed: int = 0) -> Run:
    """For an executor. A worker keeps the last formula, so send the runs on one instance together."""
    return run_solver(solver, instance.formula(), limits, seed)


@functools.lru_cache(maxsize=1)
def _load(instance: Instance) -> Formula:
    formula = read_dimacs(instance.path, ignore_header=True)
    if formula.digest != instance.digest:
        raise InputError("the file changed while it was in use; run the command again", instance.path)
    return formula


def find_instances(sources: StrPath | Iterable[StrPath]) -> list[str]:
    """The CNF files that these files, folders and list files stand for, each once."""
    found: dict[str, str] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = Path(source)
        if not path.exists():
            raise InputError("no such file or folder", source)
        for file in _in_folder(path) if path.is_dir() else _in_list(path) if _is_list(path) else [path]:
            found.setdefault(os.path.abspath(file), str(file))  # noqa: PTH100
        if len(found) > MAX_INSTANCES:
            raise InputError(f"too many files: the limit is {MAX_INSTANCES}", source)
    if not found:
        raise InputError("no CNF file was given")
    return list(found.values())


def _in_folder(folder: Path) -> list[Path]:
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_unreadable):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(f for f in folders if f[0] != "." and Path(parent, f).resolve() not in visited)
        files += [Path(parent, name) for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."]
    if not files:
        raise InputError("the folder holds no .cnf or .dimacs file, plain or compressed", folder)
    return sorted(files, key=lambda file: file.parts)


def _unreadable(error: OSError) -> None:
    raise InputError(error.strerror or str(error), error.filename)


def _is_list(path: Path) -> bool:
    """A file of another ending is a formula if it is compressed or has a DIMACS header or clause line."""
    if path.name.lower().endswith(SUFFIXES) or path.suffix.lower() in (".gz", ".bz2", ".xz") or not path.is_file():
        return False
    with path.open("rb") as file:
        lines = [line.lower().split() for line in file.read(1 << 16).splitlines()]
    return not any(
        words[:2] == [b"p", b"cnf"] or (words[-1:] == [b"0"] and words[0].lstrip(b"-").isdigit()) for words in lines
    )


def _in_list(listing: Path) -> list[Path]:
    """One path a line, relative to the list or else to the current folder. `#` starts a comment line."""
    lines = [(number, line.strip().strip('"')) for number, line in enumerate(read_text(listing).splitlines(), 1)]
    entries = [(number, line) for number, line in lines if line and not line.startswith("#")]
    files: list[Path] = []
    for number, line in entries:
        spellings = (line, line.replace("\\", "/"))
        candidates = (base / os.path.expanduser(name) for name in spellings for base in (listing.parent, Path()))  # noqa: PTH111
        if path := next(filter(os.path.exists, candidates), None):
            files += _in_folder(path) if path.is_dir() else [path]
        elif number == entries[0][0] and len(entries) > 1 and not set(line) & set("./\\"):
            warn(f"{listing}: took {line!r} for a heading")
        else:
            raise InputError(f"no such file: {line[:200]!r} (a list file has one path a line)", listing, number)
    if not files:
        raise InputError("the list names no file", listing)
    return files
