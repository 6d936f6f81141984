"""Reading a network, whose content tells its format."""

import os
import re

from satzilla.solvers.files import StrPath
from satzilla.solvers.mpe.bif import STARTS_LIKE_BIF, parse_bif
from satzilla.solvers.mpe.evidence import Evidence, with_evidence
from satzilla.solvers.mpe.network import Network
from satzilla.solvers.mpe.uai import parse_uai
from satzilla.solvers.mpe.words import Text


def read_network(path: StrPath, evidence: Evidence | None = None) -> Network:
    """Read a UAI or BIF file, plain or compressed, or standard input for `-`."""
    source = Text(path)
    network = parse_bif(source) if STARTS_LIKE_BIF.match(source.text) else parse_uai(source)
    return network if evidence is None else with_evidence(network, evidence)


def evidence_beside(path: StrPath) -> str | None:
    """By the competitions' custom, that of `x.uai` or `x.uai.gz` is in `x.uai.evid`."""
    name = os.fspath(path)
    return next(filter(os.path.isfile, (f"{name}.evid", re.sub(r"(?i)\.(gz|bz2|xz)$", "", name) + ".evid")), None)


def read_instance(path: StrPath, ignore_header: bool = False) -> Network:
    """A member of a set of networks, with the evidence that lies beside it."""
    return read_network(path, evidence_beside(path))
