"""Softmax and cross-entropy, computed so that large logits do not overflow."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class CrossEntropy(NamedTuple):
    loss: float
    gradient: Array  # (n, K), with respect to the logits


def softmax(z: Array, axis: int = -1) -> Array:
    """exp(zₖ) / Σⱼ exp(zⱼ) along an axis. An entry of −∞ gets 0, if another is finite."""
    weights = np.exp(z - np.max(z, axis=axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))


def logsumexp(z: Array, axis: int = -1) -> Array:
    """ln Σⱼ exp(zⱼ) along an axis, which is dropped. At least one entry must be finite."""
    top = np.max(z, axis=axis, keepdims=True)
    return np.asarray(top.squeeze(axis) + np.log(np.exp(z - top).sum(axis=axis)))


def softmax_cross_entropy(Z: Array, y: Array) -> CrossEntropy:
    """For logits Z (n, K) and labels y (n,): mean(logsumexp zᵢ − z_{i,yᵢ}), and (P − Y) / n."""
    n, classes = Z.shape
    loss = np.mean(logsumexp(Z) - Z[np.arange(n), y])
    return CrossEntropy(float(loss), (softmax(Z) - np.eye(classes)[y]) / n)
