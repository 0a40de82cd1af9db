"""Convolution and pooling, and their sizes. Pairs are (height, width), and padding is per side."""

import numpy as np

from gradrill_graders.references import Array

Pair = tuple[int, int]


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
    padded = np.pad(x, [(0, 0), (0, 0), *((p, p) for p in padding)])
    patches = windows(padded, weight.shape[2:], stride)
    y: Array = np.einsum("ncijuv,fcuv->nfij", patches, weight) + bias[:, None, None]
    return y


def max_pool2d(x: Array, window: Pair, stride: Pair) -> Array:
    """(N, C, H, W) → (N, C, H_out, W_out): the maximum of each window, with no padding."""
    return np.asarray(windows(x, window, stride).max(axis=(-2, -1)))
