import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import kernels as reference

from satzilla.gp.evidence import NOISE_PRIOR, SMOOTH, Evidence
from satzilla.gp.grammar import base_kernels, is_lean, neighbours
from satzilla.gp.hellinger import DRAWS, Hellinger
from satzilla.gp.kernels import LIN, PER, RQ, SE, Base, Pairs, covariance, described, kernel_of, priors
from satzilla.gp.regressor import GaussianProcess
from satzilla.solvers.errors import InputError

EVERY_KIND = kernel_of([[Base(SE, 0), Base(LIN, 1)], [Base(RQ), Base(PER, 1)]])


def sample(rows, columns=2, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-2, 2, (rows, columns))
    return points, np.sin(2 * points[:, 0]) + 0.05 * rng.standard_normal(rows)


def test_kernels_agree_with_scikit_learn():
    points, relevance = sample(7)[0], np.array([0.6, 0.8])
    first, second = points[:, :1], points[:, 1:]
    expected = 2 * reference.RBF(0.7)(first) * reference.DotProduct(3)(second)
    expected += (
        5 * reference.RationalQuadratic(1.1, 0.4)(points * relevance) * reference.ExpSineSquared(0.9, 1.3)(second)
    )
    logs = np.log([2, 0.7, 9, 5, 1.1, 0.4, 0.9, 1.3])
    assert covariance(EVERY_KIND, logs, Pairs(relevance, points, points)) == pytest.approx(expected)
    assert covariance(EVERY_KIND, logs, Pairs(relevance, points)) == pytest.approx(expected.diagonal())
    assert described(EVERY_KIND) == "SE[0]*LIN[1] + RQ*PER[1]"


@pytest.mark.parametrize("seed", range(3))
def test_slopes_agree_with_differences(seed):
    points, logs, slopes = sample(6, seed=seed)[0], np.random.default_rng(seed).normal(size=8) / 2, []
    pairs = Pairs(np.ones(2), points, points)
    covariance(EVERY_KIND, logs, pairs, slopes)
    for slope, step in zip(slopes, 1e-6 * np.eye(8), strict=True):
        change = covariance(EVERY_KIND, logs + step, pairs) - covariance(EVERY_KIND, logs - step, pairs)
        assert slope == pytest.approx(change / 2e-6, abs=1e-5)


def test_the_evidence_is_close_to_the_integral():
    points, targets = sample(25, 1)
    evidence = Evidence(points, targets[:, None], np.ones(25), np.random.default_rng(0))
    fit, pairs = evidence.fit(SMOOTH, evidence.learn_relevance()), Pairs(np.ones(1), points, points)
    steps = np.array([0.6, 0.15, 0.3])
    grid = fit.logs + steps * (np.indices((11, 11, 11)).reshape(3, -1).T - 5)
    likelihoods = [
        multivariate_normal.logpdf(targets, cov=covariance(SMOOTH, logs[:2], pairs) + np.exp(logs[2]) * np.eye(25))
        for logs in grid
    ]
    densities = norm.logpdf(grid, *np.transpose([*priors(SMOOTH), NOISE_PRIOR])).sum(axis=1)
    assert fit.evidence == pytest.approx(logsumexp(likelihoods + densities) + np.log(steps).sum(), abs=0.3)


def test_hellinger_distances_agree_with_the_formula():
    hellinger = Hellinger(np.ones(2), sample(9)[0], np.random.default_rng(0))
    numbers = hellinger.add([EVERY_KIND, *neighbours(SMOOTH, base_kernels(np.ones(2)))])
    matrices = np.array(
        [[hellinger._pairs.symmetric(hellinger._covariances[n, :, d]) for d in range(DRAWS)] for n in numbers]
    )
    own, mixed = np.linalg.det(matrices), np.linalg.det((matrices[:3, None] + matrices) / 2)
    expected = 1 - ((own[:3, None] * own) ** 0.25 / mixed**0.5).mean(axis=2)
    assert hellinger.between(numbers[:3], numbers) == pytest.approx(expected, abs=1e-3)


def test_neighbours_are_new_distinct_and_lean():
    rng, bases, kernel = np.random.default_rng(0), base_kernels(np.ones(3)), SMOOTH
    for _ in range(25):
        found = list(neighbours(kernel, bases, rng))
        assert len(found) == len(set(found)) and set(found) == set(neighbours(kernel, bases)) - {kernel}
        assert all(is_lean(other) and other == kernel_of(other) for other in found)
        kernel = found[0]


def test_the_search_finds_a_growing_season_and_extrapolates_it():
    years = np.arange(84)[:, None] / 12
    truth = (1 + 0.3 * years[:, 0]) * (1 + 0.2 * np.sin(2 * np.pi * years[:, 0]))
    seen = years[:60], truth[:60] + 0.02 * np.random.default_rng(0).standard_normal(60)
    searched, plain = GaussianProcess(30).fit(*seen), GaussianProcess(1).fit(*seen)
    assert len({fit.kernel for fit in searched.fits_}) == 30 and "PER" in searched.structure_
    assert searched.evidence_ > plain.evidence_ + 10
    assert searched.score(years[60:], truth[60:]) > 0.95 > 0.5 > plain.score(years[60:], truth[60:])


def test_it_finds_the_column_that_matters_and_knows_what_it_does_not_know():
    (points, targets), (new, expected) = sample(60, 12), sample(200, 12, seed=1)
    process = GaussianProcess(4).fit(points, targets)
    mean, deviation = process.predict(new, return_std=True)
    assert process.relevance_.argmax() == 0 and process.score(new, expected) > 0.97
    assert np.mean(np.abs(mean - expected) < 2 * np.hypot(deviation, 0.05)) > 0.85
    assert process.predict(np.full((1, 12), 9), return_std=True)[1] > 5 * deviation.mean()
    assert clone(process).fit(points, targets).predict(new) == pytest.approx(mean)
    assert clone(process).fit(1e6 * points + 5, 1e-9 * targets).predict(1e6 * new + 5) == pytest.approx(1e-9 * mean)


def test_left_out_predictions_equal_those_without_the_row():
    points, targets = sample(20)
    targets[3] = np.delete(targets, 3).mean()  # so that the mean stays
    weights, process = np.arange(1.0, 21), GaussianProcess(2)
    expected = process.fit(points, targets, weights).left_out()[3]
    process.condition(*(np.delete(array, 3, axis=0) for array in (points, targets, weights)))
    assert process.predict(points[[3]]) == pytest.approx(expected)


def test_a_large_table_is_sampled():
    points, targets = sample(50_000)
    process = GaussianProcess(2, search_rows=40, max_rows=100).fit(points, np.column_stack([targets, 3 - targets]))
    assert process.points_.shape == (100, 2) and process.predict(points[:5], return_std=True)[1].shape == (5, 2)
    assert np.std(process.left_out()[:, 1] - (3 - targets)) < 0.08


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_tiny_constant_and_repeated_rows_give_numbers(seed):
    rng = np.random.default_rng(seed)
    rows, values = [1, 2, 3, 12][seed % 4], [0, 1, -1e100, 1e-200][: 1 + seed // 3]
    points, targets = rng.choice(values, (rows, 1 + seed % 3)), rng.choice(values, rows)
    assert np.isfinite(GaussianProcess(6).fit(points, targets).predict(points, return_std=True)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 2]), "a table"),
        (([[1], [np.nan]], [1, 2]), "none missing"),
        (([[1], [2]], [1, np.inf]), "none missing"),
        (([[1], [2]], [1]), "each of the 2 rows"),
        (([[1], [2]], [1, 2], [1, 0]), "positive weight"),
    ],
)
def test_bad_data_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        GaussianProcess().fit(*arguments)


def test_use_that_does_not_match_a_fit_is_named():
    with pytest.raises(NotFittedError):
        GaussianProcess().predict([[1]])
    with pytest.raises(InputError, match="expected 1 target columns"):
        GaussianProcess(1).fit([[1], [2]], [1, 2]).condition([[1]], [[1, 2]])
