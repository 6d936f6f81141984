"""What a CSV cell means: a number as some country writes it, a word for no number, or a name."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MISSING_WORDS = frozenset({"", "?", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "missing"})
FAILURE_WORDS = frozenset(
    {"timeout", "timedout", "to", "t/o", "tle", "∞", "memout", "mo", "m/o", "oom", "crash", "crashed", "error"}
    | {"fail", "failed", "killed", "abort", "wrong", "unknown", "unsolved", "indeterminate", "other", "notapplicable"}
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \xa0\u202f’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \xa0\u202f’]\d{3})+(,\d*)?"),
}
_PLAIN = {mark: re.compile(rf"\d+([{mark}]\d*)?") for mark in ".,"}
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@lru_cache(maxsize=1024)
def word(cell: str) -> str:
    """A heading or keyword, less the differences of spelling that do not matter."""
    return re.sub(r"(?<=\w)[ _.-]+(?=\w)", "", cell.strip().lower())


def parse_number(cell: str, mark: str) -> float | None:
    """The value of a cell whose decimal mark is `mark`, or None if it is not a number."""
    text = cell.strip().replace("−", "-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return None
    try:
        return float(text.replace(mark, "."))
    except ValueError:
        return None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number that can be read in only one way. 1,234 and 12 can be read in both."""
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if parse_number(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def read_number(cell: str, mark: str | None) -> float:
    """NaN for a missing value and inf for a failure, such as `timeout` or `>5000`. Else raises a worded ValueError."""
    if _PLAIN[mark or "."].fullmatch(cell):
        return float(cell.replace(",", "."))
    if (keyword := word(cell)) in MISSING_WORDS:
        return math.nan
    if keyword in FAILURE_WORDS or keyword.startswith(">"):
        return math.inf
    if (value := parse_number(cell, mark or ".")) is None:
        if parse_number(cell, "." if mark == "," else ",") is not None:
            raise ValueError(f"{cell!r} has another decimal mark than the numbers above it")
        raise ValueError(f"{cell[:60]!r} is not a number")
    if mark is None and "," in cell:
        raise ValueError(f"the comma in {cell!r} may mark decimals or thousands; write the number without it")
    return value


def plain_name(name: str) -> str:
    """An instance's name, less what differs between systems: accents' code points, kinds of space and of slash."""
    return unicodedata.normalize("NFKC", name).replace("\\", "/").removeprefix("./")


def protect(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return "'" + name if _FORMULA.match(name) else name


def read_name(cell: str) -> str:
    """The inverse of `protect`."""
    name = cell.strip()
    return name[1:] if name.startswith("'") and _FORMULA.match(name) else name
