"""Selectors: scikit-learn estimators that learn a policy from a scenario."""

from satzilla.selectors.base import Selector
from satzilla.selectors.table import SELECTORS, make_selector

__all__ = ["SELECTORS", "Selector", "make_selector"]
