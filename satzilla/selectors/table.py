"""Every selector, by the name that `--selector` takes."""

from collections.abc import Callable

from satzilla.selectors.auto import Auto
from satzilla.selectors.base import Selector
from satzilla.selectors.static import SingleBest, StaticSchedule
from satzilla.solvers.errors import InputError

SELECTORS: dict[str, Callable[..., Selector]] = {
    "auto": Auto,
    "single-best": SingleBest,
    "static": StaticSchedule,
}


def make_selector(name: str = "auto", seed: int = 0) -> Selector:
    """An unfitted selector with its default settings."""
    if name not in SELECTORS:
        raise InputError(f"unknown selector {name!r}; choose from {', '.join(SELECTORS)}")
    return SELECTORS[name](seed=seed)
