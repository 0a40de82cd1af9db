"""Attention, and the positional encodings that go with it. Positions are rows."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array
from gradrill_graders.references.softmax import softmax


class Pooled(NamedTuple):
    summaries: Array  # (n, d)
    weights: Array  # (n, L): each row sums to 1, and is 0 on padding


def attention_weights(Q: Array, K: Array, causal: bool = False, scaled: bool = True) -> Array:
    """softmax(QKᵀ/√d_k + mask) over the keys: (..., T, d_k) and (..., S, d_k) give (..., T, S).

    If `causal`, query i sees the keys j ≤ i. Unless `scaled`, there is no division by √d_k.
    """
    scores = Q @ np.swapaxes(K, -1, -2) / (np.sqrt(Q.shape[-1]) if scaled else 1)
    if causal:
        scores = np.where(np.tri(Q.shape[-2], K.shape[-2]), scores, -np.inf)
    return softmax(scores, axis=-1)


def attention(Q: Array, K: Array, V: Array, causal: bool = False) -> Array:
    """softmax(QKᵀ/√d_k + mask)V: values of shape (..., S, d_v) give (..., T, d_v)."""
    return np.asarray(attention_weights(Q, K, causal) @ V)


def multihead_attention(
    X: Array, Y: Array, W_q: Array, W_k: Array, W_v: Array, W_o: Array, heads: int
) -> Array:
    """concat(head_1, …, head_h)W_o, where X, (T, d), attends to Y, (S, d). It gives (T, d).

    Each head takes the next d/h columns of XW_q, YW_k and YW_v. All the weights are (d, d).
    """
    Q, K, V = (np.split(M, heads, axis=-1) for M in (X @ W_q, Y @ W_k, Y @ W_v))
    outputs = [attention(*head) for head in zip(Q, K, V, strict=True)]
    return np.asarray(np.concatenate(outputs, axis=-1) @ W_o)


def attention_pool(X: Array, lengths: Array, W: Array, b: Array, v: Array) -> Pooled:
    """h = Σ_j α_j x_j, where α = softmax(e) and e_j = vᵀtanh(Wx_j + b).

    X is (n, L, d), and sequence i is padding from lengths[i] on. W is (m, d); b and v are (m,).
    """
    scores = np.tanh(X @ W.T + b) @ v  # (n, L)
    is_word = np.arange(X.shape[1]) < lengths[:, None]
    weights = softmax(np.where(is_word, scores, -np.inf), axis=-1)
    return Pooled(np.einsum("nl,nld->nd", weights, X), weights)


def positional_encoding(L: int, d: int, base: float = 10000) -> Array:
    """The (L, d) table with sin and cos of t/base^(2i/d) in columns 2i and 2i + 1, d being even.

    The position t and the index i both start at 0.
    """
    angles = np.arange(L)[:, None] / base ** (np.arange(0, d, 2) / d)  # (L, d/2)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(L, d)
