"""95% percentile bootstrap intervals for many means over instances at once."""

import numpy as np

from satzilla.evaluation import RESAMPLES, Estimate

# More instances are dealt at random into this many blocks, which are resampled whole. A sum of independent blocks
# varies as the sum of their instances does, so the intervals are the same to about 1% of their width.
MAX_BLOCKS = 5000


def estimate_means(*tables: np.ndarray, seed: int) -> list[list[Estimate]]:
    """For each table with a row an instance, the mean of each column. All share the same resamples."""
    rng, instances = np.random.default_rng(seed), len(tables[0])
    blocks = min(instances, MAX_BLOCKS)
    order, bounds = rng.permutation(instances), np.arange(blocks + 1) * instances // blocks
    counts = np.array(
        [np.bincount(rng.integers(blocks, size=blocks), minlength=blocks) for _ in range(RESAMPLES)], float
    )
    sizes, estimates = counts @ np.diff(bounds), []
    for table in tables:
        means = counts @ np.add.reduceat(table[order], bounds[:-1], dtype=float) / sizes[:, None]
        estimates.append(
            list(map(Estimate, table.mean(axis=0).tolist(), *np.percentile(means, [2.5, 97.5], 0).tolist()))
        )
    return estimates


def as_count(share: Estimate, instances: int) -> Estimate:
    """From the mean of a mask to how many it picks."""
    return Estimate(*(round(end * instances) for end in (share.value, share.low, share.high)))
