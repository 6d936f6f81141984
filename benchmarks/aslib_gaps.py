"""The closed gap of selectors on ASlib scenarios, out of fold on each scenario's own folds, feature costs paid.

python benchmarks/aslib_gaps.py ASLIB_FOLDER... [--selectors auto,sunny] [--seed N] [--schedules DIR]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from satzilla.api.evaluate import write_schedules
from satzilla.evaluation import cross_validate
from satzilla.selectors import SELECTORS
from satzilla.tables.aslib import read_aslib

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--selectors", default="auto", help="names with commas between, or all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--schedules", type=Path, help="a folder for the schedules, to score them with another tool")
    arguments = parser.parse_args()
    scenarios = {folder.name: read_aslib(folder) for folder in arguments.folders}
    for selector in SELECTORS if arguments.selectors == "all" else arguments.selectors.split(","):
        gaps = []
        for name, scenario in scenarios.items():
            started = time.process_time()
            result = cross_validate(scenario, selector, seed=arguments.seed)
            seconds, gap = time.process_time() - started, result.portfolio.closed_gap
            assert gap, f"the single best solver of {name} leaves no gap"
            gaps.append(gap.value)
            interval = f"[{gap.low:.2f}, {gap.high:.2f}]"
            print(f"{selector:12} {name:18} {gap.value:6.3f} {interval:14} {seconds:6.1f} CPU s", flush=True)
            if arguments.schedules:
                arguments.schedules.mkdir(parents=True, exist_ok=True)
                write_schedules(result, arguments.schedules / f"{selector}-{name}.json")
        print(f"{selector:12} {'mean':18} {np.mean(gaps):6.3f}", flush=True)
