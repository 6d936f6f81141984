"""Choose a classifier and its hyperparameters in one search, as Auto-WEKA does, over scikit-learn and XGBoost.

    python examples/model_selection.py --seconds 30

Each fold of a cross-validation is an instance, so a poor model is dropped after one fit.
"""

import argparse
import functools

import numpy as np
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectPercentile
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

import satzilla
from satzilla.solvers.parameters import Parameter, Settings, when

FOLDS = 5
TRAINING_ROWS, GENERATED_ROWS = 1200, 12_000
MODELS = {
    "xgboost": functools.partial(XGBClassifier, max_bin=64, n_jobs=1),
    "trees": functools.partial(ExtraTreesClassifier, 50, random_state=0),
    "svm": SVC,
    "neighbours": KNeighborsClassifier,
    "linear": LogisticRegression,
}


def hyperparameter(model: str, name: str, default: float, low: float, high: float, log: bool = True) -> Parameter:
    """An argument of the model's class, searched only while that model is chosen."""
    return Parameter(f"{model}.{name}", default, low=low, high=high, log=log, active_if=when(model=model))


SPACE = [
    Parameter("model", "xgboost", choices=tuple(MODELS)),
    Parameter("columns", "all", choices=("all", "best", "pca")),
    Parameter("percent", 50, low=10, high=95, active_if=when(columns=("best", "pca"))),
    hyperparameter("xgboost", "n_estimators", 100, 10, 300),
    hyperparameter("xgboost", "learning_rate", 0.3, 0.01, 1),
    hyperparameter("xgboost", "max_depth", 6, 1, 10, log=False),
    hyperparameter("xgboost", "min_child_weight", 1.0, 0.1, 30),
    hyperparameter("xgboost", "subsample", 1.0, 0.4, 1, log=False),
    hyperparameter("xgboost", "colsample_bytree", 1.0, 0.2, 1, log=False),
    hyperparameter("xgboost", "reg_lambda", 1.0, 0.01, 100),
    hyperparameter("trees", "max_features", 0.3, 0.05, 1),
    hyperparameter("trees", "min_samples_leaf", 1, 1, 30),
    hyperparameter("svm", "C", 1.0, 0.01, 1000),
    hyperparameter("svm", "gamma", 0.03, 0.0001, 1),
    hyperparameter("neighbours", "n_neighbors", 5, 1, 50),
    hyperparameter("linear", "C", 1.0, 0.001, 100),
]


def friedman() -> tuple[np.ndarray, np.ndarray]:
    rows, values = datasets.make_friedman1(GENERATED_ROWS, 15, noise=0.5, random_state=0)
    return rows, (values > np.median(values)).astype(int)


DATA = {
    "friedman": friedman,
    "clusters": lambda: datasets.make_classification(
        GENERATED_ROWS, 24, n_informative=8, n_clusters_per_class=4, random_state=0
    ),
    "digits": lambda: datasets.load_digits(return_X_y=True),
}


def pipeline(settings: Settings) -> Pipeline:
    arguments = {name.partition(".")[2]: value for name, value in settings.items() if "." in name}
    steps = [StandardScaler(), MODELS[settings["model"]](**arguments)]
    if settings["columns"] == "best":
        steps.insert(1, SelectPercentile(percentile=settings["percent"]))
    elif settings["columns"] == "pca":
        steps.insert(1, PCA(settings["percent"] / 100))
    return make_pipeline(*steps)


def error_rate(settings: Settings, instance: tuple[np.ndarray, ...]) -> float:
    rows, unseen_rows, labels, unseen_labels = instance
    return np.mean(pipeline(settings).fit(rows, labels).predict(unseen_rows) != unseen_labels)


def split(data: str, seed: int) -> tuple[list[tuple[np.ndarray, ...]], tuple[np.ndarray, ...]]:
    """The folds of the training rows, and then those rows with the held-out ones, which the search never sees."""
    rows, labels = DATA[data]()
    whole = train_test_split(rows, labels, train_size=TRAINING_ROWS, stratify=labels, random_state=seed)
    rows, _, labels, _ = whole
    folds = StratifiedKFold(FOLDS).split(rows, labels)
    return [(rows[fit], rows[check], labels[fit], labels[check]) for fit, check in folds], tuple(whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", choices=DATA, default="friedman")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--runs", type=int, default=10**6, help="the most fits")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    folds, held_out = split(given.data, given.seed)
    result = satzilla.configure(
        error_rate,
        space=SPACE,
        instances=folds,
        test_instances=[held_out],
        deterministic=True,
        wall_seconds=given.seconds,
        runs=given.runs,
        jobs=given.jobs,
        seed=given.seed,
    )
    print(f"After {result.runs} fits: {result.incumbent}")
    print(f"Held-out error: {result.test_cost:.4f}; with XGBoost's defaults: {result.default_test_cost:.4f}")


if __name__ == "__main__":
    main()
