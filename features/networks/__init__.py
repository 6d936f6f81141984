"""The feature groups of Bayesian and Markov networks."""
