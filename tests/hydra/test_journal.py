import errno
import io

import pytest

from satzilla.hydra.journal import Entry, Journal
from satzilla.hydra.problem import Spent
from satzilla.solvers.errors import InputError


class Disk(io.FileIO):
    full = False

    def write(self, content):
        if self.full:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(content)


def test_a_full_disk_is_named_and_earlier_entries_last(tmp_path):
    path, entry = tmp_path / "journal", Entry(Spent(1, 0.5, 0.5), {"x": 1}, None)
    disk = Disk(str(path), "a+")
    with pytest.raises(InputError, match=r"journal: cannot write.*No space"), io.BufferedRandom(disk) as file:
        journal = Journal(file)
        journal.add(entry)
        disk.full = True
        journal.add(entry)
    with path.open("a+b") as file:
        assert list(Journal(file).entries) == [entry]
