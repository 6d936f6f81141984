"""Reasoning that resolution lacks. Each engine answers quickly or gives up, within budgets counted in steps."""
