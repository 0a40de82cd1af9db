import mpmath
import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.linear_model import Perceptron, Ridge

from gradrill_graders.references.cnn import conv_output_shape, conv_parameter_count
from gradrill_graders.references.em import em_statistics
from gradrill_graders.references.logistic import log_likelihood_gradient, log_likelihood_hessian
from gradrill_graders.references.pca import pca
from gradrill_graders.references.perceptron import kernel_perceptron
from gradrill_graders.references.regression import ridge

generators = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.integers(1, 6)


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


@given(sizes, sizes, pairs(1, 30), pairs(1, 7), pairs(1, 5), pairs(0, 4))
def test_convolution_sizes_match_torch(channels, filters, size, kernel, stride, padding):
    assume(all(n + 2 * p >= k for n, p, k in zip(size, padding, kernel, strict=True)))
    layer = torch.nn.Conv2d(channels, filters, kernel, stride, padding)
    shape = conv_output_shape((channels, *size), filters, kernel, stride, padding)
    assert shape == layer(torch.zeros(channels, *size)).shape
    count = sum(parameter.numel() for parameter in layer.parameters())
    assert conv_parameter_count(channels, filters, kernel) == count


@given(generators, st.integers(2, 12), st.integers(2, 12), sizes)
def test_pca_matches_scikit_learn(rng, n, d, k):
    k = min(k, n - 1, d)
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 3, d) + rng.normal(size=d)
    oracle, ours = PCA(k, svd_solver="covariance_eigh").fit(X), pca(X, k)
    signs = np.sign(np.sum(ours.components * oracle.components_, axis=1))
    assert_allclose(ours.components * signs[:, None], oracle.components_, atol=1e-7)
    assert_allclose(ours.scores * signs, oracle.transform(X), atol=1e-6)
    assert_allclose(ours.explained_variance_ratio, oracle.explained_variance_ratio_, atol=1e-9)


@pytest.mark.filterwarnings("ignore:Maximum number of iteration")
@given(generators, st.integers(2, 9), st.integers(1, 3), st.integers(1, 8))
def test_kernel_perceptron_matches_scikit_learn_on_explicit_features(rng, n, d, epochs):
    X, t = rng.integers(-3, 4, size=(n, d)).astype(float), rng.permutation(np.resize([1, -1], n))
    lifted = np.column_stack([np.ones(n), X])
    features = np.einsum("ni,nj->nij", lifted, lifted).reshape(n, -1)  # those of (1 + x·z)²
    for limit in range(1, epochs + 1):
        oracle = Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=limit)
        counts = kernel_perceptron(X, t, lambda x, z: (1 + x @ z) ** 2, limit)
        assert_array_equal((counts * t) @ features, oracle.fit(features, t).coef_[0])


def test_kernel_perceptron_learns_xor_with_one_mistake_each():
    X, t = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]), np.array([-1, 1, 1, -1])
    assert_array_equal(kernel_perceptron(X, t, lambda x, z: (1 + x @ z) ** 2, 50), [1, 1, 1, 1])


@given(generators, sizes, sizes, st.floats(0.01, 100))
def test_ridge_matches_scikit_learn(rng, n, d, strength):
    X, y = rng.normal(size=(n, d)), rng.normal(size=n)
    oracle = Ridge(strength, fit_intercept=False, solver="svd").fit(X, y)
    assert_allclose(ridge(X, y, strength), oracle.coef_, atol=1e-10)


@given(generators, sizes, sizes, st.sampled_from([1, 10, 1000]))
def test_logistic_derivatives_match_autograd(rng, n, d, scale):
    X, y, w = rng.normal(size=(n, d)), rng.integers(2, size=n), scale * rng.normal(size=d)

    def likelihood(w):
        labels = torch.distributions.Bernoulli(logits=torch.tensor(X) @ w)
        return labels.log_prob(torch.tensor(y).double()).sum()

    gradient = torch.autograd.functional.jacobian(likelihood, torch.tensor(w))
    hessian = torch.autograd.functional.hessian(likelihood, torch.tensor(w))
    assert_allclose(log_likelihood_gradient(X, y, w), gradient, atol=1e-10)
    assert_allclose(log_likelihood_hessian(X, w), hessian, atol=1e-10)


def mixture(rng, n, M, p, scale):
    F, alpha = rng.normal(size=(n, p)) * scale, rng.normal(size=(M, p))
    return F, np.log(rng.dirichlet(np.ones(M))), alpha, rng.normal(size=M) * scale


@given(generators, sizes, sizes, sizes)
def test_em_statistics_match_scipy(rng, n, M, p):
    F, log_weights, alpha, log_Z = arguments = mixture(rng, n, M, p, scale=1)
    posterior = [softmax(log_weights + alpha @ f - log_Z) for f in F]
    counts, sums = em_statistics(*arguments)
    assert_allclose(counts, sum(posterior))
    assert_allclose(sums, sum(map(np.outer, posterior, F)), atol=1e-12)


@given(generators, sizes, sizes, sizes, st.sampled_from([30, 1000, 4000]))
def test_em_statistics_match_bayes_rule_in_mpmath_at_the_extremes(rng, n, M, p, scale):
    F, log_weights, alpha, log_Z = arguments = mixture(rng, n, M, p, scale)
    posterior = []
    for f in F:
        joint = [
            mpmath.exp(c) * mpmath.exp(mpmath.fdot(a, f)) / mpmath.exp(z)
            for c, a, z in zip(log_weights, alpha, log_Z, strict=True)
        ]
        posterior.append(np.array([float(term / mpmath.fsum(joint)) for term in joint]))
    counts, sums = em_statistics(*arguments)
    assert_allclose(counts, sum(posterior), atol=1e-9)
    assert_allclose(sums, sum(map(np.outer, posterior, F)), atol=1e-9 * scale)
