"""95% percentile bootstrap intervals for many means over instances at once."""

import numpy as np

from satzilla.evaluation import RESAMPLES, Estimate

_BATCH_CELLS = 10_000_000


def estimate_means(*tables: np.ndarray, seed: int) -> list[list[Estimate]]:
    """For each table with a row an instance, the mean of each column. All share the same resamples."""
    instances = len(tables[0])
    mean = np.concatenate([table.mean(axis=0) for table in tables])
    # Single precision halves the time, and is ample for distances from the mean.
    centred = np.hstack([(table - table.mean(axis=0)).astype(np.float32) for table in tables])
    rng, shifts = np.random.default_rng(seed), []
    for batch in np.array_split(range(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * instances // _BATCH_CELLS)):
        counts = [np.bincount(rng.integers(instances, size=instances), minlength=instances) for _ in batch]
        shifts.append(np.array(counts, np.float32) @ centred / instances)
    low, high = mean + np.percentile(np.vstack(shifts), [2.5, 97.5], axis=0)
    low[np.abs(low) < 1e-5 * (high - low)] = 0  # whether an interval holds 0 must not hang on rounding
    estimates = map(Estimate, mean.tolist(), low.tolist(), high.tolist())
    return [[next(estimates) for _ in range(table.shape[1])] for table in tables]


def as_count(share: Estimate, instances: int) -> Estimate:
    """From the mean of a mask to how many it picks."""
    return Estimate(*(round(end * instances) for end in (share.value, share.low, share.high)))
