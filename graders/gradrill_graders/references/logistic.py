"""Logistic regression with labels 0 and 1 and no bias. X is (n, d), and w is (d,)."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array
from gradrill_graders.references.optimisation import newton


class LossAndGradient(NamedTuple):
    loss: float
    gradient: Array


def sigmoid(z: Array) -> Array:
    """1 / (1 + e⁻ᶻ), in a form that cannot overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, -z)))


def log_likelihood_gradient(X: Array, y: Array, w: Array) -> Array:
    """Xᵀ(y − p), where p = sigmoid(Xw)."""
    return np.asarray(X.T @ (y - sigmoid(X @ w)))


def log_likelihood_hessian(X: Array, w: Array) -> Array:
    """−Xᵀ diag(p(1 − p)) X, of shape (d, d)."""
    p = sigmoid(X @ w)
    return np.asarray(-(X.T * p * (1 - p)) @ X)


def logistic_loss_and_gradient(X: Array, y: Array, w: Array) -> LossAndGradient:
    """The negative log-likelihood Σ[ln(1 + eᶻ) − yz], where z = Xw, and its gradient Xᵀ(p − y)."""
    z = X @ w
    loss = float(np.sum(np.logaddexp(0, z) - y * z))
    return LossAndGradient(loss, -log_likelihood_gradient(X, y, w))


def newton_logistic(X: Array, y: Array, w0: Array, lam: float, steps: int) -> Array:
    """Newton's steps from w0 on the negative log-likelihood plus λ‖w‖², where λ > 0.

    Each is w ← w − (XᵀRX + 2λI)⁻¹(Xᵀ(p − y) + 2λw), with R = diag(p(1 − p)).
    """
    return newton(
        lambda w: 2 * lam * w - log_likelihood_gradient(X, y, w),
        lambda w: 2 * lam * np.eye(len(w)) - log_likelihood_hessian(X, w),
        w0,
        steps,
    )
