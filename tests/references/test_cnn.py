import numpy as np
import pytest
import torch
from torch.nn import functional

from gradrill_graders.references.cnn import conv2d, max_pool2d


def pair(rng, low, high):
    return tuple(rng.integers(low, high + 1, size=2).tolist())


@pytest.mark.parametrize("seed", range(20))
def test_conv2d_matches_torch(seed):
    rng = np.random.default_rng(seed)
    n, channels, filters = rng.integers(1, 4, size=3)
    x = rng.normal(size=(n, channels, *pair(rng, 4, 9)))
    weight, bias = rng.normal(size=(filters, channels, *pair(rng, 1, 4))), rng.normal(size=filters)
    stride, padding = pair(rng, 1, 4), pair(rng, 0, 3)
    expected = functional.conv2d(*map(torch.tensor, (x, weight, bias)), stride, padding).numpy()
    np.testing.assert_allclose(
        conv2d(x, weight, bias, stride, padding), expected, atol=1e-12, strict=True
    )


@pytest.mark.parametrize("seed", range(20))
def test_max_pool2d_matches_torch(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(-1, size=(*pair(rng, 1, 3), *pair(rng, 4, 9)))
    window, stride = pair(rng, 1, 4), pair(rng, 1, 4)
    expected = functional.max_pool2d(torch.tensor(x), window, stride).numpy()
    np.testing.assert_array_equal(max_pool2d(x, window, stride), expected, strict=True)
