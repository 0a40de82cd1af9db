"""Classifiers that model each class, then apply Bayes' rule. Labels run from 0 to K − 1."""

import numpy as np

from gradrill_graders.references import Array
from gradrill_graders.references.gaussian import gaussian_logpdf


def class_posteriors(priors: Array, log_densities: Array) -> Array:
    """π_k p_k(x) / Σ_j π_j p_j(x), given π of shape (K,) and ln p_k(x) of shape (..., K)."""
    log_joint = np.log(priors) + log_densities
    return np.asarray(np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=-1, keepdims=True)))


def gda_posteriors(X: Array, y: Array, X_new: Array) -> Array:
    """Gaussian discriminant analysis, fitted to X (n, d) and y (n,). The result is (m, K).

    π_k is the share of class k and μ_k its mean. All share Σ = Σ_i r_i r_iᵀ / n, where r_i is x_i
    less the mean of its own class. X_new is (m, d).
    """
    counts = np.bincount(y)
    means = np.array([X[y == k].mean(axis=0) for k in range(len(counts))])
    residuals = X - means[y]
    covariance = residuals.T @ residuals / len(X)
    log_densities = np.column_stack([gaussian_logpdf(X_new, mean, covariance) for mean in means])
    return class_posteriors(counts / len(X), log_densities)
