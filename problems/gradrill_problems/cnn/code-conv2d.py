import numpy as np

from gradrill_graders.authoring import Failure, Generator, Parameters, Problem, close, each
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.cnn import Pair, conv2d

problem = Problem(
    "A convolutional layer from scratch",
    topic="cnn",
    summary="Write a 2-D convolution in NumPy, with channels, strides, padding and biases.",
    minutes=20,
    source="CS189 midterm review, part B",
    kind="code",
    related=["conv-by-hand", "code-cnn-shapes", "code-maxpool", "torch-cnn-module"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "image": rng.integers(1, 6, size=(3, 3)),
        "kernel": rng.choice([-2, -1, 1, 2, 3], (2, 2), replace=False),
        "bias": rng.choice([-0.5, 0.5, 1.5]),
    }


@problem.ask
def ask(image: list[list[int]], kernel: list[list[int]], bias: float) -> CodeQuestion:
    x, weight = np.array([[image]], dtype=float), np.array([[kernel]], dtype=float)
    example = Call(conv2d, x, weight, np.array([bias]), (1, 2), (0, 1))
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A convolutional layer has $F$ filters, each of which spans all $C$ input channels. Let
            $\tilde x$ be the input with $p_h$ rows of zeros above and below each image, and $p_w$
            columns of zeros on each side. With strides $s_h$ and $s_w$, and counting from 0,

            $$y_{n,f,i,j} = b_f + \sum_{c,u,v} w_{f,c,u,v} \, \tilde x_{n,c,\,i s_h+u,\,j s_w+v}.$$

            So the kernel is **not** flipped. A position at which it would overhang the padded image
            is dropped.
        """,
        task="""
            Write `conv2d(x, weight, bias, stride, padding)`, which returns $y$ with shape
            `(N, F, H_out, W_out)`.

            - `x` is `(N, C, H, W)`, `weight` is `(F, C, k_h, k_w)` and `bias` is `(F,)`. All
              are float64, and any size may be 1.
            - `stride` and `padding` are `(h, w)` tuples of integers. A stride is at least 1,
              and a padding at least 0. The kernel fits the padded image at least once.
            - The inputs are small, so plain loops are fast enough.
        """,
        hints=[
            "Pad first, and only the last two axes. After that you can forget the padding.",
            "Work out the output's height and width. Where does the patch for `(i, j)` start?",
            "One output is a patch times a filter, summed over channels, rows and columns.",
        ],
        solution=r"""
            Pad once. Along an axis of padded length $L$, the kernel then stops at
            $\lfloor (L - k)/s \rfloor + 1$ positions. For output $(i, j)$, cut the patch whose
            corner is $(i s_h, j s_w)$, multiply it by each filter, and sum over the channels, rows
            and columns. Add each filter's bias once, at the end.

            In the example, the padded image is

            $$\tilde x = <<padded>>.$$

            The kernel fits at rows 0 and 1, and at columns 0 and 2. Output $(0, 1)$ comes from the
            patch $<<patch>>$. Its products with the kernel $<<kernel>>$ sum to $<<total>>$, and the
            bias makes that $<<entry>>$.
        """,
        values={
            "padded": np.pad(image, [(0, 0), (1, 1)]),
            "patch": x[0, 0, :2, 1:],
            "total": example.expected[0, 0, 0, 1] - bias,
            "entry": example.expected[0, 0, 0, 1],
        },
    )


code = Code(
    functions=[conv2d],
    libraries=["numpy", "scipy"],
    forbidden=[
        "scipy.signal.convolve",
        "scipy.signal.convolve2d",
        "scipy.signal.correlate",
        "scipy.signal.correlate2d",
        "scipy.signal.fftconvolve",
        "scipy.signal.oaconvolve",
        "scipy.ndimage.convolve",
        "scipy.ndimage.correlate",
    ],
    solution='''
        import numpy as np


        def conv2d(x, weight, bias, stride, padding):
            """Convolve x, (N, C, H, W), with weight, (F, C, k_h, k_w), and add bias, (F,).

            stride and padding are (h, w) pairs. Return an array of shape (N, F, H_out, W_out).
            """
            s_h, s_w = stride
            p_h, p_w = padding
            x = np.pad(x, [(0, 0), (0, 0), (p_h, p_h), (p_w, p_w)])
            n, _, height, width = x.shape
            filters, _, k_h, k_w = weight.shape
            h_out = (height - k_h) // s_h + 1
            w_out = (width - k_w) // s_w + 1
            y = np.zeros((n, filters, h_out, w_out))
            for i in range(h_out):
                for j in range(w_out):
                    top, left = i * s_h, j * s_w
                    patch = x[:, :, top : top + k_h, left : left + k_w]
                    y[:, :, i, j] = np.einsum("ncuv,fcuv->nf", patch, weight)
            return y + bias[:, None, None]
    ''',
)


def layer(
    rng: Generator,
    image: Pair,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    counts: tuple[int, int, int] = (1, 1, 1),
) -> Call:
    """`counts` are N, C and F. Whole numbers and a bias with a half never give an output of 0."""
    n, channels, filters = counts
    x = rng.choice([-3.0, -2, -1, 1, 2, 3, 4], (n, channels, *image))
    weight = rng.choice([-3.0, -2, -1, 1, 2, 3], (filters, channels, *kernel))
    return Call(conv2d, x, weight, rng.choice(6, filters, replace=False) - 2.5, stride, padding)


@code.cases("One channel, stride 1, no padding")
def plain(rng: Generator) -> Cases:
    for image, kernel in ((2, 2), (3, 2), (4, 3), (3, 1), (6, 4)):
        yield layer(rng, (image, image), (kernel, kernel))


@code.cases("Channels, filters and batches", weight=2)
def deep(rng: Generator) -> Cases:
    for counts in ((1, 2, 1), (1, 1, 2), (2, 1, 1), (2, 2, 2), (2, 3, 4), (3, 4, 2)):
        yield layer(rng, (3, 3), (2, 2), counts=counts)
    x, weight, bias, *geometry = layer(rng, (3, 3), (2, 2), counts=(1, 2, 2)).arguments
    yield Call(conv2d, 100 * x, 100 * weight, 1e4 * bias, *geometry)  # so that clipping shows


@code.cases("Padding and strides", weight=2)
def spaced(rng: Generator) -> Cases:
    for size, k, s, p in ((2, 2, 1, 1), (5, 3, 2, 0), (6, 3, 2, 1), (7, 2, 3, 0), (4, 2, 2, 3)):
        yield layer(rng, (size, size), (k, k), (s, s), (p, p))
    yield layer(rng, (5, 5), (3, 3), (2, 2), (2, 2), counts=(2, 2, 3))


@code.cases("Heights and widths that differ", weight=2)
def rectangular(rng: Generator) -> Cases:
    yield layer(rng, (2, 4), (2, 2))
    yield layer(rng, (4, 4), (3, 2))
    yield layer(rng, (5, 5), (2, 2), stride=(1, 3))
    yield layer(rng, (3, 3), (2, 2), padding=(2, 0))
    for image, kernel, stride, padding in (
        ((9, 6), (2, 3), (3, 2), (1, 2)),
        ((7, 12), (5, 2), (2, 1), (0, 1)),
    ):
        x, weight = rng.normal(size=(2, 3, *image)), rng.normal(size=(4, 3, *kernel))
        yield Call(
            conv2d, x.round(2), weight.round(2), rng.normal(size=4).round(2), stride, padding
        )


@code.cases("Kernels that only just fit")
def tight(rng: Generator) -> Cases:
    yield layer(rng, (1, 1), (1, 1), counts=(2, 3, 2))
    yield layer(rng, (1, 6), (1, 3), stride=(2, 2))
    yield layer(rng, (1, 2), (3, 4), padding=(1, 1), counts=(1, 2, 2))
    yield layer(rng, (3, 4), (2, 2), stride=(4, 5))


def empty_slice(result: Array | Failure, expected: Array, x: Array, *rest: Pair) -> bool:
    if 1 in x.shape[2:]:  # such an axis broadcasts into an empty slice, so this tells us nothing
        return True
    if 0 in rest[-1]:  # the padding
        return isinstance(result, Failure) and "could not broadcast" in result.message
    return not isinstance(result, Failure) and close(result, expected)


PAD = "x = np.pad(x, [(0, 0), (0, 0), (p_h, p_h), (p_w, p_w)])"
code.mistake(
    "flipped-kernel",
    "The kernel was flipped, as `np.convolve` does. A convolutional layer uses it as it stands.",
    *each(
        "patch, weight)",
        "patch, weight[:, :, ::-1, ::-1])",
        "patch, weight[:, :, :, ::-1])",
    ),
)
code.mistake(
    "square-assumed",
    "One stride or padding was used for both axes. The height and the width each have their own.",
    {"s_h, s_w = stride": "s_h = s_w = stride[0]"},
    {"p_h, p_w = padding": "p_h = p_w = padding[0]"},
    {"s_h, s_w = stride": "s_h = s_w = stride[0]", "p_h, p_w = padding": "p_h = p_w = padding[0]"},
)
code.mistake(
    "one-sided-padding",
    "Each axis must be padded at both ends, by its own amount. Give `np.pad` a pair for each axis.",
    *each("(p_h, p_h), (p_w, p_w)", "(p_h, 0), (p_w, 0)", "(0, p_h), (0, p_w)", "padding, padding"),
)
code.mistake(
    "stride-ignored",
    "The patch moves one place at a time. Its corner should move by the stride.",
    {"i * s_h, j * s_w": "i, j"},
    {"s_h, s_w = stride": "s_h = s_w = 1"},
)
code.mistake(
    "channels-not-summed",
    "A filter's output is the sum over all input channels. Yours keeps one, or takes their mean.",
    *each(
        "patch, weight)",
        "patch[:, :1], weight[:, :1])",
        "patch[:, -1:], weight[:, -1:])",
        "patch, weight) / x.shape[1]",
    ),
)
code.mistake(
    "bias-repeated",
    "The bias was added inside the sum. Each output gets its filter's bias exactly once.",
    *each("+ bias[", "+ x.shape[1] * bias[", "+ weight[0].size * bias["),
)
code.mistake(
    "empty-slice",
    "Your code fails when a padding is 0. A slice such as `p:-p` is then empty, since `-0` is 0.",
    {
        PAD: "inner, x = x, np.zeros(np.add(x.shape, (0, 0, 2 * p_h, 2 * p_w)))\n"
        "    x[:, :, p_h:-p_h, p_w:-p_w] = inner"
    },
    fits=empty_slice,
)
