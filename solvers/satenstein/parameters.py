"""The engine's parameter table. The defaults are probSAT."""

from satzilla.solvers.parameters import Parameter, when

# Kernels know a choice by its position.
STEPS = ("clause", "saps", "paws", "ddfw", "gsat")
CLAUSE, SAPS, PAWS, DDFW, GSAT = range(5)
HEURISTICS = ("probsat", "walksat", "vw1", "vw2", "novelty", "rnovelty", "sparrow", "captainjack")
PROBSAT, WALKSAT, VW1, VW2, NOVELTY, RNOVELTY, SPARROW, CAPTAIN_JACK = range(8)
PREFERENCES = ("off", "random", "oldest", "fewest_flips", "best")
OFF, RANDOM, OLDEST, FEWEST_FLIPS, BEST = range(5)
WEIGHTINGS = ("off", "gnovelty", "sparrow", "paws")
GNOVELTY_WEIGHTS, SPARROW_WEIGHTS, PAWS_WEIGHTS = range(1, 4)

JACK_LENGTHS = {"binary": "2", "ternary": "3", "medium": "4 to 9", "long": "10 or more"}
JACK_STEPS = ("greedy", "diverse", "mixed")
JACK_GREEDY = {
    "score": "make less break",
    "make": "make",
    "break": "a low break",
    "relative": "make and break as shares of the occurrences",
    "ratio": "make over make plus break",
    "sparrow_score": "Sparrow's score term",
}
JACK_DIVERSE = {
    "flat": "no preference",
    "random": "a random number",
    "age": "age",
    "sparrow_age": "Sparrow's age term",
    "not_newest": "not being the clause's latest flip",
    "flips": "few flips",
    "passed": "times passed over since the last flip",
}

_SWITCH = ("off", "on")
_CLAUSE = when(step="clause")
_WALKSAT = when(heuristic=("walksat", "vw1", "vw2"))
_NOISY = _WALKSAT + when(heuristic=("novelty", "rnovelty"))
_SAPS = when(step="saps")
_DDFW = when(step="ddfw")
_JACK = when(heuristic="captainjack")
_GIVEN_SPARROW = when(sparrow_constants="given")
_DIVERSIFYING = when(diversify=PREFERENCES[RANDOM:BEST])


def _choice(name: str, choices: tuple[str, ...], phrase: str, active_if: tuple = ()) -> Parameter:
    return Parameter(name, choices[0], phrase, choices=choices, active_if=active_if)


def _number(name: str, default: float, low: float, high: float, phrase: str, active_if: tuple) -> Parameter:
    """Ranges that span a factor of 100 are searched on a log scale."""
    return Parameter(name, default, phrase, low, high, log=0 < 100 * low <= high, active_if=active_if)


# fmt: off
PARAMETERS = (
    _choice("step", STEPS, "pick in one false clause, or among all variables as SAPS, PAWS, DDFW or GSAT does"),
    _choice("heuristic", HEURISTICS, "how to pick in a false clause", _CLAUSE),
    _choice("promising", PREFERENCES, "which promising variable to flip instead, if there is one", _CLAUSE),
    _choice("weighting", WEIGHTINGS, "how clause weights change when no variable is promising", _CLAUSE),
    _choice("ties", ("oldest", "random", "fewest_flips"), "which of equally good variables to flip",
            when(step=STEPS[SAPS:]) + when(promising="best") + when(heuristic=("novelty", "rnovelty"))),
    _choice("start", ("random", "polarity"), "first values: even odds, or leaning to each variable's commoner sign"),
    _choice("restart", _SWITCH, "start afresh when the search stalls"),
    _number("restart_stall", 1000.0, 1, 100_000, "steps per variable without a new best before a restart",
            when(restart="on")),

    _choice("diversify", PREFERENCES[:BEST], "which variable of a false clause to flip now and then", _CLAUSE),
    _number("diversify_probability", 0.01, 0.0001, 0.5, "chance of a diversifying step", _DIVERSIFYING),
    _choice("diversify_first", _SWITCH, "diversify even if a variable is promising",
            when(diversify=PREFERENCES[RANDOM:BEST], promising=PREFERENCES[RANDOM:])),

    _choice("adaptive", _SWITCH, "let stagnation steer the noise, or SAPS's smoothing", _NOISY + _SAPS),
    _number("adaptive_theta", 1 / 6, 0.001, 1, "steps per clause without a gain that count as stagnation",
            when(adaptive="on")),
    _number("adaptive_phi", 0.2, 0.01, 0.5, "size of an adjustment", when(adaptive="on")),
    _number("noise", 0.5, 0, 1, "chance of not taking the greedy pick", when(adaptive="off", step="clause")),
    _number("tabu", 0, 0, 50, "steps for which a flipped variable is barred", _WALKSAT),
    _number("vw_smoothing", 0.1, 1e-6, 1, "how fast VW2 forgets old flips", when(heuristic="vw2")),
    _number("vw_influence", 0.05, 1e-4, 100, "cost of a VW2 weight equal to the variable count", when(heuristic="vw2")),

    _choice("probsat_shape", ("auto", "polynomial", "exponential"),
            "how the chance falls with break; auto goes by clause length", when(heuristic="probsat")),
    _number("probsat_cb", 2.5, 1, 10, "the exponent, or the base", when(probsat_shape=("polynomial", "exponential"))),
    _number("probsat_eps", 0.9, 0.1, 3, "added to break in the polynomial", when(probsat_shape="polynomial")),

    _choice("sparrow_constants", ("auto", "given"), "auto goes by clause length", when(heuristic="sparrow") + _JACK),
    _number("sparrow_c1", 2.15, 1, 10, "base of the score term", _GIVEN_SPARROW),
    _number("sparrow_c2", 4, 1, 6, "exponent of the age term", _GIVEN_SPARROW),
    _number("sparrow_c3", 100_000.0, 10, 1_000_000, "age at which the age term doubles", _GIVEN_SPARROW),

    _choice("smoothing", ("auto", "given"), "auto goes by clause length", when(weighting=("gnovelty", "sparrow"))),
    _number("smoothing_probability", 0.4, 0, 1, "chance that weights fall", when(smoothing="given")),
    _number("paws_period", 10, 2, 1000, "weight rises before each fall", when(step="paws") + when(weighting="paws")),
    _number("flat_probability", 0.15, 0, 0.9, "chance of a sideways flip at a local minimum",
            when(step=("paws", "ddfw"))),
    _number("ddfw_first", 1.0, 0.05, 1, "share that a clause gives while it has its first weight", _DDFW),
    _number("ddfw_base", 0.175, 0.02, 1, "share of the first weight that a heavier clause gives", _DDFW),
    _number("ddfw_share", 0.075, 0, 0.5, "share of its own weight that it gives besides", _DDFW),
    _number("ddfw_random", 0.1, 0.001, 1, "chance that any true clause gives, not the heaviest neighbour", _DDFW),
    _number("saps_alpha", 1.3, 1.01, 3, "factor on the weights of false clauses", _SAPS),
    _number("saps_rho", 0.8, 0, 1, "smoothing adds 1 - rho of the mean weight to each", _SAPS),
    _number("saps_smoothing", 0.05, 0, 0.3, "chance of smoothing", when(step="saps", adaptive="off")),
    _number("walk_probability", 0.01, 0, 0.5, "chance of flipping any variable at a local minimum",
            when(step=("saps", "gsat"))),

    *(_number(f"jack_{length}_{step}", 1.0, 0, 10, f"weight of {step} steps in clauses of {size} literals", _JACK)
      for length, size in JACK_LENGTHS.items() for step in JACK_STEPS),
    *(_number(f"jack_{length}_{step}_max", 0.5, 0, 1, f"chance that such a {step} step takes the best, not a draw",
              _JACK)
      for length in JACK_LENGTHS for step in JACK_STEPS),
    *(_number(f"jack_{name}", 1.0, 0, 10, f"weight of judging by {phrase}", _JACK)
      for name, phrase in (JACK_GREEDY | JACK_DIVERSE).items()),
)
# fmt: on
