"""Small scenarios for the analysis tests."""

import numpy as np

from satzilla.scenario import FeatureStep, Scenario

AWKWARD_NAMES = ("</script><img src=x onerror=alert(1)>", "=1+1", r"$\bad{x}_%&#~^$", "[red]<b>&amp;\x1b[2J", "_a--b")


def table(runtimes, cutoff=10.0, solvers=None, **fields):
    runtimes = np.array(runtimes, float)
    instances = tuple(f"i{row}" for row in range(len(runtimes)))
    solvers = solvers or tuple("abcdefghijklmnopqrstuvwxyz"[: runtimes.shape[1]])
    return Scenario("test", instances, solvers, runtimes, cutoff, **fields)


def awkward():
    rng = np.random.default_rng(0)
    runtimes = 10 ** rng.uniform(-2, 1.6, (40, len(AWKWARD_NAMES)))
    runtimes[0, 0] = 0
    families = tuple(AWKWARD_NAMES[row % 2] for row in range(40))
    return table(np.where(runtimes < 10, runtimes, np.inf), solvers=AWKWARD_NAMES, families=families)


def specialists(rows=120):
    """`left` and `right` each solve the half that the feature `side` shows, too slowly to be run in turn."""
    rng = np.random.default_rng(0)
    side = np.arange(rows) % 2
    runtimes = np.column_stack([np.where(side, np.inf, 7), np.where(side, 7, np.inf), np.full(rows, np.inf)])
    return table(
        runtimes,
        solvers=("left", "right", "useless"),
        feature_names=("noise", "side"),
        features=np.column_stack([rng.random(rows), side]),
        steps=(FeatureStep("all", ("noise", "side")),),
        default_steps=("all",),
        step_costs=np.full((rows, 1), 0.25),
        folds=np.arange(rows) % 3 + 1,
    )
