"""Sizes of convolutional layers. Pairs are (height, width), and padding is per side."""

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
