"""Hydra: growing a portfolio by configuring solvers on what it does badly (Xu, Hoos and Leyton-Brown, 2010)."""
