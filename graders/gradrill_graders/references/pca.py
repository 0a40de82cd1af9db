"""Principal component analysis."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class PCA(NamedTuple):
    components: Array  # (k, d): unit directions, by falling variance
    scores: Array  # (n, k)
    explained_variance_ratio: Array  # (k,)


def pca(X: Array, k: int) -> PCA:
    """With the centred data X̄ = U D Vᵀ: directions V[:, :k], scores X̄V and shares D²/ΣD²."""
    centred = X - X.mean(axis=0)  # (n, d)
    _, singular_values, Vt = np.linalg.svd(centred, full_matrices=False)
    scatter = singular_values**2
    return PCA(Vt[:k], centred @ Vt[:k].T, scatter[:k] / scatter.sum())
