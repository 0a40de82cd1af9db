import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, minimize

from gradrill_graders.references.svm import hard_margin_svm


def separable(seed):
    """Small whole numbers, so that repeated points and crowded margins are common."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-3, 4, size=rng.integers([2, 1], [25, 6]))
    X[0] = 1
    scores = X @ rng.integers(1, 4, size=X.shape[1])
    return X[scores != 0], np.sign(scores[scores != 0])


@pytest.mark.parametrize("seed", range(25))
def test_the_weights_match_scipy_on_the_primal(seed):
    X, t = separable(seed)
    oracle = minimize(
        lambda w: (w @ w / 2, w),
        np.zeros(X.shape[1]),
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(t[:, None] * X, lb=1),
        tol=1e-12,
    )
    assert_allclose(hard_margin_svm(X, t).w, oracle.x, atol=1e-6)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_the_multipliers_meet_the_kkt_conditions(scale):
    for seed in range(60):
        X, t = separable(seed)
        a, w = hard_margin_svm(scale * X, t)
        scores = t * (scale * X @ w)
        assert a.min() >= 0
        assert scores.min() > 1 - 1e-8
        assert_allclose(scores[a > 1e-9 * a.max()], 1)
        assert_allclose((a * t) @ X * scale, w, atol=1e-9 / scale)


@pytest.mark.parametrize(
    ("X", "t"),
    [
        ([[0, 0]], [1]),
        ([[1], [2]], [1, -1]),
        ([[1, 1], [1, -1], [-1, 1], [-1, -1]], [1, -1, -1, 1]),
    ],
)
def test_data_that_cannot_be_separated_are_refused(X, t):
    with pytest.raises(ValueError, match="separates"):
        hard_margin_svm(np.array(X), np.array(t))
