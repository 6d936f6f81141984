"""ASlib scenarios (Bischl et al., AIJ 237, 2016): a folder with a YAML description and ARFF tables."""

from satzilla.tables.aslib.reader import read_aslib

__all__ = ["read_aslib"]
