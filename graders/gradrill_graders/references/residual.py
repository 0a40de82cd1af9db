"""A residual block with a two-layer ReLU branch. Rows are samples."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Passes(NamedTuple):
    Y: Array
    dX: Array


def residual_block(X: Array, W1: Array, b1: Array, W2: Array, b2: Array, U: Array) -> Passes:
    """y = x + W₂·relu(z) + b₂ for z = W₁x + b₁, and ∂L/∂x = u + W₁ᵀ(relu′(z) ⊙ W₂ᵀu).

    X, Y, U = ∂L/∂Y and dX = ∂L/∂X are (n, d), W1 is (m, d) and W2 is (d, m). relu′(0) = 0.
    """
    Z = X @ W1.T + b1
    return Passes(X + np.maximum(Z, 0) @ W2.T + b2, U + ((U @ W2) * (Z > 0)) @ W1)
