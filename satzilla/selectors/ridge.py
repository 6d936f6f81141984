"""SATzilla-07 and -09: censored ridge regression on selected quadratic terms, in a hierarchy of instance classes."""

import warnings

import numpy as np
from scipy.optimize import minimize

from satzilla.policy.linear import RidgeMixture, softmax, with_constant
from satzilla.policy.model import Model
from satzilla.scenario import Scenario
from satzilla.selectors.censoring import imputed, log_costs
from satzilla.selectors.satzilla import Candidates, Satzilla, out_of_fold
from satzilla.selectors.scaling import fit_scaling
from satzilla.selectors.training import Training

RAW_TERMS, TERMS = 30, 20  # kept by the first and the second forward selection
RIDGE = 1e-3
MIN_CLASS = 30  # instances that a class needs for experts of its own


class Satzilla07(Satzilla):
    """Experts for satisfiable and unsatisfiable instances, where the scenario has the answers."""

    def _labels(self, scenario: Scenario) -> list[str]:
        return list(scenario.answers or [""] * len(scenario.instances))

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        labels = np.array(self._labels(training.scenario))
        targets, censored, most = log_costs(training)

        def fit(rows: np.ndarray) -> RidgeMixture:
            return fit_mixture(values[rows], targets[rows], censored[rows], most, labels[rows])

        validation = out_of_fold(lambda seen, unseen: fit(seen).predict(values[unseen]), len(values), rng)
        fields = vars(fit(np.ones(len(values), bool)))

        def model(subset: np.ndarray) -> Model:
            return RidgeMixture(
                **fields | {name: fields[name][subset] for name in ("factors", "coefficients", "gates")}
            )

        return Candidates(lambda subset: validation[:, subset], model)


class Satzilla09(Satzilla07):
    """Adds the prediction of feature time, and crosses the answers with the instances' top folders."""

    def _labels(self, scenario: Scenario) -> list[str]:
        answers = super()._labels(scenario)
        crossed = [
            f"{a} {family.split('/')[0]}" for a, family in zip(answers, scenario.families or answers, strict=True)
        ]
        names, counts = np.unique(crossed, return_counts=True)
        large = set(names[np.argsort(-counts)[:6]]) & set(names[counts >= MIN_CLASS])
        return [both if both in large else answer for both, answer in zip(crossed, answers, strict=True)]

    def _feature_time(self, values: np.ndarray, log_seconds: np.ndarray, rng: np.random.Generator) -> Model:
        never = np.zeros((len(values), 1), bool)
        return fit_mixture(values, log_seconds[:, None], never, np.inf, np.zeros(len(values)))


def fit_mixture(
    values: np.ndarray, targets: np.ndarray, censored: np.ndarray, most: float, labels: np.ndarray
) -> RidgeMixture:
    """A model of each column of targets. Instances of small classes train only the gates."""
    scaling = fit_scaling(values)
    columns = with_constant(scaling.apply(values))
    classes = [labels == label for label in np.unique(labels) if (labels == label).sum() >= MIN_CLASS]
    if len(classes) < 2:
        classes = [np.ones(len(values), bool)]
    classifier = _classifier(columns, classes)
    evidence = np.hstack([columns, softmax(columns @ classifier)])
    factors = np.zeros((targets.shape[1], len(classes), TERMS + 1, 2), np.int32)
    coefficients = np.zeros(factors.shape[:3])
    gates = np.zeros((len(factors), evidence.shape[1], len(classes)))
    for solver, (target, bound) in enumerate(zip(targets.T, censored.T, strict=True)):
        completed = target.copy()
        for k, rows in enumerate(classes):
            pairs = quadratic_terms(columns[rows], target[rows], bound[rows], most)
            weights, completed[rows] = _censored_ridge(
                columns[rows][:, pairs].prod(axis=2), target[rows], bound[rows], most
            )
            factors[solver, k, : len(pairs)], coefficients[solver, k, : len(pairs)] = pairs, weights
        if len(classes) > 1:
            experts = (columns[:, factors[solver]].prod(axis=-1) * coefficients[solver]).sum(axis=-1)
            gates[solver] = _gate(evidence, experts, completed)
    return RidgeMixture(scaling=scaling, factors=factors, coefficients=coefficients, classifier=classifier, gates=gates)


def quadratic_terms(columns: np.ndarray, bounds: np.ndarray, censored: np.ndarray, most: float) -> np.ndarray:
    """Pairs of columns: the constant, then the best products among the best raw features."""
    raw = np.array([0, *(1 + forward_selection(columns[:, 1:], bounds, RAW_TERMS))], int)
    # Products chosen on the bounds would be spent on bending the model to the cutoff.
    _, target = _censored_ridge(columns[:, raw], bounds, censored, most)
    pairs = raw[np.column_stack(np.triu_indices(len(raw)))]
    return pairs[[0, *(1 + forward_selection(columns[:, pairs[1:]].prod(axis=2), target, TERMS))]]


def forward_selection(columns: np.ndarray, target: np.ndarray, most: int) -> np.ndarray:
    """Add columns while the leave-one-out error of least squares falls, trying the few that explain the most."""
    rest, residual = columns - columns.mean(axis=0), target - target.mean()
    leverage = np.full(len(target), 1 / len(target))
    error, chosen = float(((residual / np.maximum(1 - leverage, 1e-9)) ** 2).sum()), list[int]()
    for _ in range(min(most, columns.shape[1])):
        squares = np.einsum("ij,ij->j", rest, rest)
        norms = np.sqrt(np.where(squares > 1e-6 * len(target), squares, np.inf))
        tried = np.argsort(-np.abs(residual @ rest) / norms)[:8]
        directions = rest[:, tried] / norms[tried]
        residuals = residual[:, None] - directions * (residual @ directions)
        errors = ((residuals / np.maximum(1 - leverage[:, None] - directions**2, 1e-9)) ** 2).sum(axis=0)
        best = errors.argmin()
        if errors[best] >= error * (1 - 1e-3):
            break
        chosen.append(int(tried[best]))
        error, residual, leverage = errors[best], residuals[:, best], leverage + directions[:, best] ** 2
        rest -= np.outer(directions[:, best], directions[:, best] @ rest)
    return np.array(chosen, int)


def _censored_ridge(
    terms: np.ndarray, bounds: np.ndarray, censored: np.ndarray, most: float
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and the targets with the censored ones filled in."""
    solve = np.linalg.solve(terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T)
    targets = imputed(lambda y: terms @ (solve @ y), bounds, censored, most, rounds=20)
    return solve @ targets, targets


def _classifier(columns: np.ndarray, classes: list[np.ndarray]) -> np.ndarray:
    """Sparse logistic regression, from the columns to each class's log odds."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((columns.shape[1], len(classes)))
    if len(classes) > 1:
        labelled = np.any(classes, axis=0)
        model = LogisticRegression(C=0.5, l1_ratio=1, solver="saga", tol=1e-2, fit_intercept=False, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the gates refine it anyway
            model.fit(columns[labelled], np.argmax(classes, axis=0)[labelled])
        weights[:, -len(model.coef_) :] = model.coef_.T  # two classes get one row, for the second
    return weights


def _gate(evidence: np.ndarray, experts: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The weights that minimise the mixture's squared error, held near those that trust the classifier."""
    classes = experts.shape[1]
    start = np.vstack([np.zeros((evidence.shape[1] - classes, classes)), 8 * np.eye(classes)])
    stiffness = 10 * target.var()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(start.shape)
        shares = softmax(evidence @ (start + change))
        mixed = (shares * experts).sum(axis=1, keepdims=True)
        errors = mixed - target[:, None]
        slope = 2 * evidence.T @ (errors * shares * (experts - mixed)) + 2 * stiffness * change
        return (errors**2).sum() + stiffness * (change**2).sum(), slope.ravel()

    found = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options={"maxiter": 20})
    return start + found.x.reshape(start.shape)
