import pytest

from satzilla.solvers.errors import InputError
from satzilla.solvers.instances import find_instances, identify
from tests.commands import cnf


def test_folders_lists_and_files_each_once(tmp_path):
    files = [cnf(tmp_path / name, [[1]]) for name in ("set/a b.cnf", "set/deep/é.CNF", "plain.txt")]
    cnf(tmp_path / "set/._a b.cnf", [[1]])
    (tmp_path / "set/notes.md").write_text("no formula")
    (tmp_path / "set/deep/loop").symlink_to(tmp_path / "set")
    (tmp_path / "list.txt").write_bytes('\ufeff# mine\r\n"set/a b.cnf"\r\n\r\nset\\deep\\é.CNF \r\n'.encode())
    assert find_instances(tmp_path / "list.txt") == list(map(str, files[:2]))
    assert find_instances([tmp_path / "set", tmp_path / "list.txt", files[2]]) == list(map(str, files))


def test_a_list_names_its_missing_file(tmp_path):
    (tmp_path / "list").write_text(f"{cnf(tmp_path / 'a.cnf', [[1]])}\nb.cnf\n")
    with pytest.raises(InputError, match=r"list, line 2: no such file: 'b\.cnf'"):
        find_instances(tmp_path / "list")


def test_a_file_that_changes_is_noticed(tmp_path):
    instance = identify(str(cnf(tmp_path / "a.cnf", [[1]])))
    cnf(tmp_path / "a.cnf", [[-1]])
    with pytest.raises(InputError, match="changed"):
        instance.formula()
