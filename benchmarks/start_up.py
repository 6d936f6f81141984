"""Time `satzilla solve` on an easy file against the imports that any solver in Python would need.

python benchmarks/start_up.py [FILE]
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

REPEATS = 40
EASY = Path(__file__).parents[1] / "data/examples/colouring/1.cnf.gz"


def seconds(words: list[str]) -> float:
    start = time.perf_counter()
    assert subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode in (0, 10, 20)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=str(EASY))
    solve = [str(Path(sys.executable).with_name("satzilla")), "solve", parser.parse_args().file]
    imports = [sys.executable, "-c", "import numpy, pysat.solvers, click"]
    pairs = [(seconds(solve), seconds(imports)) for _ in range(REPEATS)]
    ours, floor = map(statistics.median, zip(*pairs, strict=True))
    print(f"solve {1000 * ours:.0f} ms, imports {1000 * floor:.0f} ms: {ours / floor:.2f}x (medians of {REPEATS})")
