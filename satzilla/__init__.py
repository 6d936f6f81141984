"""A portfolio SAT solver and algorithm-selection toolkit."""
