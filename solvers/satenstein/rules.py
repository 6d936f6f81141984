"""Settings in the form that kernels take, with each `auto` resolved for the formula at hand."""

from typing import Any, NamedTuple

import numpy as np

from satzilla.solvers.parameters import Settings
from satzilla.solvers.satenstein import parameters as table
from satzilla.solvers.satenstein.problem import Problem

FINE_UNIT = 2**20  # the weights of SAPS and DDFW are fixed-point, so that scores never drift
LOWEST_SCORE = -10  # Sparrow tells no lower scores apart
_BREAKS = np.arange(256.0)  # higher ones count as the last; 10 ** -255 is still a float

_KINDS = tuple((parameter.name, parameter.choices, type(parameter.default)) for parameter in table.PARAMETERS)
# The published constants for clauses of 3 to 7 literals: probSAT's cb, then Sparrow's c1, c3 and smoothing.
_BY_LENGTH = (
    (2.06, 2.15, 100_000.0, 0.347),
    (2.85, 2.85, 75_000.0, 1.0),
    (3.7, 2.85, 75_000.0, 1.0),
    (5.1, 6.5, 100_000.0, 0.83),
    (5.4, 6.5, 100_000.0, 0.83),
)
# Encodings with many binary clauses need a greedier probSAT than random 3-SAT does.
_BINARY_LENGTH, _BINARY_CB = 2.8, 3.3


class Rules(NamedTuple):
    """Fields without a comment are the parameters of the same name."""

    step: int
    heuristic: int
    promising: int
    weighting: int
    ties: int
    diversify: int
    diversify_probability: float
    diversify_first: int
    adaptive: int
    adaptive_theta: float
    adaptive_phi: float
    noise: float
    tabu: int
    vw_smoothing: float
    vw_influence: float
    sparrow_c2: int
    sparrow_c3: float
    smoothing_probability: float
    paws_period: int
    flat_probability: float
    ddfw_first: float
    ddfw_base: float
    ddfw_share: float
    ddfw_random: float
    saps_alpha: float
    saps_rho: float
    saps_smoothing: float
    walk_probability: float
    unit: int  # the first weight of every clause
    threshold: int  # a flip improves if its score is higher
    # The heuristic's table. probSAT: chance by break. Sparrow and Captain Jack: the score term, by minus the score.
    chances: np.ndarray
    whole_chances: np.ndarray  # the same in integers, of which three sum to under 2 ** 39
    jack: np.ndarray  # the values of the `jack_` parameters, in the table's order


def rules_for(settings: Settings, problem: Problem) -> Rules:
    """From a value for every parameter."""
    given: dict[str, Any] = {**settings, **_automatic(settings, problem.mean_length)}
    if given["heuristic"] != "probsat":
        chances = given["sparrow_c1"] ** -_BREAKS[: 1 - LOWEST_SCORE]
    elif given["probsat_shape"] == "polynomial":
        chances = (given["probsat_eps"] + _BREAKS) ** -given["probsat_cb"]
    else:
        chances = given["probsat_cb"] ** -_BREAKS
    numbers: dict[str, Any] = {
        name: choices.index(given[name]) if choices else kind(given[name]) for name, choices, kind in _KINDS
    }
    numbers["vw_influence"] /= problem.variables  # the weights differ by about the time between a variable's flips
    numbers["ties"] = table.PREFERENCES.index(given["ties"])
    numbers["unit"] = FINE_UNIT if given["step"] in ("saps", "ddfw") else 1
    numbers["threshold"] = FINE_UNIT // 10 if given["step"] == "saps" else 0
    jack = np.array([value for name, value in numbers.items() if name.startswith("jack_")])
    whole_chances = np.ceil(chances / chances[0] * 2.0**37).astype(np.int64)
    fields: dict[str, Any] = numbers | {"chances": chances, "whole_chances": whole_chances, "jack": jack}
    return Rules(*(fields[name] for name in Rules._fields))


def _automatic(settings: Settings, mean_length: float) -> dict[str, Any]:
    length = min(max(round(mean_length), 3), 7)
    chosen: dict[str, Any] = {}
    cb, c1, c3, smoothing = _BY_LENGTH[length - 3]
    cb = _BINARY_CB if mean_length < _BINARY_LENGTH else cb
    if settings["probsat_shape"] == "auto":
        chosen |= {
            "probsat_shape": "polynomial" if length == 3 else "exponential",
            "probsat_cb": cb,
            "probsat_eps": 0.9,
        }
    if settings["sparrow_constants"] == "auto":
        chosen |= {"sparrow_c1": c1, "sparrow_c2": 4, "sparrow_c3": c3}
    if settings["smoothing"] == "auto":
        gnovelty_smoothing = 0.4 if length == 3 else 1.0
        chosen["smoothing_probability"] = smoothing if settings["weighting"] == "sparrow" else gnovelty_smoothing
    return chosen
