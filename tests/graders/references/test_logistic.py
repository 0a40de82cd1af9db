import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from torch.autograd.functional import hessian, jacobian
from torch.nn.functional import binary_cross_entropy_with_logits

from gradrill_graders.references.logistic import logistic_loss_and_gradient, newton_logistic

SIZES = [(2, 1), (3, 3), (4, 7), (30, 4)]


def data(n, d):
    rng = np.random.default_rng(n)
    return rng.normal(size=(n, d)), rng.permutation(np.resize([0, 1], n)), rng.normal(size=d)


def objective(X, y, lam=0):
    X, y = torch.tensor(X), torch.tensor(y).double()
    return lambda w: binary_cross_entropy_with_logits(X @ w, y, reduction="sum") + lam * w @ w


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(("n", "d"), SIZES)
def test_loss_and_gradient_match_autograd(n, d, scale):
    X, y, w = data(n, d)
    loss, gradient = logistic_loss_and_gradient(X, y, scale * w)
    assert_allclose(loss, objective(X, y)(torch.tensor(scale * w)), atol=1e-12)
    assert_allclose(gradient, jacobian(objective(X, y), torch.tensor(scale * w)), atol=1e-12)


@pytest.mark.parametrize(("n", "d"), SIZES)
def test_newton_steps_match_autograd(n, d):
    X, y, w0 = data(n, d)
    J, w = objective(X, y, 0.3), torch.tensor(w0)
    for steps in range(3):
        assert_allclose(newton_logistic(X, y, w0, 0.3, steps), w)
        w = w - torch.linalg.solve(hessian(J, w), jacobian(J, w))


@pytest.mark.parametrize(("n", "d"), SIZES)
def test_newton_converges_to_the_fit_of_scikit_learn(n, d):
    X, y, _ = data(n, d)
    oracle = LogisticRegression(C=1 / (2 * 0.3), fit_intercept=False, tol=1e-10).fit(X, y)
    assert_allclose(newton_logistic(X, y, np.zeros(d), 0.3, 20), oracle.coef_[0], atol=1e-6)
