import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from gradrill_graders.references.cnn import conv2d, max_pool2d, summarise_stack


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


def random_layers(rng):
    for _ in range(2):
        yield "conv", *rng.integers([1, 1, 1, 0, 1], [6, 4, 3, 3, 3]).tolist()
        yield from [("batchnorm",), ("relu",), ("pool", *pair(rng, 1, 2))][rng.integers(3) :]
    yield from [("flatten",), ("linear", 7), ("batchnorm",), ("relu",), ("linear", 3)]


@pytest.mark.parametrize("seed", range(15))
def test_summarise_stack_matches_a_torch_sequential(seed):
    rng = np.random.default_rng(seed)
    shape, layers = (3, *pair(rng, 40, 60)), list(random_layers(rng))
    x, network, shapes = torch.zeros(2, *shape), nn.Sequential(), []
    for kind, *settings in layers:
        sized = {
            "conv": nn.Conv2d,
            "linear": nn.Linear,
            "batchnorm": nn.BatchNorm2d if x.ndim == 4 else nn.BatchNorm1d,
        }
        plain = {"pool": nn.MaxPool2d, "relu": nn.ReLU, "flatten": nn.Flatten}
        network.append(
            sized[kind](x.shape[1], *settings) if kind in sized else plain[kind](*settings)
        )
        x = network[-1](x)
        shapes.append([*x.shape[1:], 1, 1][:3])

    summary = summarise_stack(shape, layers)
    assert summary.shapes.tolist() == shapes
    assert summary.parameters == sum(parameter.numel() for parameter in network.parameters())


def test_summarise_stack_refuses_an_unknown_layer():
    with pytest.raises(ValueError, match="dropout"):
        summarise_stack((1, 4, 4), [("dropout", 0.5)])
