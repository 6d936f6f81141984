"""SATzilla with Gaussian-process hardness models."""

import numpy as np

from satzilla.gp.regressor import GaussianProcess
from satzilla.policy.gaussian import GaussianMeans
from satzilla.policy.model import Model
from satzilla.selectors.censoring import imputed, log_costs
from satzilla.selectors.satzilla import Candidates, Satzilla
from satzilla.selectors.scaling import fit_scaling
from satzilla.selectors.training import Training


class Boms(Satzilla):
    """BOMS chooses one kernel for all solvers, in so many `evaluations`. Validation leaves one instance out."""

    def __init__(self, evaluations: int = 10, max_solvers: int = 12, seed: int = 0) -> None:
        self.evaluations = evaluations
        self.max_solvers = max_solvers
        self.seed = seed

    def _candidates(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Candidates:
        scaling, (bounds, censored, most) = fit_scaling(values), log_costs(training)
        process = GaussianProcess(self.evaluations, seed=int(rng.integers(2**31)))
        # The choice rests on the solvers' differences, so the kernel is not spent on the hardness that they share.
        process.fit(scaling.apply(values), bounds - bounds.mean(axis=1, keepdims=True))
        targets = imputed(lambda target: process.retarget(target).left_out(), bounds, censored, most, rounds=5)
        validation = process.retarget(targets).left_out()

        def model(subset: np.ndarray) -> Model:
            return GaussianMeans(
                scaling=scaling,
                means=process.means_,
                deviations=process.deviations_,
                relevance=process.relevance_,
                factors=np.array([(term, *base) for term, bases in enumerate(process.kernel_) for base in bases]),
                logs=process.logs_,
                points=process.points_,
                coefficients=process.coefficients_[:, subset],
                offsets=process.intercept_[subset],
            )

        return Candidates(lambda subset: validation[:, subset], model)
