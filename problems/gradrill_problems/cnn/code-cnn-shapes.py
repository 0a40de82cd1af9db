from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.cnn import Pair, conv_output_shape, conv_parameter_count

problem = Problem(
    "Shapes and parameters of a convolution",
    topic="cnn",
    summary="Work out a convolutional layer's output shape and count its parameters.",
    minutes=8,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="code",
    related=["conv-shape", "conv-params", "code-cnn-stack", "code-conv2d"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "image": [rng.choice([1, 3]), *rng.choice([20, 24, 28, 32, 40], 2, replace=False)],
        "filters": rng.choice([4, 8, 16]),
        "kernel": rng.choice([3, 5, 7], 2, replace=False),
        "stride": rng.permutation([1, 2]),
        "padding": rng.permutation([1, 2]),
    }


@problem.ask
def ask(
    image: list[int], filters: int, kernel: list[int], stride: list[int], padding: list[int]
) -> CodeQuestion:
    examples = code.with_examples(
        Call(conv_output_shape, tuple(image), filters, *map(tuple, (kernel, stride, padding))),
        Call(conv_parameter_count, image[0], filters, tuple(kernel)),
    )
    shape, count = (call.expected for call in examples.examples)
    weights = r" \cdot ".join(map(str, (image[0], *kernel)))
    working = [
        rf"\lfloor ({size} + 2 \cdot {p} - {k})/{s} \rfloor + 1 = {result}"
        for size, p, k, s, result in zip(image[1:], padding, kernel, stride, shape[1:], strict=True)
    ]
    return CodeQuestion(
        examples,
        statement="""
            A convolutional layer slides `out_channels` filters over an image of shape $(C, H, W)$.
            Each filter spans all $C$ input channels and has one bias.

            `kernel_size`, `stride` and `padding` are `(h, w)` tuples of integers, and the two
            numbers in each may differ. Padding is **per side**. A position at which the filter
            would overhang the padded image is dropped, so division floors. The kernel always
            fits at least once.
        """,
        task="""
            Write two functions. Both results must be exact.

            - `conv_output_shape(input_shape, out_channels, kernel_size, stride, padding)`
              takes the tuple `(C, H, W)` and returns `(C_out, H_out, W_out)`.
            - `conv_parameter_count(in_channels, out_channels, kernel_size)` returns the
              number of weights and biases in the layer.
        """,
        hints=[
            "Take one axis at a time. After padding, how far can the filter move from its start?",
            "Count the whole strides that fit in that distance. Have you counted the start itself?",
            "Count one filter's parameters first. Does that depend on the size of the image?",
        ],
        solution=r"""
            Along one axis the padded image has length $L + 2p$, so a filter of length $k$ can move
            $L + 2p - k$ from its first position, and stops at
            $\lfloor (L + 2p - k)/s \rfloor + 1$ positions. Each filter makes one output channel
            and has $C_\text{in} k_h k_w + 1$ parameters.

            In the example, the height becomes $<<rows>>$ and the width $<<columns>>$, so the output
            has shape $<<shape>>$. The layer has $<<count>>$ parameters.
        """,
        values={
            "rows": working[0],
            "columns": working[1],
            "shape": shape,
            "count": rf"({weights} + 1) \cdot {filters} = {count}",
        },
    )


def compare(result: Array, expected: object, *_: object) -> str | None:
    """As the default, but in the statement's words."""
    names = ["C_out", "H_out", "W_out"] if result.ndim else ["The count"]
    for name, actual, wanted in zip(
        names, np.ravel(result), np.ravel(np.array(expected)), strict=True
    ):
        if actual != wanted:
            return f"{name} should be {wanted}, but is {actual:.15g}."
    return None


code = Code(
    compare=compare,
    functions=[conv_output_shape, conv_parameter_count],
    libraries=["numpy", "scipy", "torch"],
    solution='''
        def conv_output_shape(input_shape, out_channels, kernel_size, stride, padding):
            """Return (C_out, H_out, W_out) for an input of shape (C, H, W)."""
            c, h, w = input_shape
            k_h, k_w = kernel_size
            s_h, s_w = stride
            p_h, p_w = padding
            h_out = (h + 2 * p_h - k_h) // s_h + 1
            w_out = (w + 2 * p_w - k_w) // s_w + 1
            return out_channels, h_out, w_out


        def conv_parameter_count(in_channels, out_channels, kernel_size):
            """Return the number of weights and biases in the layer."""
            height, width = kernel_size
            return (in_channels * height * width + 1) * out_channels
    ''',
)


def numbers(rng: Generator, low: int, high: int) -> Pair:
    """Two different integers from `low` to `high`."""
    first, second = rng.choice(range(low, high + 1), 2, replace=False).tolist()
    return first, second


def layer(rng: Generator, size: Pair, kernel: Pair, stride: Pair, padding: Pair) -> Call:
    channels, filters = numbers(rng, 2, 9)
    return Call(conv_output_shape, (channels, *size), filters, kernel, stride, padding)


@code.cases("Stride 1, no padding")
def plain(rng: Generator) -> Cases:
    for kernel in (1, 2, 3, 5):
        size = kernel + int(rng.integers(3, 9))
        yield layer(rng, (size, size), (kernel, kernel), (1, 1), (0, 0))


@code.cases("Padding")
def padded(rng: Generator) -> Cases:
    for kernel, padding in ((3, 1), (5, 1), (4, 2), (3, 3), (1, 2)):
        size = int(rng.integers(6, 13))
        yield layer(rng, (size, size), (kernel, kernel), (1, 1), (padding, padding))


@code.cases("Strides, with and without a remainder", weight=2)
def strided(rng: Generator) -> Cases:
    for stride in (2, 3, 4):
        for remainder in range(stride):
            for padding in (0, 1):
                kernel, steps = numbers(rng, 2, 6)
                size = steps * stride + remainder + kernel - 2 * padding
                yield layer(rng, (size, size), (kernel,) * 2, (stride,) * 2, (padding,) * 2)


@code.cases("Heights and widths that differ", weight=2)
def rectangular(rng: Generator) -> Cases:
    size = int(rng.integers(12, 20))
    for pair in ((1, 3), (3, 2)):
        yield layer(rng, (size + pair[0], size + pair[1]), (3, 3), (1, 1), (0, 0))
        yield layer(rng, (size, size), pair, (1, 1), (0, 0))
        yield layer(rng, (size, size), (3, 3), pair, (0, 0))
        yield layer(rng, (size, size), (3, 3), (1, 1), pair)
    for largest in (24, 32, 48, 64, 96, 128, 224, 320):
        sizes = numbers(rng, largest // 2, largest)
        yield layer(rng, sizes, numbers(rng, 1, 11), numbers(rng, 1, 7), numbers(rng, 0, 5))
    yield layer(rng, (80 * size, size), (12, 11), (6, 7), (4, 5))
    yield layer(rng, (size, 80 * size), (11, 12), (7, 6), (5, 4))


@code.cases("Kernels that only just fit")
def tight(rng: Generator) -> Cases:
    height, width = numbers(rng, 2, 7)
    yield layer(rng, (1, 24), (1, 24), (1, 1), (0, 0))
    yield layer(rng, (height, width), (height, width), (1, 1), (0, 0))
    yield layer(rng, (height, width), (height + 2, width + 4), (2, 3), (1, 2))
    yield layer(rng, (height, width), (height + 1, width + 1), (2, 2), (1, 1))
    yield layer(rng, (height, width), (height + 1, width + 2), (1, 1), (2, 3))
    yield layer(rng, (height, width), (2, 2), (height + 1, width + 3), (0, 0))
    yield Call(conv_output_shape, (1, 1, 9 * width), 1, (1, 3), (1, 2), (0, 1))


@code.cases("Parameter counts", weight=3)
def counts(rng: Generator) -> Cases:
    few, many = sorted(numbers(rng, 2, 9))
    for channels, filters in ((few, many), (many, few), (1, many), (many, 1), (few, few)):
        yield Call(conv_parameter_count, channels, filters, numbers(rng, 2, 7))
    for kernel in ((1, 1), (3, 3), (1, 5), (5, 1), (2, 8), (8, 2)):
        yield Call(conv_parameter_count, *numbers(rng, 2, 9), kernel)
    yield Call(conv_parameter_count, *numbers(rng, 200, 300), (5, 5))


def on_either_axis(*formulas: str) -> Iterator[dict[str, str]]:
    """Each wrong formula for the height, for the width, and for both."""
    for formula in formulas:
        height, width = (
            {
                f"({axis} + 2 * p_{axis} - k_{axis}) // s_{axis} + 1": formula.format(
                    n=axis, p=f"p_{axis}", k=f"k_{axis}", s=f"s_{axis}"
                )
            }
            for axis in "hw"
        )
        yield from (height | width, height, width)


def only_one_of(*pairs: str) -> Iterator[dict[str, str]]:
    for index in (0, 1):
        yield {f"= {pair}\n": f"= {pair}[{index}], {pair}[{index}]\n" for pair in pairs}


def count_as(*formulas: str) -> Iterator[dict[str, str]]:
    for formula in formulas:
        wrong = formula.format(c="in_channels", f="out_channels", area="height * width")
        yield {"(in_channels * height * width + 1) * out_channels": wrong}


code.mistake(
    "one-sided-padding",
    "Padding was added on one side only. It goes on both, so an axis grows by twice the padding.",
    *on_either_axis("({n} + {p} - {k}) // {s} + 1"),
)
code.mistake(
    "same-padding-assumed",
    'The padding was assumed to be "same" padding, instead of the amount given.',
    *on_either_axis("({n} - 1) // {s} + 1", "({n} + {k} // 2 * 2 - {k}) // {s} + 1", "{n} // {s}"),
)
code.mistake(
    "first-position-lost",
    "The + 1 is missing. Dividing counts the filter's moves, and its first position counts too.",
    *on_either_axis("({n} + 2 * {p} - {k}) // {s}"),
)
code.mistake(
    "rounded-up",
    "The division was rounded up. A position where the filter overhangs is dropped, so floor it.",
    *on_either_axis("-(({k} - {n} - 2 * {p}) // {s}) + 1"),
)
code.mistake(
    "rounded-to-nearest",
    "The division was rounded to the nearest integer. It must be floored.",
    *on_either_axis(
        "round(({n} + 2 * {p} - {k}) / {s}) + 1",
        "round(({n} + 2 * {p} - {k}) / {s} + 1)",
        "int(({n} + 2 * {p} - {k}) / {s} + 1.5)",
    ),
)
code.mistake(
    "not-floored",
    "The division was not floored, which gives fractional sizes. Use `//`.",
    *on_either_axis("({n} + 2 * {p} - {k}) / {s} + 1"),
)
code.mistake(
    "square-assumed",
    "The height and width were taken to be alike. Each axis has its own size, kernel, stride and "
    "padding.",
    {"out_channels, h_out, w_out": "out_channels, h_out, h_out"},
    {"(w + 2": "(h + 2"},
    {"k_h, k_w = kernel_size": "k_h = k_w = kernel_size[0]"},
    {"k_h, k_w = kernel_size": "k_h = k_w = kernel_size[1]"},
    {"k_w) // s_w": "k_h) // s_h", "* p_w": "* p_h"},
    *only_one_of("stride"),
    *only_one_of("padding"),
    *only_one_of("stride", "padding"),
)
code.mistake(
    "channels-last",
    "The channels were put last. Shapes here are `(C, H, W)`.",
    {"out_channels, h_out, w_out": "h_out, w_out, out_channels"},
    {"c, h, w =": "h, w, c =", "out_channels, h_out, w_out": "h_out, w_out, out_channels"},
)
code.mistake(
    "channels-read-as-height",
    "The first two numbers of `input_shape` were read as the height and width. It is `(C, H, W)`.",
    {"c, h, w =": "h, w, c ="},
)
code.mistake(
    "batch-axis",
    "A batch axis was added. Return just `(C_out, H_out, W_out)`.",
    {"return out_channels,": "return 1, out_channels,"},
)
code.mistake(
    "odd-kernel-assumed",
    "The kernel was assumed to be odd. An even one has no centre, so use its whole size.",
    *on_either_axis(
        "({n} + 2 * ({p} - {k} // 2) - 1) // {s} + 1",
        "({n} + 2 * ({p} - ({k} - 1) // 2) - 1) // {s} + 1",
    ),
)
code.mistake(
    "output-depth",
    "The output's depth is wrong. Each filter makes one channel, whatever the input's depth.",
    {"return out_channels,": "return c,"},
    {"return out_channels,": "return c * out_channels,"},
    {"return out_channels,": "return"},
)
code.mistake(
    "biases-lost",
    "The biases were not counted. Each filter has one.",
    *count_as("{c} * {area} * {f}"),
)
code.mistake(
    "biases-miscounted",
    "The biases were miscounted. There is exactly one for each filter, so `out_channels` in all.",
    *count_as(
        "{c} * {area} * {f} + 1",
        "{c} * {area} * {f} + {c}",
        "{c} * ({area} + 1) * {f}",
        "({c} + 1) * {area} * {f}",
        "{c} * {area} * ({f} + 1)",
    ),
)
code.mistake(
    "input-channels-lost",
    "The input channels were left out of the count. Each filter has weights for all of them.",
    *count_as("({area} + 1) * {f}", "{area} * {f}"),
)
code.mistake(
    "one-filter-counted",
    "The weights of only one filter were counted. There are `out_channels` filters.",
    *count_as("{c} * {area} + 1", "{c} * {area} + {f}", "{c} * {area}"),
)
