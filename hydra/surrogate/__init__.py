"""The random-forest model of a configuration's cost."""
