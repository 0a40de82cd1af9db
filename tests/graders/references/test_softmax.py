import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import special

from gradrill_graders.references.softmax import logsumexp, softmax, softmax_cross_entropy


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_softmax_and_logsumexp_agree_with_scipy(axis, scale):
    z = scale * np.random.default_rng(0).normal(size=(2, 3, 4))
    z[0, 1, 2] = -np.inf
    assert_allclose(softmax(z, axis), special.softmax(z, axis))
    assert_allclose(logsumexp(z, axis), special.logsumexp(z, axis))


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("shape", [(1, 2), (3, 3), (7, 4), (2, 9)])
def test_cross_entropy_agrees_with_torch(shape, scale):
    rng = np.random.default_rng(1)
    Z, y = scale * rng.normal(size=shape), rng.integers(shape[1], size=shape[0])
    logits = torch.tensor(Z, requires_grad=True)
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor(y))
    loss.backward()
    ours = softmax_cross_entropy(Z, y)
    assert_allclose(ours.loss, loss.item(), atol=1e-12)
    assert_allclose(ours.gradient, logits.grad, atol=1e-12)
