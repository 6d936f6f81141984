"""One instance's schedule from weighted examples: share out the time, then put the pieces in order."""

from typing import NamedTuple

import numpy as np

from satzilla.policy.model import Turns, require, require_numbers

UNITS = 32  # the time is shared out in this many equal parts
CRUMBS = 2.0 ** np.arange(-11, -5)  # shares below one unit, which any solver may get
OVERHEAD = 0.02  # the share charged for each turn, so that no solver is started for next to nothing
QUITTER_PERSISTENCE, QUITTER_UNITS = 0.25, 4
SHARES = np.concatenate([np.arange(UNITS + 1) / UNITS, CRUMBS])
_TRANSFERS = np.array([1, 2, 4, 8, 14, 22, UNITS])
_ASCENDING = np.argsort(SHARES)


class Runs(NamedTuple):
    """Recorded runs, by solver and example, each blurred into a distribution for instances like that example.

    A solver's chance to fail within t seconds is q = (1 + (t / time)^(1 / blur))^-tail (a Burr distribution). A tail
    of 1 is logistic noise on a solved run's log time, a small one a stopped run that may yet finish, 0 a hopeless one.

    The new instance may be harder for all solvers at once, so their failures are not independent. They are joined by
    the Archimedean copula whose generator is the squared odds of success: each solver's `push` (1/q - 1)^2 adds up,
    and all fail with chance 1 / (1 + sqrt(sum)). Under it, splitting the time between look-alikes is a loss.
    """

    log_times: np.ndarray
    tails: np.ndarray
    blur: float
    persistence: np.ndarray  # by solver: the share of a turn that it uses when it fails, below 1 if it gives up early

    def among(self, examples: np.ndarray) -> "Runs":
        return self._replace(log_times=self.log_times[:, examples], tails=self.tails[:, examples])

    def pushes(self, seconds: np.ndarray) -> np.ndarray:
        """By solver, length and example, for a row of lengths for each solver."""
        lengths = np.log(np.maximum(seconds, 1e-30), dtype=np.float32)
        table = np.subtract(lengths[:, :, None], self.log_times[:, None, :], order="C")
        table *= np.float32(1 / self.blur)
        np.exp(table.clip(-30, 30, out=table), out=table)
        table += 1
        np.log(table, out=table)
        table *= self.tails[:, None, :]
        np.exp(table, out=table)
        table -= 1
        return np.square(table, out=table)

    def check(self, solvers: int, examples: int) -> None:
        require_numbers(self.log_times, solvers, examples)
        require_numbers(self.tails, solvers, examples)
        require_numbers(self.persistence, solvers)
        require(self.blur > 0 and (self.persistence > 0).all(), "recorded runs")
        require(self.tails.min() >= 0 and self.tails.max() <= 1, "recorded runs")


def failure(pushes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance to fail, for sums of pushes whose last axis is the examples."""
    chance = np.sqrt(pushes)
    chance += 1
    return np.reciprocal(chance, out=chance) @ weights


def plan_turns(
    runs: Runs, weights: np.ndarray, left: float, spent: np.ndarray, resumes: bool, general: float = 0
) -> Turns:
    """Turns that fill about `left` seconds, given that each solver has failed for the time that it has `spent`.

    `general` is the least share of the time for solver 0.
    """
    lengths = spent[:, None] + SHARES * left if resumes else np.maximum(spent[:, None], SHARES * left)
    pushes, weights = runs.pushes(lengths), weights.astype(np.float32)
    # A solver that soon gives up costs next to nothing, so it needs no units: the others plan for its failure.
    quitters, settled = runs.persistence < QUITTER_PERSISTENCE, pushes.copy()
    settled[quitters] = pushes[quitters, QUITTER_UNITS, None]
    units = _share_out(settled, weights, round(general * UNITS))
    pieces = _in_order(pushes, weights, units, runs.persistence)
    pieces = _with_every_quitter(pieces, quitters) if resumes else _one_turn_each(pieces, pushes, weights)
    return [(solver, share * left) for solver, share in pieces]


def _share_out(pushes: np.ndarray, weights: np.ndarray, reserved: int) -> np.ndarray:
    """Units for each solver: all for the best, then the best transfer between two solvers while any helps."""
    solvers = np.arange(len(pushes))
    apart = 1 - np.eye(len(solvers), dtype=np.float32)
    least, free = np.where(solvers == 0, reserved, 0), UNITS - reserved
    alone = failure(apart @ pushes[solvers, least] + pushes[solvers, least + free], weights)
    units = least + np.where(solvers == alone.argmin(), free, 0)
    chance = alone.min()
    for _ in range(UNITS):
        donors, held = np.flatnonzero(units > least), pushes[solvers, units]
        moves = np.array(
            sorted({(d, min(t, units[d] - least[d])) for d in donors.tolist() for t in _TRANSFERS.tolist()})
        )
        donor, amount = moves.T
        # Sums of the others, not differences from the total: pushes span too many orders of magnitude.
        sums = ((apart[donors, None] * apart) @ held)[donors.searchsorted(donor)]
        sums += pushes[donor, units[donor] - amount][:, None]
        sums += pushes[solvers, np.minimum(units + amount[:, None], UNITS)]
        chances = failure(sums, weights)
        chances[np.arange(len(moves)), donor] = np.inf
        move, taker = divmod(int(chances.argmin()), len(solvers))
        if not chances[move, taker] < chance * 0.998:
            break
        chance = chances[move, taker]
        units[donor[move]] -= amount[move]
        units[taker] += amount[move]
    return units


def _in_order(pushes: np.ndarray, weights: np.ndarray, units: np.ndarray, persistence: np.ndarray) -> Turns:
    """Always the piece with the most success per second (Streeter and Golovin), until each solver has had its units."""
    most = np.maximum(units / UNITS, np.where(persistence < QUITTER_PERSISTENCE, QUITTER_UNITS / UNITS, CRUMBS[-1]))
    solver, level = np.nonzero((SHARES > 0) & (most[:, None] >= SHARES))
    held, had = pushes[:, 0].copy(), np.zeros(len(pushes))
    apart = 1 - np.eye(len(pushes), dtype=np.float32)
    chance, pieces = failure(held.sum(axis=0), weights), list[tuple[int, float]]()
    while (had < units / UNITS).any():
        more = SHARES[level] - had[solver]
        chances = failure((apart @ held)[solver] + pushes[solver, level], weights)
        rates = (chance - chances) / (more * persistence[solver] + OVERHEAD)
        # Where nothing is expected to help, the units are still handed out, in as few pieces as can be.
        best = int(rates.argmax() if rates.max() > 1e-4 * chance else (more * (units[solver] > 0)).argmax())
        chosen, chance = int(solver[best]), chances[best]
        pieces.append((chosen, float(more[best])))
        held[chosen], had[chosen] = pushes[chosen, level[best]], SHARES[level[best]]
        ahead = SHARES[level] > had[solver]
        solver, level = solver[ahead], level[ahead]
    return pieces


def _with_every_quitter(pieces: Turns, quitters: np.ndarray) -> Turns:
    """Each gets its turn once the others have had as long, since it may know a structure that no neighbour had."""
    turn = QUITTER_UNITS / UNITS
    others = np.cumsum([share * ~quitters[solver] for solver, share in pieces])
    early = int(others.searchsorted(turn)) + 1
    had = np.bincount([s for s, _ in pieces[:early]], [share for _, share in pieces[:early]], len(quitters))
    owed = [(int(solver), float(turn - had[solver])) for solver in np.flatnonzero(quitters & (had < turn))]
    return [*pieces[:early], *owed, *(piece for piece in pieces[early:] if not quitters[piece[0]])]


def _one_turn_each(pieces: Turns, pushes: np.ndarray, weights: np.ndarray) -> Turns:
    """For solvers that restart: join each one's pieces, and order them by success per second of expected use."""
    totals = np.zeros(len(pushes))
    for solver, share in pieces:
        totals[solver] += share
    solvers, shares = np.flatnonzero(totals), SHARES[_ASCENDING]
    others = (1 - np.eye(len(pushes), dtype=np.float32))[solvers] @ pushes[:, 0]
    curves = failure(others[:, None] + pushes[solvers[:, None], _ASCENDING], weights)
    used = np.cumsum((curves[:, 1:] + curves[:, :-1]) * np.diff(shares), axis=1)
    each, levels = np.arange(len(solvers)), shares.searchsorted(totals[solvers])
    rates = (curves[:, 0] - curves[each, levels]) / used[each, levels - 1]
    return [(solver, float(totals[solver])) for solver in solvers[np.argsort(-rates)].tolist()]
