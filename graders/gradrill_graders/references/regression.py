"""Linear regression, with one sample to a row of X and no intercept."""

import numpy as np

from gradrill_graders.references import Array


def ridge(X: Array, y: Array, strength: float) -> Array:
    """argmin ‖y − Xw‖² + λ‖w‖² = (XᵀX + λI)⁻¹Xᵀy, of shape (d,). X is (n, d)."""
    return np.linalg.solve(X.T @ X + strength * np.eye(X.shape[1]), X.T @ y)


def ridge_map(X: Array, y: Array, noise_variance: float, prior_variance: float) -> Array:
    """The MAP weights, (d,), if y ~ N(Xw, σ²I) and w ~ N(0, τ²I): ridge with λ = σ²/τ²."""
    return ridge(X, y, noise_variance / prior_variance)


def least_squares(X: Array, y: Array) -> Array:
    """The shortest w, (d,), that minimises ‖y − Xw‖². It solves XᵀXw = Xᵀy at any rank.

    Singular values of X below 1e-10 of the largest count as zero.
    """
    return np.asarray(np.linalg.pinv(X, 1e-10) @ y)
