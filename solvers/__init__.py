"""Formulas, solvers, and the machinery that runs them under limits and stores the results."""
