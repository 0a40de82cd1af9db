import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.covariance import EmpiricalCovariance

from gradrill_graders.references.estimation import gaussian_mle


@pytest.mark.parametrize(("n", "d"), [(2, 1), (9, 1), (9, 4), (4, 4), (3, 8)])
def test_gaussian_mle_matches_scikit_learn(n, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.normal(0, 5, d)
    oracle, ours = EmpiricalCovariance(store_precision=False).fit(X), gaussian_mle(X)
    assert_allclose(ours.mean, oracle.location_)
    assert_allclose(ours.covariance, oracle.covariance_)
