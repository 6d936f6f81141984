"""What a search leaves for its user: the ablation, the trajectory and the solver file."""
