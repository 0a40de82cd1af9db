"""The E-step for a mixture of exponential-family densities, p(x|m) = exp(α_m·f(x)) / Z_m."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Statistics(NamedTuple):
    counts: Array  # (M,)
    sums: Array  # (M, p)


def responsibilities(F: Array, log_weights: Array, alpha: Array, log_Z: Array) -> Array:
    """P(m|x_i) ∝ c_m exp(α_m·f(x_i)) / Z_m, of shape (n, M). F is (n, p) and alpha is (M, p)."""
    log_joint = F @ alpha.T + log_weights - log_Z
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))  # the shift cancels below
    posterior: Array = joint / joint.sum(axis=1, keepdims=True)
    return posterior


def em_statistics(F: Array, log_weights: Array, alpha: Array, log_Z: Array) -> Statistics:
    """counts_m = Σ_i P(m|x_i) and sums_m = Σ_i P(m|x_i) f(x_i)."""
    posterior = responsibilities(F, log_weights, alpha, log_Z)
    return Statistics(posterior.sum(axis=0), posterior.T @ F)
