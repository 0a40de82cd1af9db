"""Maximum-likelihood estimates from independent samples."""

from typing import NamedTuple

from gradrill_graders.references import Array


class GaussianFit(NamedTuple):
    mean: Array  # (d,)
    covariance: Array  # (d, d)


def gaussian_mle(X: Array) -> GaussianFit:
    """μ = (1/n) Σᵢ xᵢ and Σ = (1/n) Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ. X is (n, d), one sample to a row."""
    mean = X.mean(axis=0)
    centred = X - mean
    return GaussianFit(mean, centred.T @ centred / len(X))
