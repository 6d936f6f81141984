"""Solving one formula: following a portfolio's policy with real solvers."""
