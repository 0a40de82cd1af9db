import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional as F

from gradrill_graders.references.backward import (
    attention_backward,
    batch_norm_backward,
    conv2d_backward,
    max_pool2d_backward,
)


def by_autograd(function, *arrays):
    """A random upstream gradient, and then the gradient at each array."""
    inputs = [torch.tensor(array, requires_grad=True) for array in arrays]
    output = function(*inputs)
    u = np.random.default_rng(0).normal(size=output.shape)
    return u, *torch.autograd.grad(output, inputs, torch.tensor(u))


@pytest.mark.parametrize("seed", range(20))
def test_convolution_and_pooling_agree_with_autograd(seed):
    rng = np.random.default_rng(seed)
    size, stride, padding = (tuple(rng.integers(low, 4, 2).tolist()) for low in (1, 1, 0))
    x, W = rng.normal(size=(2, 3, *rng.integers(3, 9, 2))), rng.normal(size=(4, 3, *size))
    u, expected, _ = by_autograd(lambda x, W: F.conv2d(x, W, None, stride, padding), x, W)
    assert_allclose(conv2d_backward(u, x, W, stride, padding), expected, atol=1e-12)
    for image in (x, x.round()):  # the second has ties
        u, expected = by_autograd(lambda x: F.max_pool2d(x, size, stride), image)
        assert_allclose(max_pool2d_backward(u, image, size, stride), expected, atol=1e-12)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("shape", [(5, 3), (1, 3, 4), (2, 3, 4, 5)])
def test_batch_norm_agrees_with_autograd(shape, training):
    rng = np.random.default_rng(1)
    x, state = rng.normal(size=shape), rng.uniform(0.5, 2, (4, 3))
    u, expected = by_autograd(lambda x: F.batch_norm(x, *torch.tensor(state), training, 0, 0.1), x)
    assert_allclose(batch_norm_backward(u, x, state[2], state[1], training, 0.1), expected)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("batch", [(), (2,)])
def test_attention_agrees_with_autograd(batch, causal):
    rng = np.random.default_rng(2)
    arrays = [rng.normal(size=(*batch, *shape)) for shape in ((4, 3), (5, 3), (5, 6))]
    u, *expected = by_autograd(
        lambda *qkv: F.scaled_dot_product_attention(*qkv, is_causal=causal), *arrays
    )
    for found, wanted in zip(attention_backward(u, *arrays, causal), expected, strict=True):
        assert_allclose(found, wanted, atol=1e-12)
