"""Search spaces: the vectorised `Space`, and where one can come from."""
