"""Principal component analysis."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class PCA(NamedTuple):
    components: Array  # (k, d): unit directions, by falling variance
    scores: Array  # (n, k)
    explained_variance_ratio: Array  # (k,)


class Reconstruction(NamedTuple):
    scores: Array  # (m, k)
    reconstruction: Array  # (m, d)


def pca(X: Array, k: int) -> PCA:
    """With the centred data X̄ = U D Vᵀ: directions V[:, :k], scores X̄V and shares D²/ΣD²."""
    centred = X - X.mean(axis=0)  # (n, d)
    _, singular_values, Vt = np.linalg.svd(centred, full_matrices=False)
    scatter = singular_values**2
    return PCA(Vt[:k], centred @ Vt[:k].T, scatter[:k] / scatter.sum())


def principal_variances(X: Array) -> Array:
    """The eigenvalues D²/n of the covariance, falling, of shape (min(n, d),). X is (n, d)."""
    variances: Array = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / len(X)
    return variances


def directions_needed(variances: Array, share: float) -> int:
    """The least k with λ_1 + ... + λ_k ≥ share · Σλ, for falling λ and 0 < share ≤ 1."""
    kept = np.cumsum(variances)
    return int(np.argmax(kept >= share * kept[-1])) + 1


def pca_reconstruct(X: Array, X_new: Array, k: int) -> Reconstruction:
    """Z = (X_new − μ)V and ZVᵀ + μ. X_new is (m, d), and μ and V, (d, k), are fitted to X."""
    mean, V = X.mean(axis=0), pca(X, k).components.T
    scores = (X_new - mean) @ V
    return Reconstruction(scores, scores @ V.T + mean)


def centred_kernel(K: Array) -> Array:
    """HKH with H = I − 11ᵀ/n: the inner products, (n, n), of the features less their mean."""
    H = np.eye(len(K)) - 1 / len(K)
    centred: Array = H @ K @ H
    return centred


def kernel_pca(K: Array, k: int) -> Array:
    """The training scores, (n, k): column j is √λ_j u_j, from the top eigenpairs of HKH."""
    values, vectors = np.linalg.eigh(centred_kernel(K))  # rising
    scores: Array = vectors[:, ::-1][:, :k] * np.sqrt(values[::-1][:k])
    return scores


def aligned_scores(scores: Array, target: Array, variances: Array) -> Array:
    """Of the equally right versions of `scores`, (m, k), the one nearest to `target`.

    A column may be negated, and columns whose `variances`, (k,), tie may be rotated together. For
    each such block Z, the best rotation is UVᵀ, where Zᵀ target = U D Vᵀ (orthogonal Procrustes).
    """
    aligned = np.empty(scores.shape)
    for tied in np.unique(np.isclose(variances[:, None], variances, rtol=1e-9, atol=0), axis=0):
        U, _, Vt = np.linalg.svd(scores[:, tied].T @ target[:, tied])
        aligned[:, tied] = scores[:, tied] @ U @ Vt
    return aligned
