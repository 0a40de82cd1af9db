"""Batch normalisation, with PyTorch's conventions."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Normalised(NamedTuple):
    y: Array
    running_mean: Array
    running_var: Array


def batch_norm(
    x: Array,
    gamma: Array,
    beta: Array,
    running_mean: Array,
    running_var: Array,
    training: bool,
    momentum: float,
    eps: float,
) -> Normalised:
    """y = γ·(x − μ)/√(v + ε) + β, for x of shape (N, C, ...) and vectors of shape (C,).

    In training, μ and v are the mean and variance of a channel's n values, dividing by n, and each
    running value becomes (1 − momentum)·old + momentum·batch, with the variance that divides by
    n − 1. Otherwise μ and v are the running values, which stay as they are.
    """
    channels_last = np.moveaxis(x, 1, -1)
    mean, var = running_mean, running_var
    if training:
        values = channels_last.reshape(-1, x.shape[1])
        mean, var = values.mean(axis=0), values.var(axis=0)
        running_mean = (1 - momentum) * running_mean + momentum * mean
        running_var = (1 - momentum) * running_var + momentum * values.var(axis=0, ddof=1)
    y = gamma * (channels_last - mean) / np.sqrt(var + eps) + beta
    return Normalised(np.moveaxis(y, -1, 1), running_mean, running_var)
