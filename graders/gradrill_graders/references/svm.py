"""The hard-margin support vector machine, with labels ±1 and no bias."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class SVM(NamedTuple):
    a: Array  # (n,)
    w: Array  # (d,)


def hard_margin_svm(X: Array, t: Array) -> SVM:
    """Multipliers a ≥ 0 that maximise Σ a_n − ½‖w‖², where w = Σ a_n t_n x_n. X is (n, d).

    That w minimises ½‖w‖² subject to t_n w·x_n ≥ 1. It is unique, though a need not be.
    Raises ValueError unless a hyperplane through the origin separates the classes.
    """
    signed = t[:, None] * X.astype(float)
    n, d = signed.shape
    # Lawson and Hanson's least-distance method: up to a scale, a is the non-negative u that brings
    # Σ u_n (t_n x_n, 1) nearest to (0, 1). The points are first scaled to a unit size.
    size = np.abs(signed).max() or 1.0
    u = _non_negative_least_squares(np.vstack([signed.T / size, np.ones(n)]), np.eye(d + 1)[d])
    if 1 - u.sum() < 1e-10:
        raise ValueError("No hyperplane through the origin separates the classes.")
    a = u / (1 - u.sum()) / size**2
    return SVM(a, a @ signed)


def _non_negative_least_squares(A: Array, b: Array) -> Array:
    """The u ≥ 0 that minimises ‖Au − b‖, by freeing one entry at a time from zero."""
    u = np.zeros(A.shape[1])
    while (slopes := A.T @ (b - A @ u)).max() > 1e-13:
        free = u > 0
        free[slopes.argmax()] = True
        while True:
            best = np.zeros_like(u)
            best[free] = np.linalg.lstsq(A[:, free], b)[0]
            if not (negative := np.flatnonzero(best < 0)).size:
                break
            # Move towards the unconstrained best, as far as the first entry that reaches zero.
            steps = u[negative] / (u[negative] - best[negative])
            u += steps.min() * (best - u)
            free[negative[steps.argmin()]] = False
        u = best
    return u
