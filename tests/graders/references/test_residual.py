import numpy as np
import pytest
import torch
from torch.nn.functional import linear

from gradrill_graders.references.residual import residual_block


@pytest.mark.parametrize("seed", range(15))
def test_residual_block_matches_autograd(seed):
    rng = np.random.default_rng(seed)
    n, d, m = rng.integers(1, 6, size=3)
    # Small integers often land on the kink, where torch also takes the slope to be 0.
    arrays = [rng.integers(-2, 3, s) * 1.0 for s in ((n, d), (m, d), m, (d, m), d, (n, d))]
    result = residual_block(*arrays)

    X, W1, b1, W2, b2, U = (torch.tensor(array, requires_grad=True) for array in arrays)
    Y = X + linear(linear(X, W1, b1).relu(), W2, b2)
    Y.backward(U)
    np.testing.assert_array_equal(result.Y, Y.detach().numpy(), strict=True)
    np.testing.assert_array_equal(result.dX, X.grad.numpy(), strict=True)
