import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Perceptron

from gradrill_graders.references.perceptron import kernel_perceptron, kernel_scores


def quadratic(x, z):
    return (1 + x @ z) ** 2


def features(X):
    lifted = np.column_stack([np.ones(len(X)), X])
    return np.einsum("ni,nj->nij", lifted, lifted).reshape(len(X), -1)


@pytest.mark.parametrize("seed", range(10))
def test_scores_of_new_points_match_scikit_learn_on_explicit_features(seed):
    rng = np.random.default_rng(seed)
    X, X_new = rng.integers(-3, 4, size=(6, 2)), rng.integers(-3, 4, size=(4, 2))
    t, epochs = rng.permutation([1, -1] * 3), seed + 1
    oracle = Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=epochs)
    scores = kernel_scores(X, t, kernel_perceptron(X, t, quadratic, epochs), quadratic, X_new)
    assert_array_equal(scores, oracle.fit(features(X), t).decision_function(features(X_new)))
