"""Linear regression, with one sample to a row of X and no intercept."""

import numpy as np

from gradrill_graders.references import Array


def ridge(X: Array, y: Array, strength: float) -> Array:
    """argmin ‖y − Xw‖² + λ‖w‖² = (XᵀX + λI)⁻¹Xᵀy, of shape (d,). X is (n, d)."""
    return np.linalg.solve(X.T @ X + strength * np.eye(X.shape[1]), X.T @ y)
