"""ASlib scenarios (Bischl et al., AIJ 237, 2016): a folder with a YAML description and ARFF tables."""

from satzilla.tables.aslib.reader import read_aslib
from satzilla.tables.aslib.writer import check_aslib_folder, write_aslib, write_aslib_features

__all__ = ["check_aslib_folder", "read_aslib", "write_aslib", "write_aslib_features"]
