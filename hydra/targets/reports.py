"""Targets that report on themselves: limits from outside, and what a report is worth."""

import math
from collections.abc import Callable
from typing import TypeVar

from satzilla.hydra.problem import Job, Objective, Result
from satzilla.solvers.base import Outcome
from satzilla.solvers.running.child import Child
from satzilla.solvers.running.faults import run_undisturbed

T = TypeVar("T")

LARGEST_QUALITY = 1e150  # some targets report the largest float, and sums must not overflow


def with_grace(limit: float) -> float:
    """For a target that keeps to its limit itself, and needs some time before and after."""
    return 1.2 * limit + 2


def supervised(work: Callable[[], T], limit: float, allowance: float, memory_mb: float) -> tuple[T | None, Result]:
    """In a worker: what `work` returns if it ends within its allowance, and what was measured."""
    child = run_undisturbed(lambda: Child(work, memory_mb, True), allowance, lambda end: getattr(end, "failure", ""))
    assert child.outcome
    if child.outcome == Outcome.TIMEOUT:
        return None, Result(
            Outcome.TIMEOUT, limit, spent=child.seconds, detail="it ran past its cutoff and was stopped"
        )
    return child.result, Result(child.outcome, child.seconds, spent=child.seconds, detail=child.detail)


def reported(claim: Result, job: Job, objective: Objective) -> Result:
    """A success counts only with a usable number. The budget pays the greater of the reported and the measured time."""
    outcome, seconds, quality, spent, detail = claim
    if outcome.solved and not (seconds >= 0 if objective.runtime else math.isfinite(quality)):
        what = f"runtime {seconds}" if objective.runtime else f"quality {quality}"
        outcome, detail = Outcome.CRASH, f"it reported the {what}" + (f"; {detail}" if detail else "")
    if objective.runtime and outcome.solved and seconds >= objective.cutoff:
        outcome = Outcome.TIMEOUT
    seconds = seconds if seconds >= 0 else spent
    spent = max(spent, min(seconds, job.limit))
    if outcome == Outcome.TIMEOUT:
        seconds = max(job.limit, min(seconds, objective.cutoff))
    quality = math.copysign(LARGEST_QUALITY, quality) if abs(quality) > LARGEST_QUALITY else quality
    return Result(outcome, seconds, quality, spent, "" if outcome.solved else detail)
