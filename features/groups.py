"""The table of feature groups. The module of the same name computes a group, with a function `measure`."""

from collections.abc import Iterable
from typing import NamedTuple

from satzilla.solvers.base import MPE, SAT
from satzilla.solvers.errors import InputError


class Group(NamedTuple):
    """Features that are computed, and paid for, together."""

    name: str
    features: tuple[str, ...]
    requires: tuple[str, ...] = ("size",)  # which pays for the preprocessing


class FeatureSet(NamedTuple):
    """A domain's groups. Their package also has a module `reduction`, whose `reduce` makes what they all measure."""

    package: str
    groups: dict[str, Group]
    presets: dict[str, tuple[str, ...]]
    usual: str  # those that are worth their time at a short cutoff


def _named(prefix: str, suffixes: str) -> tuple[str, ...]:
    return tuple(prefix + suffix for suffix in suffixes.split())


_STATS = "-mean -coeff-variation -min -max"
_ENTROPY = _STATS + " -entropy"
_QUANTILES = _STATS + " -q90 -q10 -q75 -q25 -q50"
_SEARCH = """
    _BestSolution_Mean _BestSolution_CoeffVariance _FirstLocalMinStep_Mean _FirstLocalMinStep_CoeffVariance
    _FirstLocalMinStep_Median _FirstLocalMinStep_Q.10 _FirstLocalMinStep_Q.90 _BestAvgImprovement_Mean
    _BestAvgImprovement_CoeffVariance _FirstLocalMinRatio_Mean _FirstLocalMinRatio_CoeffVariance
"""

_TABLE = (
    Group("size", _named("", "nvarsOrig nclausesOrig nvars nclauses reducedVars reducedClauses"), requires=()),
    Group(
        "clauses",
        (
            "vars-clauses-ratio",
            *_named("POSNEG-RATIO-CLAUSE", _ENTROPY),
            *_named("VCG-CLAUSE", _ENTROPY),
            *_named("", "UNARY BINARY+ TRINARY+"),
        ),
    ),
    Group("variables", _named("VCG-VAR", _ENTROPY) + _named("POSNEG-RATIO-VAR", "-mean -stdev -min -max -entropy")),
    Group("horn", (*_named("HORNY-VAR", _ENTROPY), "horn-clauses-fraction")),
    Group("variable_graph", _named("VG", _STATS)),
    Group("clause_graph", _named("CG", _ENTROPY) + _named("cluster-coeff", _ENTROPY)),
    Group("diameter", _named("DIAMETER", _ENTROPY)),
    Group("learning", _named("cl-num", _QUANTILES) + _named("cl-size", _QUANTILES)),
    Group("surveys", _named("SP-bias", _QUANTILES) + _named("SP-unconstraint", _QUANTILES)),
    Group("dpll", _named("vars-reduced-depth-", "1 4 16 64 256")),
    Group("lp", ("LP_OBJ", *_named("LPSLack", _STATS), "lpIntRatio")),
    Group("saps", _named("saps", _SEARCH)),
    Group("gsat", _named("gsat", _SEARCH)),
    Group("lobjois", ("lobjois-mean-depth-over-vars", "lobjois-log-num-nodes-over-vars")),
    Group(
        "structure",
        (
            *_named("length-", "mean max mode-fraction 3-fraction 4-fraction 5-8-fraction 9-up-fraction"),
            *_named("", "positive-fraction negative-fraction constrainedness"),
            *_named("xor-", "literals-fraction vars-fraction per-var size-max"),
            "equivalent-vars-fraction",
            *_named("amo-", "vars-fraction size-mean size-max"),
            *_named("", "gate-vars-fraction wide-gate-vars-fraction"),
        ),
    ),
)
GROUPS = {group.name: group for group in _TABLE}

_CHEAP = ("size", "clauses", "variables", "horn", "variable_graph")
PRESETS = {"cheap": _CHEAP, "base": (*_CHEAP, "clause_graph"), "all": tuple(GROUPS)}

_NETWORK_TABLE = (
    Group(
        "tables",
        (
            *_named("log-", "variables free-variables factors entries"),
            *_named("domain", _STATS),
            *_named("arity", _STATS),
            *_named("degree", _STATS),
            *_named("", "observed-fraction zero-fraction spread-mean spread-max"),
        ),
        requires=(),
    ),
    Group("width", _named("", "log-elimination-entries core-fraction"), ("tables",)),
    Group("bounds", _named("", "bound-gain greedy-gap greedy-zero-fraction split-fraction"), ("tables",)),
)
_NETWORK_GROUPS = {group.name: group for group in _NETWORK_TABLE}
_NETWORK_PRESETS = {"cheap": ("tables", "width"), "base": ("tables", "width"), "all": tuple(_NETWORK_GROUPS)}

FEATURE_SETS = {
    SAT: FeatureSet("satzilla.features", GROUPS, PRESETS, "cheap,structure"),
    MPE: FeatureSet("satzilla.features.networks", _NETWORK_GROUPS, _NETWORK_PRESETS, "all"),
}
EVERY_GROUP = GROUPS | _NETWORK_GROUPS


def resolve_groups(spec: str | Iterable[str], domain: str = SAT) -> tuple[str, ...]:
    """The groups that `cheap`, `base`, `all` or `a,b` stand for, with those they require, in order of computation."""
    _, groups, presets, _ = FEATURE_SETS[domain]
    words = (spec if isinstance(spec, str) else ",".join(spec)).replace(",", " ").split()
    chosen = {name for word in words for name in presets.get(word.lower(), (word.lower(),))}
    if unknown := sorted(chosen - groups.keys()):
        raise InputError(f"unknown feature group {unknown[0]!r}: expected {', '.join([*presets, *groups])}")
    for group in reversed(groups.values()):
        if group.name in chosen:
            chosen.update(group.requires)
    return tuple(name for name in groups if name in chosen)
