import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from scipy.stats import entropy

from gradrill_graders.references import sne


@pytest.mark.parametrize("outlier", [0, 1e4])
@pytest.mark.parametrize(("n", "d", "perplexity"), [(3, 1, 1.5), (6, 9, 2), (20, 3, 15)])
def test_joint_affinities_match_a_root_finder(n, d, perplexity, outlier):
    X = np.random.default_rng(0).normal(size=(n, d))
    X[0] += outlier
    rows, sigmas = np.zeros((n, n)), np.zeros(n)
    for i, squared in enumerate(squareform(pdist(X, "sqeuclidean"))):
        logits = -np.delete(squared, i) / 2
        sigmas[i] = brentq(
            lambda s, z=logits: entropy(softmax(z / s**2)) - np.log(perplexity), 1e-4, 1e6
        )
        rows[i] = np.insert(softmax(logits / sigmas[i] ** 2), i, 0)
    assert_allclose(sne.bandwidths(X, perplexity), sigmas, rtol=1e-6)
    assert_allclose(sne.conditional_affinities(X, sigmas), rows, atol=1e-9)
    assert_allclose(sne.perplexities(rows), perplexity, rtol=1e-8)
    assert_allclose(sne.joint_affinities(X, perplexity), (rows + rows.T) / (2 * n), atol=1e-9)


@pytest.mark.parametrize("scale", [1, 100])
def test_the_gaussian_map_is_a_softmax_over_pairs(scale):
    Y = scale * np.random.default_rng(0).normal(size=(6, 2))
    expected = squareform(softmax(-pdist(Y, "sqeuclidean"))) / 2
    assert_allclose(sne.map_affinities(Y, heavy_tails=False), expected, atol=1e-12)


@pytest.mark.parametrize(("n", "k"), [(3, 1), (4, 6), (12, 2)])
def test_the_tsne_loss_and_gradient_match_autograd(n, k):
    rng = np.random.default_rng(0)
    i, j = np.triu_indices(n, 1)
    shares = rng.random(len(i))
    shares[0] = 0
    shares /= shares.sum()
    points = rng.normal(size=(n, k))
    points[2] = points[1]

    Y = torch.tensor(points, requires_grad=True)
    log_q = torch.log_softmax(-torch.log1p((Y[i] - Y[j]).square().sum(1)), 0)
    loss = torch.nn.functional.kl_div(log_q, torch.tensor(shares), reduction="sum")
    loss.backward()

    ours = sne.tsne_loss_and_gradient(squareform(shares) / 2, points)
    assert_allclose(ours.loss, loss.item())
    assert_allclose(ours.gradient, Y.grad, atol=1e-12)
