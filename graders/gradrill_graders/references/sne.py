"""Symmetric SNE and t-SNE. The data X are (n, d), and their map Y is (n, k).

The joint affinities P and Q are (n, n) with zero diagonals, and each sums to 1. Logs are natural.
"""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class LossAndGradient(NamedTuple):
    loss: float
    gradient: Array  # (n, k)


def squared_distances(X: Array) -> Array:
    """‖xᵢ − xⱼ‖² for each pair of rows, (n, n)."""
    return np.asarray(np.sum((X[:, None] - X[None]) ** 2, axis=2), dtype=float)


def conditional_affinities(X: Array, sigmas: Array) -> Array:
    """Entry [i, j] is p(j|i) ∝ exp(−‖xᵢ − xⱼ‖²/(2σᵢ²)), or 0 if j = i. Each row sums to 1."""
    logits = -squared_distances(X) / (2 * sigmas[:, None] ** 2)
    np.fill_diagonal(logits, -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def perplexities(rows: Array) -> Array:
    """exp(−Σⱼ pⱼ ln pⱼ) along the last axis, with 0 ln 0 = 0."""
    return np.asarray(np.exp(-np.sum(rows * np.log(np.where(rows > 0, rows, 1)), axis=-1)))


def bandwidths(X: Array, perplexity: float) -> Array:
    """The σᵢ, (n,), that give each row this perplexity, by bisecting ln σᵢ within 1e±12.

    They exist if it is below n − 1, and above the number of neighbours that tie for nearest.
    """
    low, high = np.full(len(X), 1e-12), np.full(len(X), 1e12)
    for _ in range(50):
        sigmas = np.sqrt(low * high)
        too_wide = perplexities(conditional_affinities(X, sigmas)) > perplexity
        low, high = np.where(too_wide, low, sigmas), np.where(too_wide, sigmas, high)
    return np.asarray(np.sqrt(low * high))


def symmetrised(conditional: Array) -> Array:
    """Pᵢⱼ = (p(j|i) + p(i|j)) / (2n)."""
    return np.asarray((conditional + conditional.T) / (2 * len(conditional)))


def joint_affinities(X: Array, perplexity: float) -> Array:
    """P, with each point's σᵢ set to give its neighbours this perplexity."""
    return symmetrised(conditional_affinities(X, bandwidths(X, perplexity)))


def map_affinities(Y: Array, *, heavy_tails: bool) -> Array:
    """Qᵢⱼ ∝ 1/(1 + ‖yᵢ − yⱼ‖²) with heavy tails (t-SNE), or else exp(−‖yᵢ − yⱼ‖²) (SNE)."""
    squared = squared_distances(Y)
    np.fill_diagonal(squared, np.inf)
    weights = 1 / (1 + squared) if heavy_tails else np.exp(squared.min() - squared)
    return np.asarray(weights / weights.sum())


def kl_divergence(P: Array, Q: Array) -> float:
    """KL(P ‖ Q) = Σ P ln(P/Q), with 0 ln 0 = 0."""
    kept = P > 0
    return float(np.sum(P[kept] * np.log(P[kept] / Q[kept])))


def tsne_loss_and_gradient(P: Array, Y: Array) -> LossAndGradient:
    """KL(P ‖ Q), and its gradient, whose row i is 4 Σⱼ (Pᵢⱼ − Qᵢⱼ)(yᵢ − yⱼ)/(1 + ‖yᵢ − yⱼ‖²)."""
    Q = map_affinities(Y, heavy_tails=True)
    pull = (P - Q) / (1 + squared_distances(Y))
    gradient = 4 * np.sum(pull[:, :, None] * (Y[:, None] - Y[None]), axis=1)
    return LossAndGradient(kl_divergence(P, Q), gradient)
