"""`satzilla mpe` beside toulbar2: the value that each reaches, how soon, and whether it is proved.

Usage: python benchmarks/mpe_peer.py NETWORKS... --toulbar2 PROGRAM [--seconds 10]

Both get the same UAI file and evidence, and both assignments are scored on the original tables. Times are wall seconds.
"Reach" is the time until toulbar2's final value is first met. Ours is the median of three seeds in a process that has
already started, and includes reading the file. "End" is the whole command.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from satzilla.solvers.catalog import built_in
from satzilla.solvers.instances import find_instances
from satzilla.solvers.mpe.network import Network, slack
from satzilla.solvers.mpe.reading import read_instance, read_network
from satzilla.solvers.mpe.uai import uai_text
from satzilla.solvers.running.child import Child, run_to_end


def toulbar2(program: str, files: list[Path], network: Network, seconds: int) -> tuple[float, float, float, bool]:
    """Its best value, when it was first found, when the program ended, and whether it claims a proof."""
    started, best, reached, proved = time.monotonic(), -math.inf, math.inf, False
    words = [program, *files, f"-timer={seconds}", "-s"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=files[0].parent) as process:
        lines = [(time.monotonic() - started, line) for line in process.stdout]
    for when, line in lines:
        proved |= line.startswith("Optimum")
        if re.fullmatch(r"[ \d]+\n", line):
            score = network.log_probability(np.array(line.split(), np.int64))
            best, reached = (score, when) if score > best + slack(score) else (best, reached)
    return best, reached, lines[-1][0], proved


def command(files: list[Path], network: Network, seconds: int) -> tuple[float, float, bool]:
    started = time.monotonic()
    words = [sys.executable, "-m", "satzilla", "mpe", files[0], "--evidence", files[1], "--timeout", str(seconds)]
    found = json.loads(subprocess.run([*words, "--json"], capture_output=True, check=True).stdout)
    return network.log_probability(np.array(found["assignment"] or [])), time.monotonic() - started, found["optimal"]


def time_to_reach(name: str, files: list[Path], target: float, seconds: int) -> float:
    solver = built_in(name)
    solver.engine.prepare()

    def search(seed: int) -> float:
        started, network = time.monotonic(), read_network(*files)
        solver.search(network.asking(network.question._replace(target=target)), seed)
        return time.monotonic() - started

    return statistics.median(run_to_end(Child(partial(search, seed)), seconds).result or math.inf for seed in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--toulbar2", required=True)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--solver", default="hybrid", help="whose time to reach the value is measured")
    given, ratios = parser.parse_args(), []
    print(f"{'':22}{'toulbar2: value':>16}{'reach':>8}{'end':>8} {'ours: value':>16}{'reach':>8}{'end':>8}  ratio")
    for path in find_instances(given.networks):
        network = read_instance(path)
        with tempfile.TemporaryDirectory() as folder:
            files, evidence = [Path(folder, "n.uai"), Path(folder, "n.uai.evid")], network.question.evidence
            files[0].write_text(uai_text(network))
            files[1].write_text(" ".join(map(str, [len(evidence), *np.ravel(evidence)])) + "\n")
            theirs, their_reach, their_end, their_proof = toulbar2(given.toulbar2, files, network, given.seconds)
            ours, end, proof = command(files, network, given.seconds)
            reach = time_to_reach(given.solver, files, theirs, given.seconds)
        ratios.append(min(their_reach, given.seconds) / min(reach, given.seconds))
        print(
            f"{Path(path).name:22}{theirs:16.6f}{their_reach:8.3f}{their_end:8.2f}{'*' * their_proof:1}"
            f"{ours:16.6f}{reach:8.3f}{end:8.2f}{'*' * proof:1}{ratios[-1]:7.2f}"
            + " WORSE"
            * (ours < theirs - slack(theirs)),
            flush=True,
        )
    print(
        f"* proved. Geometric mean of toulbar2's time to its value over ours: {statistics.geometric_mean(ratios):.2f}"
    )


if __name__ == "__main__":
    main()
