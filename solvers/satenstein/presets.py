"""Published algorithms, as settings of the engine."""

from satzilla.solvers.parameters import Settings
from satzilla.solvers.satenstein.parameters import JACK_DIVERSE, JACK_GREEDY, JACK_LENGTHS

PRESETS: dict[str, Settings] = {
    "walksat": {"heuristic": "walksat"},
    # Novelty+ with adaptive noise: plain Novelty can cycle for ever, and no one noise suits all formulas.
    "novelty": {"heuristic": "novelty", "diversify": "random", "adaptive": "on"},
    "g2wsat": {"heuristic": "novelty", "promising": "best", "diversify": "oldest", "diversify_probability": 0.05},
    "vw2": {"heuristic": "vw2", "noise": 0.4},
    "saps": {"step": "saps", "ties": "random"},
    "paws": {"step": "paws", "ties": "random"},
    "ddfw": {"step": "ddfw", "ties": "random", "flat_probability": 0.0},
    "gnovelty+": {
        "heuristic": "novelty",
        "promising": "best",
        "weighting": "gnovelty",
        "adaptive": "on",
        "diversify": "random",
        "diversify_first": "on",
    },
    "sparrow": {"heuristic": "sparrow", "promising": "best", "weighting": "sparrow"},
    "probsat": {"heuristic": "probsat"},
    "captainjack": {
        "heuristic": "captainjack",
        "promising": "best",
        **{f"jack_{length}_{step}": 0.0 for length in JACK_LENGTHS for step in ("greedy", "diverse")},
        **{f"jack_{length}_mixed_max": 0.3 for length in JACK_LENGTHS},
        **{f"jack_{name}": 0.0 for name in JACK_GREEDY | JACK_DIVERSE},
        "jack_sparrow_score": 10.0,
        "jack_sparrow_age": 10.0,
        "jack_not_newest": 2.0,
    },
}
