import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from gradrill_graders.references.gaussian import (
    gaussian_affine,
    gaussian_conditional,
    gaussian_logpdf,
)


def law(rng, d):
    factor = rng.normal(size=(d, d))
    return rng.normal(size=d), factor @ factor.T + np.eye(d)


@pytest.mark.parametrize(
    ("n", "d", "scale"), [(1, 1, 1), (5, 1, 1), (3, 3, 1), (2, 7, 1), (4, 30, 1e-7), (4, 30, 1e7)]
)
def test_log_density_matches_scipy(n, d, scale):
    rng = np.random.default_rng(d)
    (mean, covariance), X = law(rng, d), rng.normal(size=(n, d)) * scale * 50
    mean, covariance = mean * scale, covariance * scale**2
    assert_allclose(
        gaussian_logpdf(X, mean, covariance), multivariate_normal(mean, covariance).logpdf(X)
    )


def test_an_affine_map_moves_the_moments_of_a_sample():
    rng = np.random.default_rng(0)
    X, A, b = rng.exponential(size=(20, 3)), rng.normal(size=(2, 3)), rng.normal(size=2)
    mapped, Y = gaussian_affine(X.mean(axis=0), np.cov(X.T), A, b), X @ A.T + b
    assert_allclose(mapped.mean, Y.mean(axis=0))
    assert_allclose(mapped.covariance, np.cov(Y.T))


@pytest.mark.parametrize("given", [[0], [4], [3, 1], [0, 1, 2, 4]])
def test_a_conditional_is_the_joint_density_over_the_marginal(given):
    rng = np.random.default_rng(0)
    (mean, covariance), x = law(rng, 5), rng.normal(size=5)
    conditional = multivariate_normal(*gaussian_conditional(mean, covariance, given, x[given]))
    marginal = multivariate_normal(mean[given], covariance[np.ix_(given, given)])
    assert_allclose(
        conditional.logpdf(np.delete(x, given)),
        multivariate_normal(mean, covariance).logpdf(x) - marginal.logpdf(x[given]),
    )
