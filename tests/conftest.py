import os

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path_factory, monkeypatch):
    """No test may touch the user's run store."""
    folder = tmp_path_factory.getbasetemp() / "user-data"
    monkeypatch.setattr("satzilla.solvers.store.default_folder", lambda: folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
