import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import lstsq
from sklearn.linear_model import Ridge

from gradrill_graders.references.regression import least_squares, ridge_map


@pytest.mark.parametrize("scale", [1e-7, 1, 1e7])
@pytest.mark.parametrize(
    ("n", "d", "rank"), [(1, 1, 1), (9, 4, 4), (9, 4, 2), (5, 5, 3), (3, 8, 3), (4, 8, 1)]
)
def test_least_squares_matches_scipy_at_any_rank(n, d, rank, scale):
    rng = np.random.default_rng(0)
    X, y = scale * rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)), rng.normal(size=n)
    assert_allclose(least_squares(X, y), lstsq(X, y, cond=1e-10)[0], rtol=1e-8)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (9, 4), (4, 4), (3, 8)])
def test_ridge_map_matches_scikit_learn_and_the_conditional_gaussian(n, d):
    rng = np.random.default_rng(0)
    X, y, (noise, prior) = rng.normal(size=(n, d)), rng.normal(size=n), rng.uniform(0.2, 5, 2)
    w = ridge_map(X, y, noise, prior)
    assert_allclose(w, Ridge(noise / prior, fit_intercept=False).fit(X, y).coef_)
    assert_allclose(w, prior * X.T @ np.linalg.solve(prior * X @ X.T + noise * np.eye(n), y))
