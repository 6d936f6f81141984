"""Every selector, by the name that `--selector` takes."""

from collections.abc import Callable

from satzilla.selectors.auto import Auto
from satzilla.selectors.base import Selector
from satzilla.selectors.boosting import Boosting
from satzilla.selectors.forests import CensoredForest, Pairwise, Satzilla12
from satzilla.selectors.gaussian import Boms
from satzilla.selectors.nearest import Isac, SunnySelector
from satzilla.selectors.ridge import Satzilla07, Satzilla09
from satzilla.selectors.static import SingleBest, StaticSchedule
from satzilla.solvers.errors import InputError

SELECTORS: dict[str, Callable[..., Selector]] = {
    "auto": Auto,
    "single-best": SingleBest,
    "static": StaticSchedule,
    "satzilla-07": Satzilla07,
    "satzilla-09": Satzilla09,
    "forest": CensoredForest,
    "xgboost": Boosting,
    "boms": Boms,
    "pairwise": Pairwise,
    "satzilla-12": Satzilla12,
    "sunny": SunnySelector,
    "isac": Isac,
}


def make_selector(name: str = "auto", seed: int = 0) -> Selector:
    """An unfitted selector with its default settings."""
    if name not in SELECTORS:
        raise InputError(f"unknown selector {name!r}; choose from {', '.join(SELECTORS)}")
    return SELECTORS[name](seed=seed)
