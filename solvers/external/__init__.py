"""Solvers that the user brings: a command, declared in a TOML file."""
