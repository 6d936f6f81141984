import runpy

import pytest

from satzilla.solvers.native import fingerprint

MODULE = """
from typing import NamedTuple

FACTOR = 2

def helper(x, *, shift=3):
    return x * FACTOR + shift

class Table(NamedTuple):
    size: int = 4

    @classmethod
    def blank(cls):
        return cls(5)  # a comment

    @property
    def doubled(self):
        return helper(self.size) + 6

    def unused(self):
        return 7

def search(task):
    return Table.blank().doubled + 8
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [*((digit, "9", True) for digit in "234568"), ("7", "9", False), ("a comment", "other words", False)],
)
def test_an_edit_changes_the_identity_if_the_code_reaches_it(tmp_path, old, new, matters):
    def identity(name, text):
        (tmp_path / name).write_text(text)
        return fingerprint(runpy.run_path(tmp_path / name, run_name="satzilla.trial")["search"])

    assert (identity("old.py", MODULE) != identity("new.py", MODULE.replace(old, new))) == matters
