"""EM for a mixture of exponential-family densities, p(x|m) = exp(α_m·f(x)) / Z_m."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Statistics(NamedTuple):
    counts: Array  # (M,)
    sums: Array  # (M, p)


class ExponentialMixture(NamedTuple):
    weights: Array  # (M,)
    alpha: Array  # (M, d)


def mixture_log_likelihood(F: Array, log_weights: Array, alpha: Array, log_Z: Array) -> float:
    """Σ_i ln Σ_m c_m exp(α_m·f(x_i)) / Z_m. F is (n, p) and alpha is (M, p)."""
    log_joint = F @ alpha.T + log_weights - log_Z
    return float(np.logaddexp.reduce(log_joint, axis=1).sum())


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


def exponential_log_Z(alpha: Array) -> Array:
    """ln Z = −Σ_j ln(−α_j), for f(x) = x on x ≥ 0: independent exponentials with rates −α_j.

    alpha is negative, and (M, d) or (d,). The result is (M,) or a scalar.
    """
    log_Z: Array = -np.log(-alpha).sum(axis=-1)
    return log_Z


def exponential_em_step(X: Array, weights: Array, alpha: Array) -> ExponentialMixture:
    """One EM step for those densities: c_m = counts_m / n and α_mj = −counts_m / sums_mj.

    X is (n, d), weights is (M,) and alpha is (M, d).
    """
    counts, sums = em_statistics(X, np.log(weights), alpha, exponential_log_Z(alpha))
    return ExponentialMixture(counts / len(X), -counts[:, None] / sums)
