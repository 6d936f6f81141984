"""Defaults and table names, apart from the code so that `satzilla --help` need not import it."""

SIMILARITY = 0.9  # the mean rank correlation at which solvers form a cluster
FAST_SELECTOR = "auto"
TITLES = {
    "solvers": "Solvers, by Shapley value",
    "added": "What the new solver adds",
    "clusters": "Clusters of similar solvers, each removed whole",
    "portfolios": "The best portfolio of each size",
    "answers": "By answer",
    "families": "By family",
    "stages": "Where the portfolio's time goes",
    "feature_steps": "Feature steps: the loss when their values are swapped",
    "features": "Features: the loss when their values are swapped",
    "solvers_by_answer": "Each solver by answer",
    "solvers_by_family": "Each solver by family",
    "unique": "Instances that only one solver solves",
}
