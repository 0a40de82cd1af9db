import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise_kernels

from gradrill_graders.references.kernels import polynomial_kernel, quadratic_features, rbf_kernel


@pytest.mark.parametrize("seed", range(10))
def test_kernel_matrices_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n, m, d, p = rng.integers(1, 6, size=4)
    X, Z, (c, gamma) = rng.normal(size=(n, d)), rng.normal(size=(m, d)), rng.uniform(0, 3, 2)
    oracle = pairwise_kernels(X, Z, "poly", degree=p, gamma=1, coef0=c)
    assert_allclose(polynomial_kernel(X, Z, c, p), oracle)
    assert_allclose(rbf_kernel(X, Z, gamma), pairwise_kernels(X, Z, "rbf", gamma=gamma))


@pytest.mark.parametrize("c", [0, 0.5, 1, 3])
def test_the_quadratic_features_give_their_kernel(c):
    X = np.random.default_rng(0).normal(size=(8, 2))
    features = np.array([quadratic_features(x, c) for x in X])
    oracle = pairwise_kernels(X, metric="poly", degree=2, gamma=1, coef0=c)
    assert_allclose(features @ features.T, oracle)
