"""Multilayer perceptrons. A weight matrix is (outputs, inputs), and each sample is a row."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array

Elementwise = Callable[[Array], Array]


class Forward(NamedTuple):
    """Entry l of each list belongs to layer l, counted from 0."""

    inputs: list[Array]  # (n, inputs)
    pre_activations: list[Array]  # (n, outputs); the last is the network's output


class Backward(NamedTuple):
    """Gradients of the loss, each with the shape of its variable."""

    deltas: list[Array]  # with respect to each pre-activation
    weights: list[Array]
    biases: list[Array]


def leaky_relu(z: Array, leak: float = 0) -> Array:
    """z where it is positive, and leak·z elsewhere. With no leak, this is the ReLU."""
    return np.where(z > 0, z, leak * z)


def leaky_relu_slope(z: Array, leak: float = 0) -> Array:
    """1 where z is positive, and `leak` elsewhere, at zero too."""
    return np.where(z > 0, 1.0, leak)


def mlp_forward(
    X: Array, weights: Sequence[Array], biases: Sequence[Array], g: Elementwise
) -> Forward:
    """Z = H Wᵀ + b in each layer, from H = X. The next layer's input is g(Z)."""
    inputs: list[Array] = []
    pre_activations: list[Array] = []
    for W, b in zip(weights, biases, strict=True):
        inputs.append(g(pre_activations[-1]) if inputs else X)
        pre_activations.append(inputs[-1] @ W.T + b)
    return Forward(inputs, pre_activations)


def mlp_backward(
    forward: Forward, weights: Sequence[Array], slope: Elementwise, delta: Array
) -> Backward:
    """From the last layer's Δ: Δₗ = g′(Zₗ) ⊙ (Δₗ₊₁ Wₗ₊₁), then ΔᵀH and the sum of Δ's rows."""
    deltas = [delta]
    for Z, W in zip(forward.pre_activations[-2::-1], weights[:0:-1], strict=True):
        deltas.insert(0, slope(Z) * (deltas[0] @ W))
    return Backward(
        deltas,
        [D.T @ H for D, H in zip(deltas, forward.inputs, strict=True)],
        [D.sum(axis=0) for D in deltas],
    )


def mlp_parameter_count(widths: Sequence[int]) -> int:
    """Σ (inputs + 1)·outputs over the layers. The first width is that of the input."""
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
