"""Convolution and pooling, and their sizes. Pairs are (height, width), and padding is per side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.references import Array

Pair = tuple[int, int]
Layer = tuple[Any, ...]  # its kind, and then its settings


class Summary(NamedTuple):
    shapes: Array
    parameters: int


def conv_output_length(size: int, kernel: int, stride: int, padding: int) -> int:
    """⌊(size + 2·padding − kernel) / stride⌋ + 1, along one axis."""
    return (size + 2 * padding - kernel) // stride + 1


def conv_output_shape(
    input_shape: tuple[int, int, int],
    out_channels: int,
    kernel_size: Pair,
    stride: Pair,
    padding: Pair,
) -> tuple[int, int, int]:
    """(C, H, W) → (C_out, H_out, W_out)."""
    height, width = map(conv_output_length, input_shape[1:], kernel_size, stride, padding)
    return out_channels, height, width


def conv_parameter_count(in_channels: int, out_channels: int, kernel_size: Pair) -> int:
    """(C_in·k_h·k_w + 1)·C_out: each filter spans every input channel and has one bias."""
    return (in_channels * kernel_size[0] * kernel_size[1] + 1) * out_channels


def windows(x: Array, size: Pair, stride: Pair) -> Array:
    """(..., H, W) → (..., H_out, W_out, k_h, k_w): each window that does not overhang."""
    every = np.lib.stride_tricks.sliding_window_view(x, size, axis=(-2, -1))
    return np.asarray(every)[..., :: stride[0], :: stride[1], :, :]


def conv2d(x: Array, weight: Array, bias: Array, stride: Pair, padding: Pair) -> Array:
    """y[n,f,i,j] = bias[f] + Σ_cuv weight[f,c,u,v]·x[n,c,i·s_h+u,j·s_w+v], with x zero-padded.

    x is (N, C, H, W), weight (F, C, k_h, k_w), bias (F,) and y (N, F, H_out, W_out). As in
    every deep learning library, the kernel is not flipped.
    """
    (n, channels, height, width), (top, left) = x.shape, padding
    padded = np.zeros((n, channels, height + 2 * top, width + 2 * left), x.dtype)
    padded[..., top : top + height, left : left + width] = x
    patches = windows(padded, weight.shape[2:], stride)
    y: Array = np.tensordot(patches, weight, ((1, 4, 5), (1, 2, 3))) + bias
    return np.ascontiguousarray(y.transpose(0, 3, 1, 2))


def max_pool2d(x: Array, window: Pair, stride: Pair) -> Array:
    """(N, C, H, W) → (N, C, H_out, W_out): the maximum of each window, with no padding."""
    return np.asarray(windows(x, window, stride).max(axis=(-2, -1)))


def summarise_stack(input_shape: tuple[int, int, int], layers: Sequence[Layer]) -> Summary:
    """The (C, H, W) after each layer, with a vector as (D, 1, 1), and the learnable parameters.

    A layer is ("conv", filters, kernel, stride, padding, dilation), ("pool", window, stride),
    ("batchnorm",), ("relu",), ("flatten",) or ("linear", outputs). Kernels and windows are square,
    and a dilated kernel spans dilation·(kernel − 1) + 1 places.
    """
    shape, shapes, parameters = input_shape, [], 0
    for layer in layers:
        channels, height, width = shape
        match layer:
            case ("conv", filters, kernel, stride, padding, dilation):
                span = dilation * (kernel - 1) + 1
                shape = conv_output_shape(
                    shape, filters, *((n, n) for n in (span, stride, padding))
                )
                parameters += conv_parameter_count(channels, filters, (kernel, kernel))
            case ("pool", window, stride):
                shape = conv_output_shape(shape, channels, *((n, n) for n in (window, stride, 0)))
            case ("batchnorm",):
                parameters += 2 * channels
            case ("flatten",):
                shape = channels * height * width, 1, 1
            case ("linear", outputs):
                shape = outputs, 1, 1
                parameters += (channels + 1) * outputs
            case _ if layer != ("relu",):
                raise ValueError(f"Unknown layer: {layer}")
        shapes.append(shape)
    return Summary(np.array(shapes), parameters)
