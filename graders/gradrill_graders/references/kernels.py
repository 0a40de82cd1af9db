"""Kernels between two sets of points: X is (n, d), Z is (m, d), and each result is (n, m)."""

import numpy as np

from gradrill_graders.references import Array


def polynomial_kernel(X: Array, Z: Array, c: float, p: int) -> Array:
    """K[i, j] = (x_i·z_j + c)^p."""
    K: Array = (X @ Z.T + float(c)) ** p
    return K


def rbf_kernel(X: Array, Z: Array, gamma: float) -> Array:
    """K[i, j] = exp(−γ ‖x_i − z_j‖²)."""
    differences = X[:, None, :] - Z[None, :, :]
    K: Array = np.exp(-gamma * (differences**2).sum(axis=2))
    return K


def quadratic_features(x: Array, c: float) -> Array:
    """φ(x) = (x₁², x₂², √2 x₁x₂, √(2c) x₁, √(2c) x₂, c), so that φ(x)·φ(z) = (x·z + c)².

    x is (2,), and c ≥ 0.
    """
    x1, x2 = x
    return np.array([x1**2, x2**2, np.sqrt(2) * x1 * x2, *np.sqrt(2 * c) * x, c])
