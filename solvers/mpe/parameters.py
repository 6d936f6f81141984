"""The parameters of the solvers for networks. The defaults of the local searches are those of the GLS+ paper."""

from collections.abc import Iterable

from satzilla.solvers.parameters import Parameter, Value, when


def with_defaults(table: Iterable[Parameter], **defaults: Value) -> tuple[Parameter, ...]:
    return tuple(parameter._replace(default=defaults.get(parameter.name, parameter.default)) for parameter in table)


_ON_OFF = ("on", "off")
_ELIMINATION = Parameter(
    "elimination_size", 1000, "first eliminate the variables whose joint table is no larger", 1, 100_000, log=True
)
_START = (
    Parameter("start", "buckets", "the first assignment", choices=("buckets", "random")),
    Parameter("start_size", 100_000, "of a mini-bucket", 10, 1_000_000, log=True, active_if=when(start="buckets")),
)
_PENALTIES = (
    Parameter("objective", "log", "what a move is judged by beside the penalties", choices=("log", "none")),
    Parameter("penalty_weight", 1e4, "against log probability", 0.01, 1e5, log=True, active_if=when(objective="log")),
    Parameter("forgetting", 0.001, "1 - rho: the share of each penalty that smoothing takes", 1e-5, 0.5, log=True),
    Parameter("smoothing_interval", 200, "local optima between two smoothings", 10, 10_000, log=True),
    Parameter("caching", "on", "keep the set of variables that can improve", choices=_ON_OFF),
)
_PATIENCE = Parameter("patience", 10.0, "restart after this multiple of the steps to a try's best", 1.5, 1000, log=True)
_PROOF = (
    Parameter("bucket_size", 1024, "entries of a mini-bucket in the first round", 4, 1_000_000, log=True),
    Parameter("bucket_growth", 6.0, "from one round to the next", 2, 64, log=True),
    Parameter("branching", 1.0, "work on branch and bound, as a multiple of that on the buckets", 0.05, 20, log=True),
    Parameter("matching", "on", "make the mini-buckets of a variable agree on it", choices=_ON_OFF),
    Parameter("shifting", 0.5, "work on making the factors agree, as a multiple of that on the buckets", 0, 2),
)

GUIDED = (_ELIMINATION, *_START, *_PENALTIES)
ORIGINAL_GUIDED = with_defaults(
    GUIDED, elimination_size=1, start="random", objective="none", forgetting=0.2, caching="off"
)
ITERATED = (
    _ELIMINATION,
    *_START,
    Parameter("strength", 2, "variables that a disturbance changes, at least", 1, 50, log=True),
    Parameter("worsening", 0.01, "the chance to accept a worse local optimum", 1e-4, 1, log=True),
    _PATIENCE,
)
SAMPLING = (_ELIMINATION, *_START, Parameter("noise", 0.4, "the chance of a sampling step", 0.01, 1), _PATIENCE)
BRANCHING = with_defaults((_ELIMINATION, *_PROOF), elimination_size=512)
HYBRID = (
    *BRANCHING,
    *with_defaults((*_START, *_PENALTIES), start_size=100),
    Parameter("guided_share", 0.7, "work on GLS+, as a multiple of that on the proof", 0.01, 100, log=True),
    Parameter("neighbourhood_share", 0.5, "likewise for large neighbourhoods", 0.01, 100, log=True),
    Parameter("neighbourhood_size", 1024, "entries of a first neighbourhood's largest table", 8, 100_000, log=True),
    Parameter("neighbourhood_patience", 3, "neighbourhoods without a gain that end a climb", 1, 100, log=True),
)
