"""What the `structure` group, and each part of it, adds to `cheap`: cross-validated, with families held out.

python benchmarks/features_selection.py ASLIB_FOLDER [--measure error|par10] [--repeats N]

The folder holds runs on CNF files with both groups' features. Every variant pays for both, so only information counts.
"""

import argparse
from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict

from satzilla.evaluation import cross_validate
from satzilla.features import GROUPS
from satzilla.scenario import Scenario
from satzilla.tables.aslib import read_aslib

PARTS = {
    "profile": ("length", "positive", "negative", "constrainedness"),
    "xors": ("xor", "equivalent"),
    "at-most-one": ("amo",),
    "gates": ("gate", "wide-gate"),
}


def without(scenario: Scenario, prefixes: tuple[str, ...]) -> Scenario:
    dropped = {name for name in GROUPS["structure"].features if name.startswith(prefixes)}
    kept = [name not in dropped for name in scenario.feature_names]
    return replace(
        scenario,
        feature_names=tuple(name for name in scenario.feature_names if name not in dropped),
        features=scenario.features[:, kept],
        steps=tuple(
            s._replace(provides=tuple(name for name in s.provides if name not in dropped)) for s in scenario.steps
        ),
        folds=None,
    )


def prediction_error(scenario: Scenario, seed: int) -> float:
    """Of each solver's log10 PAR10 relative to the solvers' mean, on unseen families. One timeout moves this little."""
    logs = np.log10(np.maximum(scenario.costs(), 0.01))
    relative, inputs = logs - logs.mean(axis=1, keepdims=True), np.nan_to_num(scenario.features, nan=-1)
    forest = ExtraTreesRegressor(60, max_features=0.3, random_state=seed)
    folds = GroupKFold(5, shuffle=True, random_state=seed)
    predicted = cross_val_predict(forest, inputs, relative, groups=scenario.families, cv=folds)
    return float(np.sqrt(np.mean((predicted - relative) ** 2)))


def par10(scenario: Scenario, seed: int) -> float:
    return cross_validate(scenario, hold_out_families=True, seed=seed).portfolio.par10.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--measure", choices=("error", "par10"), default="error")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    scenario, measure = read_aslib(arguments.folder), par10 if arguments.measure == "par10" else prediction_error
    variants = {"cheap": ("",), "cheap + structure": (), **{f"  without {part}": PARTS[part] for part in PARTS}}
    for name, prefixes in variants.items():
        figures = [measure(without(scenario, prefixes), seed) for seed in range(arguments.repeats)]
        print(f"{name:22} {np.mean(figures):.3f}  ({', '.join(f'{figure:.3f}' for figure in figures)})", flush=True)


if __name__ == "__main__":
    main()
