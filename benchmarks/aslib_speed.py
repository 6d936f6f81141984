"""CPU time of a ten-fold evaluation: `auto` and `pairwise` against ASF's pairwise forests.

    python benchmarks/aslib_speed.py --asf-python PYTHON_WITH_ASF ASLIB_FOLDER...

In each fold ASF gets the features and the 12 solvers that `pairwise` starts from. Its time is that of fitting and
predicting only; ours includes subset selection, presolvers, simulation and the bootstrap. Imports count for neither.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from satzilla.evaluation import assign_folds, cross_validate
from satzilla.scenario import Scenario
from satzilla.selectors.training import Training
from satzilla.tables.aslib import read_aslib

PEER = """
import sys, time, warnings
import numpy as np, pandas as pd
from asf.selectors import PairwiseClassifier, SelectorPipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore")
data = dict(np.load(sys.argv[1]))
features, costs = (pd.DataFrame(data[name]).rename(index=str, columns=str) for name in ("features", "costs"))
started = time.process_time()
for fold, solvers in zip(np.unique(data["folds"]), data["solvers"]):
    seen = data["folds"] != fold
    pipeline = SelectorPipeline(PairwiseClassifier(budget=float(data["cutoff"])), preprocessor=[StandardScaler()])
    pipeline.fit(features[seen], costs[seen].iloc[:, solvers])
    assert len(pipeline.predict(features[~seen])) == (~seen).sum()
print(time.process_time() - started)
"""


def peer_seconds(scenario: Scenario, python: str) -> float:
    folds, whole = assign_folds(scenario), Training.of(scenario)
    covers = [Training.of(scenario.rows(folds != fold)).scenario.solvers[:12] for fold in np.unique(folds)]
    columns = [scenario.feature_names.index(name) for name in whole.features(whole.default_steps())[0]]
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(
            file.name,
            features=scenario.features[:, columns].clip(-1e30, 1e30),
            costs=scenario.costs(),
            solvers=[[scenario.solvers.index(name) for name in cover] for cover in covers],
            folds=folds,
            cutoff=scenario.cutoff or np.inf,
        )
        return float(subprocess.check_output([python, "-c", PEER, file.name]).split()[-1])


def our_seconds(scenario: Scenario, selector: str) -> float:
    cross_validate(scenario.rows(np.arange(20)), selector)  # loads the libraries and the kernel
    started = time.process_time()
    cross_validate(scenario, selector)
    return time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--asf-python", required=True)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        scenario = read_aslib(folder)
        peer = peer_seconds(scenario, arguments.asf_python)
        ours = {selector: our_seconds(scenario, selector) for selector in ("auto", "pairwise")}
        shown = ", ".join(f"{name} {seconds:.1f} s ({seconds / peer:.2f}x)" for name, seconds in ours.items())
        print(f"{folder.name}: ASF {peer:.1f} s, {shown}", flush=True)
