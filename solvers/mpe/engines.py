"""The solvers for networks. Each simplifies the network, and then lets a search work on the core."""

import functools
from collections.abc import Callable

from satzilla.solvers.base import MPE, Answer, Engine, Outcome, Task
from satzilla.solvers.mpe import parameters
from satzilla.solvers.mpe.examples import tiny_network
from satzilla.solvers.mpe.guided import guided_search
from satzilla.solvers.mpe.hybrid import hybrid_search
from satzilla.solvers.mpe.iterated import iterated_search
from satzilla.solvers.mpe.neighbourhoods import neighbourhood_search
from satzilla.solvers.mpe.network import Network
from satzilla.solvers.mpe.ordering import sweep_levels
from satzilla.solvers.mpe.proving import prove
from satzilla.solvers.mpe.quest import Quest, Search, conditioned
from satzilla.solvers.mpe.sampling import sampling_search
from satzilla.solvers.native import fingerprint
from satzilla.solvers.parameters import Parameter, Settings

Method = Callable[[Quest, Settings], Search]


def _engine(name: str, description: str, table: tuple[Parameter, ...], method: Method, *parts: Method) -> Engine:
    """`parts` are the searches that `method` lets take turns."""

    def search(task: Task[Network]) -> Answer:
        given = conditioned(task.formula)
        if given is None:
            return Answer(Outcome.UNSAT, detail="by arc consistency")
        quest = Quest(task.formula, given, int(task.settings["elimination_size"]), task.seed)
        steps = method(quest, task.settings)
        while not quest.over:
            next(steps)
        return quest.answer()

    searches = parts or (method,)
    return Engine(
        name,
        description,
        search,
        identity=functools.cache(lambda: fingerprint(search)),
        complete=prove in searches,
        parameters=table,
        prepare=functools.partial(_prepare, searches),
        domain=MPE,
    )


def _prepare(searches: tuple[Method, ...]) -> None:
    """The first steps of each search reach all of its kernels, but for the one behind the later elimination orders."""
    table = (*parameters.ITERATED, *parameters.SAMPLING, *parameters.HYBRID)
    settings, network = {parameter.name: parameter.default for parameter in table}, tiny_network()
    given = conditioned(network)
    assert given
    sweep_levels(given.factors, 0)
    for method in searches:
        steps = method(Quest(network, given, 1, 0), settings)
        for _ in range(5 if method is prove else 3):
            next(steps)


HYBRID = _engine(
    "hybrid",
    "for networks: bbmb, GLS+ and large neighbourhood search in turns",
    parameters.HYBRID,
    hybrid_search,
    prove,
    guided_search,
    neighbourhood_search,
)
BBMB = _engine("bbmb", "for networks: branch and bound with mini-buckets", parameters.BRANCHING, prove)
GLS_PLUS = _engine("gls+", "for networks: guided local search, improved", parameters.GUIDED, guided_search)
GLS = _engine("gls", "for networks: gls+ with the original's settings", parameters.ORIGINAL_GUIDED, guided_search)
ILS = _engine("ils", "for networks: iterated local search", parameters.ITERATED, iterated_search)
G_STS = _engine("g+sts", "for networks: greedy moves and stochastic simulation", parameters.SAMPLING, sampling_search)
