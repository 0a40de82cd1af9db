import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from gradrill_graders.references.clustering import kmeans, nearest_centres, squared_distances


@pytest.mark.parametrize("max_iterations", [1, 2, 100])
@pytest.mark.parametrize("seed", range(10))
def test_kmeans_matches_scikit_learn(seed, max_iterations):
    rng = np.random.default_rng(seed)
    k, d = rng.integers(1, 5, size=2)
    X = rng.normal(size=(40, d))
    oracle = KMeans(k, init=X[:k], n_init=1, tol=0, max_iter=max_iterations).fit(X)
    centres, labels, cost = kmeans(X, X[:k], max_iterations)
    assert_allclose(centres, oracle.cluster_centers_)
    assert_array_equal(labels, oracle.labels_)
    assert cost == pytest.approx(oracle.inertia_)
    assert_allclose(squared_distances(X, centres), cdist(X, centres, "sqeuclidean"))


def test_a_tie_goes_to_the_lowest_index():
    assert_array_equal(nearest_centres(np.zeros((1, 1)), np.array([[2], [1], [-1]])), [1])
