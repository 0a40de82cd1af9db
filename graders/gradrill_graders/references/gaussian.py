"""The multivariate Gaussian N(μ, Σ). The mean is (d,), and the covariance (d, d)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Gaussian(NamedTuple):
    mean: Array
    covariance: Array


def gaussian_logpdf(X: Array, mean: Array, covariance: Array) -> Array:
    """−½[d ln 2π + ln det Σ + (x − μ)ᵀΣ⁻¹(x − μ)] for each row x of X, which is (n, d).

    Σ is positive definite, and the result is (n,).
    """
    offsets = X - mean
    distances = np.sum(offsets * np.linalg.solve(covariance, offsets.T).T, axis=1)
    log_det = np.linalg.slogdet(covariance).logabsdet
    return np.asarray(-(len(mean) * np.log(2 * np.pi) + log_det + distances) / 2)


def gaussian_affine(mean: Array, covariance: Array, A: Array, b: Array) -> Gaussian:
    """Ax + b has mean Aμ + b and covariance AΣAᵀ. A is (m, d), and b is (m,).

    These moments hold whether or not x is Gaussian.
    """
    return Gaussian(A @ mean + b, A @ covariance @ A.T)


def gaussian_conditional(
    mean: Array, covariance: Array, given: Sequence[int], values: Array
) -> Gaussian:
    """The law of the other entries, a, once those at the indices `given`, b, have these values.

    Its mean is μ_a + Σ_ab Σ_bb⁻¹ (values − μ_b), and its covariance Σ_aa − Σ_ab Σ_bb⁻¹ Σ_ba.
    """
    a, b = [i for i in range(len(mean)) if i not in given], list(given)
    cross = covariance[np.ix_(b, a)]
    gain = np.linalg.solve(covariance[np.ix_(b, b)], cross).T
    return Gaussian(mean[a] + gain @ (values - mean[b]), covariance[np.ix_(a, a)] - gain @ cross)
