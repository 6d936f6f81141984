"""Formulas and networks that stay in their files until a worker needs them."""

import functools
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from satzilla.solvers.base import SAT, Solver, targeted_digest
from satzilla.solvers.catalog import DOMAINS
from satzilla.solvers.errors import InputError, SatzillaWarning, warn
from satzilla.solvers.files import MAX_TEXT_BYTES, StrPath, read_lines
from satzilla.solvers.running.runner import Limits, Run, Target, run_solver

_PACKED = ("", ".gz", ".bz2", ".xz")
_ENDINGS = {name: tuple(kind + end for kind in domain.suffixes for end in _PACKED) for name, domain in DOMAINS.items()}
SUFFIXES = tuple(ending for endings in _ENDINGS.values() for ending in endings)
MAX_INSTANCES = 1_000_000


class Instance(NamedTuple):
    path: str
    digest: str  # `Subject.digest`
    declared_variables: int = 0  # which features see, but solvers do not
    domain: str = SAT
    question: Any = None  # what is asked beyond the file's content: of a network, its evidence and target

    def formula(self) -> Any:
        """The domain's `Subject`."""
        return _load(self)

    def aiming_at(self, target: float) -> "Instance":
        return self._replace(
            digest=targeted_digest(self.digest, target), question=self.question._replace(target=target)
        )


def domain_of(paths: Iterable[StrPath]) -> str:
    """By the files' endings. A file of an unknown ending is a formula."""
    examples: dict[str, StrPath] = {}
    for path in paths:
        name = os.fspath(path).lower()
        examples.setdefault(next((domain for domain, ends in _ENDINGS.items() if name.endswith(ends)), SAT), path)
    if len(examples) > 1:
        kinds = " and ".join(f"{DOMAINS[domain].instances} (such as {path})" for domain, path in examples.items())
        raise InputError(f"the files mix {kinds}: give one kind at a time")
    return next(iter(examples), SAT)


def read_subject(path: StrPath, ignore_header: bool = False) -> Any:
    return DOMAINS[domain_of([path])].function("reader")(path, ignore_header)


def identify(path: str, ignore_header: bool = False) -> Instance:
    """Read the file once, with all its errors and warnings."""
    formula = read_subject(path, ignore_header)
    return Instance(path, formula.digest, formula.declared_variables, formula.domain, formula.question)


def identify_all(paths: list[str], ignore_header: bool = False) -> list[Instance]:
    return [identify(path, ignore_header) for path in paths]


def run_on_file(solver: Solver, instance: Instance, limits: Limits, seed: int = 0) -> Run:
    """For an executor. A worker keeps the last formula, so send the runs on one instance together."""
    return run_solver(solver, instance.formula(), limits, seed)


def find_target(instance: Instance, limits: Limits) -> Target:
    """For an executor."""
    return DOMAINS[instance.domain].function("target_finder")(instance.formula(), limits)


@functools.lru_cache(maxsize=1)
def _load(instance: Instance) -> Any:
    with warnings.catch_warnings(action="ignore", category=SatzillaWarning):  # `identify` has given them
        formula = DOMAINS[instance.domain].function("reader")(instance.path, ignore_header=True)
    if instance.question is not None:
        formula = formula.asking(instance.question)
    if formula.digest != instance.digest:
        raise InputError("the file changed while it was in use; run the command again", instance.path)
    return formula


def find_instances(sources: StrPath | Iterable[StrPath]) -> list[str]:
    """The instance files that these files, folders and list files stand for, each once."""
    found: dict[str, str] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = Path(source)
        if not path.exists():
            raise InputError("no such file or folder", source)
        if is_evidence(path):
            continue
        for file in _in_folder(path) if path.is_dir() else _in_list(path) if _is_list(path) else [path]:
            found.setdefault(os.path.abspath(file), str(file))  # noqa: PTH100
        _check_count(len(found), source)
    if not found:
        raise InputError("no CNF file was given")
    return list(found.values())


def is_evidence(path: StrPath) -> bool:
    """Such a file is no instance. It goes with its network, beside which a shell's * puts it."""
    return os.fspath(path).endswith(".evid")


def _check_count(files: int, source: StrPath) -> None:
    if files > MAX_INSTANCES:
        raise InputError(f"too many files: the limit is {MAX_INSTANCES}", source)


def _in_folder(folder: Path) -> list[Path]:
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_unreadable):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(f for f in folders if f[0] != "." and Path(parent, f).resolve() not in visited)
        files += [Path(parent, name) for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."]
        _check_count(len(files), folder)
    if not files:
        raise InputError(
            "the folder holds no .cnf or .dimacs file, nor a .uai or .bif file, plain or compressed", folder
        )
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
    entries = [(number, name) for number, line in read_lines(listing, MAX_TEXT_BYTES) if (name := line.strip('"'))]
    _check_count(len(entries), listing)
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
