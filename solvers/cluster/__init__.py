"""Runs on the workers of a Dask cluster. It needs the `cluster` extra, and is imported only when one is asked for."""
