"""The TOML file that declares external programs and named configurations."""

import os
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from satzilla.solvers.base import Engine, Solver
from satzilla.solvers.catalog import BUILT_IN, Catalog
from satzilla.solvers.errors import InputError
from satzilla.solvers.external.program import PLACEHOLDER, PLACEHOLDERS, Program
from satzilla.solvers.files import MAX_SETTINGS_BYTES, StrPath, read_text
from satzilla.solvers.parameters import unknown_name

_KEYS = {
    "command": list,
    "complete": bool,
    "pcs": str,
    "parameter": list,
    "proof": list,
    "base": str,
    "settings": dict,
}
_KINDS = {
    list: 'a list of words, such as ["./solver", "{instance}"]',
    bool: "true or false",
    str: "text",
    dict: "a table",
}
_BACKSLASHES = "; write paths with forward slashes"


def read_solver_file(path: StrPath) -> Catalog:
    """The built-in solvers, with each `[solvers.NAME]` of the file."""
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}" + _BACKSLASHES * ("\\" in str(error)), path) from None
    if document.keys() != {"solvers"} or not isinstance(document["solvers"], dict):
        found = ", ".join(document.keys() - {"solvers"}) or "none"
        raise InputError(f"expected only tables named [solvers.NAME], but found {found}", path)
    catalog = Catalog()
    for name, table in document["solvers"].items():
        try:
            catalog.declared[name] = _solver(name, table, Path(path).absolute().parent, catalog)
        except InputError as error:
            heading = re.search(rf"""solvers\s*\.\s*["']?{re.escape(name)}["']?\s*[].]""", text)
            line = text.count("\n", 0, heading.start()) + 1 if heading else None
            raise InputError(f"solver {name}: {str(error).removeprefix(f'solver {name}: ')}", path, line) from None
    return catalog


def _solver(name: str, table: Any, folder: Path, catalog: Catalog) -> Solver:
    if name.lower() in BUILT_IN:
        raise InputError("a built-in solver has this name: choose another")
    if not name or "," in name or not name.isprintable():
        raise InputError("a name is printable text without commas")
    if isinstance(table, dict) and table and all(isinstance(table[key], dict) and key not in _KEYS for key in table):
        raise InputError(f'a name with a dot needs quotes, as in [solvers."{name}.{next(iter(table))}"]')
    if not isinstance(table, dict) or ("command" in table) == ("base" in table):
        raise InputError("expected either `command` (a program) or `base` (a solver to configure)")
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(unknown_name("key", key, _KEYS))
        words = value if isinstance(value, list) else [value] if isinstance(value, str) else [""]
        if not isinstance(value, _KEYS[key]) or not words or not all(map(_is_word, words)):
            raise InputError(f"`{key}` must be {_KINDS[_KEYS[key]]}")
        if "base" in table and key not in ("base", "settings"):
            raise InputError(f"`{key}` goes with `command`, not with `base`")
    base = catalog[table["base"]] if "base" in table else Solver(name, _engine(name, table, folder))
    return base.configured(table.get("settings", {}), name)


def _is_word(value: object) -> bool:
    return not isinstance(value, list | dict) and "\0" not in str(value)


def _engine(name: str, table: dict[str, Any], folder: Path) -> Engine:
    program, *arguments = map(str, table["command"])
    program = os.path.expanduser(program)  # noqa: PTH111
    executable = shutil.which(folder / program) or (None if os.sep in program else shutil.which(program))
    if not executable:
        raise InputError(f"the program {program!r} was not found or is not executable")
    used = _placeholders(arguments, PLACEHOLDERS)
    for key, known in {"parameter": ("name", "value"), "proof": ("proof",)}.items():
        if key in table and known[-1] not in _placeholders(table[key], known):
            raise InputError(f"`{key}` must hold {{{known[-1]}}}")
    for placeholder in (used & {"parameters", "proof"}) - {word[1:-1] for word in arguments}:
        raise InputError(f"{{{placeholder}}} must be a word by itself; the key `{placeholder[:9]}` gives its form")
    if "instance" not in used:
        arguments.append("{instance}")
    if "parameters" not in used:
        arguments.insert(next(i for i, word in enumerate(arguments) if "{instance}" in word), "{parameters}")
    if "proof" in table and "proof" not in used:
        arguments.append("{proof}")
    parameters, forbidden = _space(folder / table["pcs"]) if "pcs" in table else ((), ())
    runnable = Program(
        (str(Path(executable).absolute()), *arguments),
        str(folder),
        parameters,
        tuple(map(str, table.get("parameter", Program.parameter_words))),
        tuple(map(str, table.get("proof", ["{proof}"]))),
    )
    return Engine(
        name,
        " ".join(map(str, table["command"])),
        runnable.search,
        runnable.identity,
        complete=table.get("complete", True),
        parameters=parameters,
        proves="{proof}" in arguments,
        external=True,
        forbidden=forbidden,
    )


def _placeholders(words: list[Any], known: tuple[str, ...]) -> set[str]:
    used = {placeholder for word in words for placeholder in PLACEHOLDER.findall(str(word))}
    for placeholder in used - set(known):
        raise InputError(unknown_name("placeholder", placeholder, known))
    return used


def _space(path: Path) -> tuple[Any, Any]:
    from satzilla.solvers.pcs import read_pcs

    return read_pcs(path)
