"""Search spaces, configurators and their surrogate, and the Hydra loop."""
