"""Conflict-driven clause learning solvers, from python-sat and pycryptosat."""
