"""The recurrent references, against torch's RNN with its second bias held at zero."""

import numpy as np
import pytest
import torch

from gradrill_graders.references.recurrent import birnn_summary, rnn_parameter_count, rnn_states


@pytest.mark.parametrize("seed", range(8))
def test_both_directions_agree_with_torch(seed):
    torch.manual_seed(seed)
    L, d, H = np.random.default_rng(seed).integers(1, 7, size=3).tolist()
    rnn = torch.nn.RNN(d, H, bidirectional=True, dtype=torch.float64).requires_grad_(False)
    rnn.bias_hh_l0.zero_()
    rnn.bias_hh_l0_reverse.zero_()
    forward, backward = (
        [getattr(rnn, f"{name}_l0{way}").numpy() for name in ("weight_hh", "weight_ih", "bias_ih")]
        for way in ("", "_reverse")
    )
    X = torch.randn(L, d, dtype=torch.float64)
    states, finals = rnn(X)
    np.testing.assert_allclose(rnn_states(X.numpy(), *forward), states[:, :H])
    np.testing.assert_allclose(birnn_summary(X.numpy(), *forward, *backward), finals.ravel())
    assert rnn_parameter_count(d, H) == sum(parameter.size for parameter in forward)
