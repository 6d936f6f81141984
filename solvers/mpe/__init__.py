"""Most probable explanations of Bayesian and Markov networks: the files, the solvers and their parts."""
