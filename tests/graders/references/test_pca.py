import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ortho_group
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import KernelCenterer

from gradrill_graders.references.pca import (
    aligned_scores,
    centred_kernel,
    directions_needed,
    kernel_pca,
    pca_reconstruct,
    principal_variances,
)


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


def data(rng):
    """Tall or wide, and off centre, with a number of directions that it has."""
    n, d = rng.integers(3, 10, size=2)
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 3, d) + rng.normal(size=d)
    return X, int(rng.integers(1, min(n - 1, d) + 1))


def test_variances_and_the_number_needed_match_scikit_learn(rng):
    X, _ = data(rng)
    variances, share = principal_variances(X), rng.uniform(0.3, 0.99)
    assert_allclose(variances, PCA().fit(X).explained_variance_ * (1 - 1 / len(X)), atol=1e-12)
    assert directions_needed(variances, share) == PCA(share).fit(X).n_components_


def test_a_share_that_is_met_exactly_is_enough():
    assert [directions_needed(np.array([2, 1, 1]), share) for share in (0.5, 0.75, 1)] == [1, 2, 3]


def test_reconstruction_matches_scikit_learn(rng):
    X, k = data(rng)
    X_new, oracle = rng.normal(size=(4, X.shape[1])), PCA(k).fit(X)
    (scores, reconstruction), theirs = pca_reconstruct(X, X_new, k), oracle.transform(X_new)
    assert_allclose(scores * np.sign(scores[0] * theirs[0]), theirs, atol=1e-9)
    assert_allclose(reconstruction, oracle.inverse_transform(theirs), atol=1e-9)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_kernel_pca_matches_scikit_learn(rng, kernel):
    X, k = data(rng)
    K = pairwise_kernels(X, metric=kernel)
    ours, theirs = kernel_pca(K, k), KernelPCA(k, kernel="precomputed").fit_transform(K)
    assert_allclose(centred_kernel(K), KernelCenterer().fit_transform(K), atol=1e-9)
    assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=1e-7)


def test_alignment_undoes_signs_and_rotations_of_ties_but_no_others(rng):
    scores = rng.normal(size=(6, 3))
    turned = np.c_[-scores[:, 0], scores[:, 1:] @ ortho_group.rvs(2, random_state=rng)]
    assert_allclose(aligned_scores(scores, turned, np.array([3, 2, 2])), turned)
    assert_allclose(np.abs(aligned_scores(scores, turned, np.array([3, 2, 1]))), np.abs(scores))
