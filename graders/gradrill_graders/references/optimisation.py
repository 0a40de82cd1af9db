"""Minimisation by a fixed number of steps, given the objective's derivatives as functions."""

from collections.abc import Callable

import numpy as np

from gradrill_graders.references import Array

Derivative = Callable[[Array], Array]


def gradient_descent(gradient: Derivative, x0: Array, rate: float, steps: int) -> Array:
    """x ← x − η∇f(x), `steps` times from x0, which may have any shape and is left as it was."""
    x = np.array(x0, dtype=float)
    for _ in range(steps):
        x = x - rate * gradient(x)
    return x


def newton(gradient: Derivative, hessian: Derivative, x0: Array, steps: int) -> Array:
    """x ← x − H(x)⁻¹∇f(x), `steps` times from x0. The point is (d,), and the Hessian (d, d)."""
    x = np.array(x0, dtype=float)
    for _ in range(steps):
        x = x - np.linalg.solve(hessian(x), gradient(x))
    return x
