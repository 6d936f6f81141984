"""The most probable explanation of one network."""

import time
from collections.abc import Mapping

from satzilla.api.solve import check_limits
from satzilla.portfolio import Portfolio
from satzilla.solvers.files import StrPath
from satzilla.solvers.mpe.evidence import Evidence, with_evidence
from satzilla.solvers.mpe.network import Network
from satzilla.solvers.mpe.reading import read_network
from satzilla.solvers.running.launcher import call_in_launcher
from satzilla.solving.explaining import Explanation, explain_here
from satzilla.solving.solution import Request


def mpe(
    model: StrPath | Network,
    evidence: Evidence | None = None,
    *,
    timeout: float | None = None,
    portfolio: Portfolio | StrPath | None = None,
    solver: str | None = None,
    parameters: Mapping[str, object] | None = None,
    seed: int = 0,
    memory: int | None = None,
    solver_file: StrPath | None = None,
) -> Explanation:
    """The most probable assignment of a UAI or BIF file, or of what `read_network` returned.

    `evidence` is a file, or a mapping from variables to values, each by its index or its name in a BIF file. It adds to
    any that `read_network` was given. Evidence that is proved impossible raises `ImpossibleEvidenceError`.
    The search ends once an assignment is proved optimal, and otherwise at `timeout` wall seconds, or after 30 s without
    one. `memory` is in megabytes.

    The work is done in a helper process that is kept between calls. It is safe to call from several threads.
    """
    started = time.monotonic()
    check_limits(timeout, memory, 1, seed)
    network = model if isinstance(model, Network) else read_network(model)
    network = network if evidence is None else with_evidence(network, evidence)
    request = Request(portfolio, solver, parameters, timeout, seed=int(seed), memory=memory, solver_file=solver_file)
    return call_in_launcher(_explain, network, request, started)


def _explain(network: Network, request: Request, started: float) -> Explanation:
    return explain_here(lambda: network, request, started)
