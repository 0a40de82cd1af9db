import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import expon

from gradrill_graders.references.em import (
    exponential_em_step,
    exponential_log_Z,
    mixture_log_likelihood,
    responsibilities,
)

SIZES = [(1, 1, 1), (5, 2, 1), (7, 3, 2), (12, 2, 4)]


def mixture(n, M, d):
    rng = np.random.default_rng([n, M, d])
    return rng.uniform(0.1, 2, (n, d)), rng.dirichlet([5] * M), -rng.uniform(0.5, 2, (M, d))


def log_joint(X, log_weights, alpha):
    return log_weights + expon(scale=-1 / alpha).logpdf(X[:, None]).sum(axis=2)


@pytest.mark.parametrize("scale", [1, 5000])
@pytest.mark.parametrize("sizes", SIZES)
def test_the_likelihood_and_responsibilities_match_scipy(sizes, scale):
    X, weights, alpha = mixture(*sizes)
    arguments = scale * X, np.log(weights), alpha, exponential_log_Z(alpha)
    table = log_joint(*arguments[:3])
    assert_allclose(mixture_log_likelihood(*arguments), logsumexp(table, axis=1).sum())
    assert_allclose(responsibilities(*arguments), softmax(table, axis=1), atol=1e-12)


@pytest.mark.parametrize("sizes", SIZES)
def test_an_em_step_maximises_the_auxiliary_function(sizes):
    X, weights, alpha = mixture(*sizes)
    gamma, M = softmax(log_joint(X, np.log(weights), alpha), axis=1), len(weights)

    def unpacked(free):
        return log_softmax(free[:M]), -np.exp(free[M:]).reshape(alpha.shape)

    best = minimize(lambda v: -np.sum(gamma * log_joint(X, *unpacked(v))), np.zeros(M + alpha.size))
    log_weights, best_alpha = unpacked(best.x)
    new = exponential_em_step(X, weights, alpha)
    assert_allclose(new.weights, np.exp(log_weights), rtol=1e-4)
    assert_allclose(new.alpha, best_alpha, rtol=1e-4)
