"""The attention references, against torch and mpmath."""

import mpmath
import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from gradrill_graders.references.attention import (
    attention,
    attention_pool,
    attention_weights,
    multihead_attention,
    positional_encoding,
)

SEEDS = range(8)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_attention_agrees_with_torch(seed, causal):
    rng = np.random.default_rng(seed)
    T, S, d_k, d_v = rng.integers(1, 7, size=4)
    batch, spread = (2, 3)[: seed % 3], 30 if seed % 2 else 1
    Q, K, V = (spread * rng.normal(size=batch + s) for s in ((T, d_k), (S, d_k), (S, d_v)))
    tensors = [torch.tensor(M) for M in (Q, K, V)]
    scaled = scaled_dot_product_attention(*tensors, is_causal=causal)
    unscaled = scaled_dot_product_attention(*tensors, is_causal=causal, scale=1)
    np.testing.assert_allclose(attention(Q, K, V, causal), scaled, atol=1e-9)
    weights = attention_weights(Q, K, causal, scaled=False)
    np.testing.assert_allclose(weights @ V, unscaled, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_multihead_attention_agrees_with_torch(seed):
    rng = np.random.default_rng(seed)
    T, S, heads, width = rng.integers(1, 5, size=4).tolist()
    d = heads * width
    X, Y, weights = rng.normal(size=(T, d)), rng.normal(size=(S, d)), rng.normal(size=(4, d, d))
    layer = torch.nn.MultiheadAttention(d, heads, bias=False, dtype=torch.float64)
    layer.in_proj_weight.data = torch.tensor(np.hstack(weights[:3]).T)
    layer.out_proj.weight.data = torch.tensor(weights[3].T)
    expected, _ = layer(*map(torch.tensor, (X, Y, Y)))
    actual = multihead_attention(X, Y, *weights, heads)
    np.testing.assert_allclose(actual, expected.detach(), atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_attention_pool_agrees_with_torch_on_unpadded_input(seed):
    rng = np.random.default_rng(seed)
    n, L, d, m = rng.integers(1, 7, size=4)
    X, W, b, v = (torch.tensor(rng.normal(size=size)) for size in ((n, L, d), (m, d), m, m))
    lengths = rng.integers(1, L + 1, size=n)
    pooled = attention_pool(X.numpy(), lengths, W.numpy(), b.numpy(), v.numpy())
    for words, length, summary, weights in zip(X, lengths, *pooled, strict=True):
        alpha = (torch.nn.functional.linear(words[:length], W, b).tanh() @ v).softmax(0)
        np.testing.assert_allclose(weights[:length], alpha)
        np.testing.assert_allclose(summary, alpha @ words[:length])
        assert not weights[length:].any()


@pytest.mark.parametrize(("L", "d", "base"), [(1, 2, 10000), (40, 8, 10000), (5, 6, 1.5)])
def test_positional_encoding_agrees_with_mpmath(L, d, base):
    table = positional_encoding(L, d, base)
    assert table.shape == (L, d)
    for (t, column), entry in np.ndenumerate(table):
        i, odd = divmod(column, 2)
        angle = t / mpmath.power(base, mpmath.mpf(2 * i) / d)
        assert entry == pytest.approx(float((mpmath.cos if odd else mpmath.sin)(angle)))
