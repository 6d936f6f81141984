"""BOMS against greedy kernel search after 50 evaluations each, and the share of BOMS's CPU time that goes on choosing.

python benchmarks/kernel_search.py [--seeds N] [--first-seed N] [--rows N] [--data A,B]
"""

import argparse
import time

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from satzilla.gp import hellinger
from satzilla.gp.evidence import Evidence, Fit
from satzilla.gp.grammar import base_kernels, neighbours
from satzilla.gp.kernels import Kernel
from satzilla.gp.search import boms

EVALUATIONS = 50


def traffic(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Monthly counts: a rising trend, and a season that grows with it."""
    years = np.arange(rows) / 12
    season = 0.15 * np.sin(2 * np.pi * years) + 0.07 * np.cos(4 * np.pi * years + rng.uniform(0, 6))
    return years[:, None], (1 + 0.3 * years) * (1 + season) + 0.04 * rng.standard_normal(rows)


def climate(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A curved trend, a steady season, and weather that lasts some months."""
    years = np.arange(rows) / 12
    weather = np.convolve(rng.standard_normal(rows), np.hanning(9), "same")
    season = 3 * np.sin(2 * np.pi * years) + np.sin(4 * np.pi * years)
    return years[:, None], years + 0.05 * years**2 + season + 0.3 * weather + 0.1 * rng.standard_normal(rows)


def friedman(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return datasets.make_friedman1(rows, 8, noise=0.5, random_state=int(rng.integers(2**31)))


def diabetes(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    points, targets = datasets.load_diabetes(return_X_y=True)
    chosen = rng.permutation(len(points))[:rows]
    return points[chosen], targets[chosen]


def wine(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The colour intensity from the other measurements."""
    table = rng.permutation(datasets.load_wine().data)[:rows]
    return np.delete(table, 9, axis=1), table[:, 9]


DATA = {data.__name__: data for data in (traffic, climate, friedman, diabetes, wine)}


class Timed(Evidence):
    seconds = 0.0

    def fit(self, kernel: Kernel, like: Fit) -> Fit:
        started = time.process_time()
        fit = super().fit(kernel, like)
        self.seconds += time.process_time() - started
        return fit


def greedy(evidence: Evidence, start: Fit, evaluations: int, rng: np.random.Generator) -> list[Fit]:
    """Every base kernel, then all neighbours of the best kernel that has not been expanded, and so on."""
    bases, fits, expanded = base_kernels(evidence.relevance), {start.kernel: start}, set()
    level, parent = [((base,),) for base in bases], start
    while len(fits) < evaluations:
        for kernel in [kernel for kernel in level if kernel not in fits][: evaluations - len(fits)]:
            fits[kernel] = evidence.fit(kernel, parent)
        parent = max((fit for fit in fits.values() if fit.kernel not in expanded), key=lambda fit: fit.evidence)
        expanded.add(parent.kernel)
        level = list(neighbours(parent.kernel, bases))
    return list(fits.values())


def trial(search, data, rows: int, seed: int) -> tuple[float, float, float]:
    """The best log evidence, the seconds of the search, and those of its evaluations."""
    rng = np.random.default_rng(seed)
    points, targets = data(rows, rng)
    evidence = Timed(scale(points), scale(targets)[:, None], np.ones(len(points)), rng)
    start, started = evidence.learn_relevance(), time.process_time()
    fits = search(evidence, evidence.fit(start.kernel, start), EVALUATIONS, rng)
    return max(fit.evidence for fit in fits), time.process_time() - started, evidence.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--rows", type=int, default=144)
    parser.add_argument("--data", default=",".join(DATA))
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    hellinger.prepare()
    print("data       log evidence: greedy     BOMS  won : lost  CPU s: greedy  BOMS  choosing")
    for data in (DATA[name] for name in arguments.data.split(",")):
        theirs, ours = (np.array([trial(s, data, arguments.rows, seed) for seed in seeds]) for s in (greedy, boms))
        lead = ours[:, 0] - theirs[:, 0]
        print(
            f"{data.__name__:22} {theirs[:, 0].mean():8.1f} {ours[:, 0].mean():8.1f} {(lead > 0).sum():4} : "
            f"{(lead < 0).sum()} {theirs[:, 1].mean():17.1f} {ours[:, 1].mean():5.1f} "
            f"{1 - ours[:, 2].sum() / ours[:, 1].sum():9.1%}",
            flush=True,
        )
