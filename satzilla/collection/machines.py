"""The machine types of a search whose times are kept in a journal, which unlike the store does not tell them apart."""

from pathlib import Path

from satzilla.solvers.errors import warn
from satzilla.solvers.files import StrPath, read_text, write_atomically


def note_machine(work: StrPath, search: str, machine: str, fresh: bool) -> None:
    """Add the type to those that the search has run on, and warn if there are others."""
    file = Path(work, "machines", f"{search}.txt")
    others = set(read_text(file).splitlines()) - {machine} if file.exists() and not fresh else set()
    if others:
        warn(
            f"this search has runs from {', '.join(sorted(others))}, and resuming mixes their times with those on"
            f" {machine}; --fresh starts anew"
        )
    file.parent.mkdir(exist_ok=True)
    write_atomically(file, "".join(f"{name}\n" for name in sorted({machine, *others})))
