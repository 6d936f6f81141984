"""Replay `train`'s rounds on recorded runs: their solver time against the full table's, and the PAR10 that results.

    python benchmarks/cheap_training.py ASLIB_FOLDER...

In each fold the rounds see only the training instances, a run that is repeated under a higher cap is paid in full
again, and the selector is scored on the held-out instances' true runtimes.
"""

import argparse
from dataclasses import replace

import numpy as np

from satzilla.collection.rounds import replay_rounds
from satzilla.evaluation import assign_folds
from satzilla.scenario import par
from satzilla.schedule import simulate
from satzilla.selectors import make_selector
from satzilla.tables.aslib import read_aslib


def compare(folder: str) -> tuple[float, float]:
    """Cheap training's solver time and PAR10, each as a share of full training's."""
    scenario = replace(read_aslib(folder), answers=None)
    assert scenario.cutoff
    folds = assign_folds(scenario)
    seconds, costs = np.zeros(2), np.zeros(2)
    for fold in np.unique(folds):
        full, held_out = scenario.rows(folds != fold), scenario.rows((folds == fold) & scenario.solvable)
        cheap, paid = replay_rounds(full)
        seconds += paid, np.minimum(full.runtimes, scenario.cutoff).sum()
        for side, runs in enumerate((cheap, full)):
            schedules = make_selector("auto").fit(runs).predict(held_out)
            costs[side] += par(simulate(held_out, schedules).seconds, scenario.cutoff).sum()
    return seconds[0] / seconds[1], costs[0] / costs[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    results = []
    print(f"{'':24}solver time   PAR10")
    for folder in parser.parse_args().folders:
        results.append(compare(folder))
        print(f"{folder.rstrip('/').rpartition('/')[2]:24}{results[-1][0]:10.2f}x{results[-1][1]:7.2f}x", flush=True)
    time_share, par_share = np.exp(np.log(results).mean(axis=0))
    print(f"{'geometric mean':24}{time_share:10.2f}x{par_share:7.2f}x")
