"""Marginal and Shapley values side by side with ASF's: the CPU time of one call, and the largest difference.

    python benchmarks/analysis_peer.py PYTHON_WITH_ASF ASLIB_SCENARIO...

ASF needs plotly for this. Our call also finds the intervals, clusters, best portfolios and results by group.
"""

import argparse
import json
import subprocess
import time

from satzilla.analysis.oracle import analyze_runs
from satzilla.tables.aslib import read_aslib

PEER = """
import json, sys, time
import pandas
from asf.analysis.performance_analysis import compute_contribution_values

costs, solvers, penalty = json.load(sys.stdin)
frame = pandas.DataFrame(costs, columns=solvers)
start = time.process_time()
values = compute_contribution_values(frame, budget=penalty)
json.dump([time.process_time() - start, values], sys.stdout)
"""


def compare(python: str, folder: str) -> None:
    scenario = read_aslib(folder)
    assert scenario.cutoff
    start = time.process_time()
    analysis = analyze_runs(scenario)
    ours = time.process_time() - start
    costs = analysis.scenario.costs()
    question = json.dumps([costs.tolist(), scenario.solvers, 10 * scenario.cutoff])
    theirs, peer = json.loads(subprocess.check_output([python, "-c", PEER], input=question, text=True))
    difference = max(
        abs(getattr(result, measure).value - peer[f"{measure}s"][name])
        for name, result in analysis.solvers.items()
        for measure in ("marginal", "shapley")
    )
    print(f"{scenario.name:12} ours {ours:.3f} s, ASF {theirs:.3f} s: {theirs / ours:.1f}x; differ by {difference:.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("folders", nargs="+")
    given = parser.parse_args()
    for folder in given.folders:
        compare(given.python, folder)
