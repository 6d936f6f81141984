"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]  # the stage, the amount done, and the stage's total


def silent(stage: str, done: float, total: float) -> None:
    pass
