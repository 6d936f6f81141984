"""The CPU time of reading files and computing `cheap` or `base`, side by side with gbdc's base features.

python benchmarks/features_speed.py FOLDER_OF_PLAIN_CNF --peer PYTHON_WITH_GBDC

Both run in warm processes, in turn, and each figure is the best of the rounds. Files that gbdc refuses are left out.
"""

import argparse
import json
import subprocess
import time

from satzilla.features import Extractor, prepare, resolve_groups
from satzilla.solvers.dimacs import read_dimacs
from satzilla.solvers.instances import find_instances

PEER = """
import gbdc, json, sys, time
seconds = {}
for path in json.load(sys.stdin):
    start = time.process_time()
    try:
        gbdc.extract_base_features(path)
    except RuntimeError:
        continue
    seconds[path] = time.process_time() - start
print(json.dumps(seconds))
"""


def peer_seconds(python: str, paths: list[str]) -> dict[str, float]:
    done = subprocess.run([python, "-c", PEER], input=json.dumps(paths), capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def our_seconds(preset: str, paths: list[str]) -> float:
    groups, start = resolve_groups(preset), time.process_time()
    for path in paths:
        extractor = Extractor(read_dimacs(path))
        if failed := [group for group in groups if extractor.compute(group).status not in ("ok", "presolved")]:
            raise SystemExit(f"{path}: {failed} failed")
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--peer", required=True)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    paths = find_instances(arguments.folder)
    prepare("base")
    read_dimacs(paths[0])
    rounds = []
    for _ in range(arguments.rounds):
        peer = peer_seconds(arguments.peer, paths)
        rounds.append([sum(peer.values()), *(our_seconds(preset, list(peer)) for preset in ("cheap", "base"))])
    best = [min(column) for column in zip(*rounds, strict=True)]
    print(f"{len(peer)} of {len(paths)} files")
    for name, seconds in zip(("gbdc", "cheap", "base"), best, strict=True):
        print(f"{name:6} {seconds:6.2f} s {seconds / best[0]:5.2f}x")


if __name__ == "__main__":
    main()
