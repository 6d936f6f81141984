"""Fitted selectors as flat arrays, evaluated with numpy alone."""

from satzilla.policy.policy import Plan, Policy

__all__ = ["Plan", "Policy"]
