"""Backward passes. Each takes u, the gradient at a layer's output, and gives that at its input."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array
from gradrill_graders.references.attention import attention_weights
from gradrill_graders.references.cnn import Pair, windows


class AttentionGradients(NamedTuple):
    Q: Array
    K: Array
    V: Array


def _add_up_windows(patches: Array, shape: tuple[int, ...], stride: Pair) -> Array:
    """The transpose of `windows`: each position gets the sum of its entries in all the windows."""
    total = np.zeros(shape)
    rows, columns, *size = patches.shape[-4:]
    for i, j in np.ndindex(*size):
        total[..., i :: stride[0], j :: stride[1]][..., :rows, :columns] += patches[..., i, j]
    return total


def conv2d_backward(u: Array, x: Array, weight: Array, stride: Pair, padding: Pair) -> Array:
    """Each output sends u times its filter back to its patch of x, (N, C, H, W)."""
    (n, channels, height, width), (top, left) = x.shape, padding
    patches = np.tensordot(u, weight, (1, 0)).transpose(0, 3, 1, 2, 4, 5)
    padded = _add_up_windows(patches, (n, channels, height + 2 * top, width + 2 * left), stride)
    return padded[..., top : top + height, left : left + width]


def max_pool2d_backward(u: Array, x: Array, window: Pair, stride: Pair) -> Array:
    """Each output sends u to its window's maximum in x, (N, C, H, W): the first, in a tie."""
    patches = windows(x, window, stride)
    winners = patches.reshape(*u.shape, -1).argmax(axis=-1)
    one_hot = np.eye(window[0] * window[1])[winners]
    return _add_up_windows((u[..., None] * one_hot).reshape(patches.shape), x.shape, stride)


def batch_norm_backward(
    u: Array, x: Array, gamma: Array, running_var: Array, training: bool, eps: float
) -> Array:
    """γ/√(v + ε) times u, or in training, times u − mean(u) − x̂·mean(u·x̂), x̂ being x normalised.

    u and x are (N, C, ...), and each mean is over one channel's values.
    """
    u, x = np.moveaxis(u, 1, -1), np.moveaxis(x, 1, -1)
    axes = tuple(range(x.ndim - 1))
    deviation = np.sqrt((x.var(axis=axes) if training else running_var) + eps)
    if training:  # the batch's mean and variance depend on x too
        normalised = (x - x.mean(axis=axes)) / deviation
        u = u - u.mean(axis=axes) - normalised * (u * normalised).mean(axis=axes)
    return np.asarray(np.moveaxis(gamma * u / deviation, -1, 1))


def attention_backward(
    u: Array, Q: Array, K: Array, V: Array, causal: bool = False
) -> AttentionGradients:
    """With the weights A and G = uVᵀ, the scores' gradient is A ⊙ (G − each row's sum of A ⊙ G).

    The shapes are those of `attention`, and u is (..., T, d_v).
    """
    A = attention_weights(Q, K, causal)
    G = u @ np.swapaxes(V, -1, -2)
    S = A * (G - (A * G).sum(axis=-1, keepdims=True)) / np.sqrt(Q.shape[-1])
    return AttentionGradients(S @ K, np.swapaxes(S, -1, -2) @ Q, np.swapaxes(A, -1, -2) @ u)
