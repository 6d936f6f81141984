"""Each `sh` block of the tutorials is run, and has to print the lines of the `text` block that follows it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import ENVIRONMENT

ROOT = Path(__file__).parents[1]
_, *TUTORIALS = (ROOT / "docs/tutorials.md").read_text().split("\n## ")
# The exit codes 10 and 20 are answers.
PRELUDE = 'set -eo pipefail\nsatzilla() { "$0" -m satzilla "$@" || [[ $1 == solve && $? == [12]0 ]]; }\n'


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda text: text.split()[0])
def test_a_tutorial_runs_as_written(tmp_path, tutorial):
    (tmp_path / "data").symlink_to(ROOT / "data")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | ENVIRONMENT | {"PATH": path, "XDG_DATA_HOME": str(tmp_path / "store")}
    steps = re.findall(r"```sh\n(.*?)```\n\n```text\n(.*?)```", tutorial, re.DOTALL)
    assert len(steps) == tutorial.count("```sh") > 0
    for commands, shown in steps:
        words = ["bash", "-c", PRELUDE + commands, sys.executable]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        for line in shown.splitlines():
            assert re.search(f"(?m)^{'.*'.join(map(re.escape, line.split('...')))}$", done.stdout), done.stdout
