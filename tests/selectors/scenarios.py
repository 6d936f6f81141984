"""Small made-up scenarios whose best choices are known."""

from dataclasses import replace

import numpy as np

from satzilla.scenario import FeatureStep, Scenario


def table(runtimes, cutoff=10.0, features=None, **more):
    runtimes = np.array(runtimes, float)
    names = () if features is None else tuple(f"f{i}" for i in range(np.shape(features)[1]))
    parts = {
        "solvers": tuple("abcdefghijklmnop"[: runtimes.shape[1]]),
        "feature_names": names,
        "features": np.empty((0, 0)) if features is None else np.array(features, float),
        "steps": (FeatureStep("all", names),) if names else (),
    }
    instances = tuple(f"i{i}" for i in range(len(runtimes)))
    return Scenario("made up", instances, runtimes=runtimes, cutoff=cutoff, **parts | more)


def specialists(rows=90, seed=0, cutoff=10.0, **more):
    """Three kinds of instance, told apart by f0 and f1, each solved by one solver in 40% to 70% of the cutoff."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    runtimes = np.where(kind[:, None] == np.arange(3), rng.uniform(0.4, 0.7, (rows, 3)) * cutoff, np.inf)
    features = np.column_stack(
        [kind + rng.uniform(-0.1, 0.1, rows), (kind == 1) + rng.random(rows) / 5, rng.random(rows)]
    )
    return table(runtimes, cutoff, features, families=tuple(f"kind{k}" for k in kind), **more)


def formulas(rows=120, seed=0, cutoff=5.0):
    """Like a table of our own runs: a general solver, local search for kind 1, and algebra for kind 2."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 4 % 3
    runtimes = np.full((rows, 3), np.inf)
    runtimes[kind == 0, 0] = cutoff * 10 ** rng.uniform(-2, 0, (kind == 0).sum())
    runtimes[kind == 1, 1] = cutoff * 10 ** rng.uniform(-2, 0, (kind == 1).sum())
    runtimes[kind == 2, 2] = cutoff / 1000
    gave_up = np.isinf(runtimes) & [False, False, True]
    scenario = table(
        runtimes,
        cutoff,
        kind[:, None] + rng.uniform(0, 0.2, (rows, 6)),
        solvers=("cdcl", "walk", "algebra"),
        incomplete=frozenset({"walk", "algebra"}),
        resumes=True,
        gave_up=gave_up,
        stopped_at=np.where(gave_up, cutoff / 2000, cutoff),
        answers=tuple(np.where(kind == 1, "SAT", "UNSAT")),
    )
    return replace(scenario, step_costs=np.full((rows, 1), cutoff / 5000))


def awkward(seed):
    """Any shape that training can meet: tiny, unsolved, capped, with gaps, with or without a cutoff."""
    rng = np.random.default_rng(seed)
    rows, solvers, width = rng.choice([1, 2, 3, 7, 25]), rng.choice([1, 2, 4]), rng.choice([0, 1, 4])
    cutoff = 10.0 ** rng.integers(-2, 5)
    runtimes = cutoff * rng.choice([0, 1e-6, 0.01, 0.3, 1], (rows, solvers))
    runtimes[rng.random(runtimes.shape) < rng.choice([0, 0.5, 0.5, 1])] = np.inf
    features = rng.choice([0, 1, 2.5, -1e300, 1e300, np.nan, np.inf], (rows, width)) if width else None
    scenario = table(runtimes, cutoff, features, resumes=bool(rng.integers(2)))
    if seed % 5 == 0:
        return replace(scenario, cutoff=None, runtimes=-np.where(np.isinf(runtimes), -np.inf, runtimes), maximize=True)
    return replace(
        scenario,
        incomplete=frozenset(name for name in scenario.solvers if rng.random() < 0.4),
        stopped_at=cutoff * rng.choice([0, 0.03, 1], runtimes.shape),
        gave_up=np.isinf(runtimes) & (rng.random(runtimes.shape) < 0.2),
        step_costs=cutoff * rng.choice([0, 0.01, 2], scenario.step_costs.shape),
    )
