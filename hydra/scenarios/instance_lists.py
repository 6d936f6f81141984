"""Lists of instances, with the seeds and the information that may stand beside each."""

import csv
import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from satzilla.solvers.errors import InputError
from satzilla.solvers.files import MAX_TEXT_BYTES, StrPath, read_lines
from satzilla.solvers.instances import MAX_INSTANCES, find_instances

_SEED = re.compile(r"-?\d{1,18}")


@dataclass(frozen=True)
class InstanceList:
    infos: dict[str, str]  # by instance name, in order; empty where there is none
    pairs: list[tuple[str, int]] = field(default_factory=list)  # (instance, seed), if the list gives seeds
    paths: dict[str, str] = field(default_factory=dict)  # by name, for a list of CNF files


def read_instance_list(path: StrPath, formulas: bool, folders: Sequence[StrPath] = (".",)) -> InstanceList:
    """A folder stands for its files. For `formulas` each name is a file, beside the list or in one of `folders`."""
    if Path(path).is_dir():
        within = itertools.islice(filter(Path.is_file, Path(path).rglob("[!.]*")), MAX_INSTANCES + 1)
        files = find_instances(path) if formulas else sorted(within)
        found = {str(file) if formulas else str(Path(file).absolute()): "" for file in files}
        return _checked(InstanceList(found, paths={name: name for name in found}), path)
    listed, seeded, places = InstanceList({}), None, [Path(path).parent, *folders]
    if len(lines := read_lines(path, MAX_TEXT_BYTES)) > MAX_INSTANCES:
        raise InputError(f"too large: the limit is {MAX_INSTANCES:,} instances", path)
    for line, text in lines:
        fields = [text] if " " in text and _find(text, places) else _fields(text, path, line)
        has_seed = len(fields) > 1 and bool(_SEED.fullmatch(fields[0]))
        if seeded not in (None, has_seed):
            raise InputError("some lines start with a seed and some do not: use one form throughout", path, line)
        seeded = has_seed
        name, *info = fields[seeded:]
        listed.infos[name] = " ".join(info)
        if seeded:
            listed.pairs.append((name, int(fields[0])))
        if formulas:
            if not (file := _find(name, places)):
                raise InputError(f"no such file: {name[:200]!r}", path, line)
            listed.paths[name] = file
    return _checked(listed, path)


def _checked(listed: InstanceList, path: StrPath) -> InstanceList:
    if not 0 < len(listed.infos) <= MAX_INSTANCES:
        raise InputError(f"expected from 1 to {MAX_INSTANCES} instances, but found {len(listed.infos)}", path)
    return listed


def _fields(text: str, path: StrPath, line: int) -> list[str]:
    separator = "," if re.search(r'",|,\s*"', text) else " "
    try:
        fields = next(csv.reader([text.replace("\t", " ")], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(str(error), path, line) from None
    if not any(fields):
        raise InputError("expected an instance's name", path, line)
    return list(filter(None, fields))


def _find(name: str, folders: Sequence[StrPath]) -> str | None:
    spellings = (os.path.expanduser(name), name.replace("\\", "/"))  # noqa: PTH111
    return next(filter(os.path.isfile, (str(Path(folder, s)) for s in spellings for folder in folders)), None)
