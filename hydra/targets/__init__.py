"""What a configurator can tune: a solver, a wrapper program or a Python function."""
