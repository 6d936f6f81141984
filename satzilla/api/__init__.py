"""The public calls, one module a command. `satzilla` exports them by name."""
