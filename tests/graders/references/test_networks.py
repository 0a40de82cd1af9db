from functools import partial
from itertools import pairwise

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from gradrill_graders.references.networks import (
    leaky_relu,
    leaky_relu_slope,
    mlp_backward,
    mlp_forward,
    mlp_parameter_count,
)


@pytest.mark.parametrize("leak", [0, 0.5])
@pytest.mark.parametrize("widths", [[3, 2], [1, 1, 1], [2, 5, 3], [4, 3, 6, 5, 2]])
def test_an_mlp_agrees_with_torch(widths, leak):
    torch.manual_seed(0)
    layers = [torch.nn.Linear(*sizes).double() for sizes in pairwise(widths)]
    X = torch.randn(7, widths[0]).double()
    Zs = [layers[0](X)]
    for layer in layers[1:]:
        Zs.append(layer(torch.nn.functional.leaky_relu(Zs[-1], leak)))
    Ws, bs = [layer.weight for layer in layers], [layer.bias for layer in layers]
    expected = torch.autograd.grad(Zs[-1].sin().sum(), [*Zs, *Ws, *bs])

    weights, biases = ([p.detach().numpy() for p in group] for group in (Ws, bs))
    forward = mlp_forward(X.numpy(), weights, biases, partial(leaky_relu, leak=leak))
    output = forward.pre_activations[-1]
    ours = mlp_backward(forward, weights, partial(leaky_relu_slope, leak=leak), np.cos(output))

    assert_allclose(output, Zs[-1].detach())
    for found, wanted in zip([*ours.deltas, *ours.weights, *ours.biases], expected, strict=True):
        assert_allclose(found, wanted, atol=1e-12, strict=True)
    assert mlp_parameter_count(widths) == sum(p.numel() for p in Ws + bs)


def test_the_relu_has_no_slope_at_zero():
    assert leaky_relu_slope(np.array([-1, 0, 1])).tolist() == [0, 0, 1]
