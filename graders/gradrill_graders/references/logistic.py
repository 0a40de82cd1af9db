"""Logistic regression with labels 0 and 1 and no bias. X is (n, d), and w is (d,)."""

import numpy as np

from gradrill_graders.references import Array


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
