import numpy as np
import pytest
import torch

from gradrill_graders.references.normalisation import batch_norm


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("shape", [(2, 1), (5, 3), (3, 2, 4), (1, 2, 3, 4), (3, 3, 3, 3)])
def test_batch_norm_matches_torch(shape, training):
    rng = np.random.default_rng(shape)
    x = rng.normal(2, 3, size=shape)
    gamma, beta, mean, var = rng.uniform(0.5, 2, size=(4, shape[1]))
    result = batch_norm(x, gamma, beta, mean, var, training, 0.3, 0.2)

    x, gamma, beta, mean, var = map(torch.tensor, (x, gamma, beta, mean, var))
    y = torch.nn.functional.batch_norm(x, mean, var, gamma, beta, training, 0.3, 0.2)
    for ours, theirs in zip(result, (y, mean, var), strict=True):  # torch updates in place
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-12, strict=True)
