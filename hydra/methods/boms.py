"""Bayesian optimisation whose kernel is chosen by BOMS, anew as the runs grow."""

from satzilla.gp.regressor import GaussianProcess
from satzilla.hydra.lanes import Lane
from satzilla.hydra.methods.guided import guided
from satzilla.hydra.methods.smac import expected_improvement
from satzilla.hydra.study import Study

EVALUATIONS = 8  # of kernels at each refit, which goes on from the kernel before


def boms(study: Study) -> Lane[None]:
    return guided(study, GaussianProcess(EVALUATIONS), expected_improvement)
