"""The kernel perceptron, with labels ±1 and no bias."""

from collections.abc import Callable

import numpy as np

from gradrill_graders.references import Array

Kernel = Callable[[Array, Array], float]


def gram_matrix(X: Array, kernel: Kernel) -> Array:
    """K[m, n] = k(x_m, x_n), of shape (n, n)."""
    return np.array([[kernel(x, z) for z in X] for x in X], dtype=float)


def kernel_perceptron(X: Array, t: Array, kernel: Kernel, max_epochs: int) -> Array:
    """Mistake counts a, of shape (n,), for y(x) = Σ_m a_m t_m k(x_m, x)."""
    K = gram_matrix(X, kernel)
    a = np.zeros(len(X), dtype=int)
    for _ in range(max_epochs):
        mistakes = a.sum()
        for n in range(len(X)):
            # A score of zero counts as a mistake, or the start at a = 0 would never be left.
            if t[n] * ((a * t) @ K[n]) <= 0:
                a[n] += 1
        if a.sum() == mistakes:
            break
    return a


def kernel_scores(X: Array, t: Array, a: Array, kernel: Kernel, X_new: Array) -> Array:
    """y(x) = Σ_m a_m t_m k(x_m, x) for each row x of X_new. X is (n, d), and t and a are (n,)."""
    return np.array([(a * t) @ [kernel(point, x) for point in X] for x in X_new], dtype=float)
