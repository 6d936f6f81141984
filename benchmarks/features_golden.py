"""Compare our features with values from the reference SATzilla extractor.

python benchmarks/features_golden.py GOLDEN.csv CNF_FOLDER

The CSV has a column `path`, relative to the folder, and a column for each feature.
"""

import argparse
import csv
from pathlib import Path

from satzilla.features import GROUPS, Extractor
from satzilla.solvers.dimacs import read_dimacs

TOLERANCE = 2e-9  # the reference prints nine decimals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golden", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    rows = list(csv.DictReader(arguments.golden.read_text().splitlines()))
    columns = set(rows[0]) - {"path"}
    wrong, worst = set(), 0.0
    for row in rows:
        extractor, ours = Extractor(read_dimacs(arguments.folder / row["path"])), {}
        for group in GROUPS.values():
            if columns.intersection(group.features):
                ours.update(zip(group.features, extractor.compute(group.name).values, strict=True))
        for name in sorted(columns):
            error = abs(ours.get(name, float("inf")) - float(row[name]))
            worst = max(worst, error)
            if not error <= TOLERANCE:
                wrong.add(name)
                print(f"{row['path']}: {name} is {ours.get(name)}, not {row[name]}")
    print(f"{len(columns - wrong)} of {len(columns)} columns match on {len(rows)} files; largest error {worst:.1e}")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
