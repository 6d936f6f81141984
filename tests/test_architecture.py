"""The examples of the architecture guide are added to a copy of the package, as the guide says, and used."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from satzilla import Portfolio
from tests.commands import cnf

ROOT = Path(__file__).parents[1]
USE = """
from satzilla.cli import main
where = ["--work", "work", "--jobs", "1"]
additions = ["--solvers", "kissat,guess", "--groups", "signs", "--selector", "even", "--all-runs", "--aslib", "runs"]
assert main(["train", "formulas", *additions, *where, "-o", "p"]) == 0
assert main(["solve", "formulas/1.cnf", "--solver", "guess", "--param", "bias=0.8"]) == 10
assert main(["configure", "scenario", "--method", "nudge", *where]) == 0
"""


def test_each_addition_is_one_file_and_one_entry(tmp_path):
    def place(name):
        return tmp_path / "satzilla" / name.removeprefix("satzilla/")

    shutil.copytree(ROOT / "satzilla", tmp_path / "satzilla")
    guide = (ROOT / "docs/architecture.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", guide, re.DOTALL):
        place(name).write_text(code)
    for table, name, entry, imported in re.findall(
        r"(?m)^\| `(\w+)` \| `(\S+\.py)` \| `(.*)`( and its import)?", guide
    ):
        before = "from satzilla.selectors.even import EvenSplit\n" if imported else ""
        text = re.sub(rf"(?ms)^{table}\b.*?\n(?=[)}}]$)", rf"\g<0>{entry}\n", place(name).read_text(), count=1)
        place(name).write_text(before + text)
    for number in (1, 2):
        cnf(tmp_path / f"formulas/{number}.cnf", [[1, 2, 3], [-1, 2 + number]])
    (tmp_path / "scenario").write_text("algo = builtin:guess\ninstance_file = formulas\nruncount_limit = 6\n")
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert {slot.solver for slot in Portfolio.load(tmp_path / "p").policy.backup} == {"kissat", "guess"}
    assert ",0.8\n" in (tmp_path / "runs/feature_values.arff").read_text()  # four of five literals are positive
