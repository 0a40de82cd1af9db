import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.cnn import Pair, max_pool2d

problem = Problem(
    "Max pooling from scratch",
    topic="cnn",
    summary="Write 2-D max pooling in NumPy, for any window and stride.",
    minutes=12,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="code",
    related=["pool-equivariance", "conv-shape", "code-conv2d"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    image = rng.integers(-4, 10, size=(4, 5))
    image[:2, :2] = rng.choice(range(-9, 0), (2, 2), replace=False)  # so a maximum is negative
    return {"image": image}


@problem.ask
def ask(image: list[list[int]]) -> CodeQuestion:
    x = np.array([[image]], dtype=float)
    example = Call(max_pool2d, x, (2, 2), (2, 2))
    pooled = example.expected[0, 0]
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Max pooling slides a $k_h \times k_w$ window over each channel of each image, and keeps
            the largest value in it. With strides $s_h$ and $s_w$, and counting from 0,

            $$y_{n,c,i,j} = \max_{0 \le u < k_h,\ 0 \le v < k_w} x_{n,c,\,i s_h + u,\,j s_w + v}.$$

            There is no padding, and a window that would overhang the image is dropped.
        """,
        task="""
            Write `max_pool2d(x, window, stride)`, which returns $y$ with shape
            `(N, C, H_out, W_out)`.

            - `x` is float64 with shape `(N, C, H, W)`, and any size may be 1. Its entries lie
              between −1000 and 1000, and may repeat.
            - `window` and `stride` are `(h, w)` tuples of positive integers. Windows may
              overlap or leave gaps, and at least one fits.
            - The inputs are small, so plain loops are fast enough.
        """,
        figures=[
            plot.figure(
                "The image in the example, with each cell shaded by its value.",
                plot.heatmap(image, rows="0123", columns="01234"),
                title="The example's image",
            )
        ],
        hints=[
            "Find the output's size first. How many whole windows fit along each axis?",
            "Slice out the window for `(i, j)`. Over which of its axes is the maximum taken?",
            "If you keep a running maximum, what is it safe to start from?",
        ],
        solution=r"""
            Along an axis of length $L$, there are $\lfloor (L - k)/s \rfloor + 1$ whole windows.
            The one for output $(i, j)$ has its corner at $(i s_h, j s_w)$. Take its maximum over
            the last two axes only, so that images and channels stay apart.

            In the example, windows start at rows 0 and 2 and at columns 0 and 2. One at column 4
            would overhang, so that column is never read. The first window is $<<patch>>$, whose
            maximum is $<<first>>$: a running maximum that started from 0 would get it wrong. The
            output is

            $$<<pooled>>.$$
        """,
        values={"patch": x[0, 0, :2, :2], "first": pooled[0, 0], "pooled": pooled},
    )


code = Code(
    functions=[max_pool2d],
    libraries=["numpy", "scipy"],
    forbidden=["scipy.ndimage.maximum_filter", "scipy.ndimage.grey_dilation"],
    solution='''
        import numpy as np


        def max_pool2d(x, window, stride):
            """Pool x, (N, C, H, W), to (N, C, H_out, W_out). window and stride are (h, w) pairs."""
            n, channels, height, width = x.shape
            k_h, k_w = window
            s_h, s_w = stride
            h_out = (height - k_h) // s_h + 1
            w_out = (width - k_w) // s_w + 1
            y = np.zeros((n, channels, h_out, w_out))
            for i in range(h_out):
                for j in range(w_out):
                    top, left = i * s_h, j * s_w
                    patch = x[:, :, top : top + k_h, left : left + k_w]
                    y[:, :, i, j] = patch.max(axis=(2, 3))
            return y
    ''',
)


def pooling(
    rng: Generator, shape: tuple[int, ...], window: Pair, stride: Pair, low: int = 1
) -> Call:
    """The entries are all different, and count up from `low`, so any misplaced window shows."""
    x = rng.permutation(np.prod(shape)).reshape(shape) + float(low)
    return Call(max_pool2d, x, window, stride)


def square(rng: Generator, size: int, k: int, s: int, n: int = 1, channels: int = 1) -> Call:
    return pooling(rng, (n, channels, size, size), (k, k), (s, s))


TILED = (2, 2, 2), (4, 2, 2), (6, 3, 3), (6, 2, 2), (2, 1, 1)
DEEP = (2, 2, 2, 1, 2), (2, 2, 2, 2, 1), (4, 2, 2, 2, 3), (4, 2, 2, 4, 4)
STRIDED = (3, 2, 1), (3, 2, 2), (5, 3, 2), (6, 3, 2), (7, 2, 3), (8, 3, 3), (5, 1, 2)
code.case_table("Windows that tile the image", square, TILED)
code.case_table("Channels and batches", square, DEEP)
code.case_table("Overlaps, gaps and leftover edges", square, STRIDED, weight=2)


@code.cases("Heights and widths that differ", weight=2)
def rectangular(rng: Generator) -> Cases:
    yield pooling(rng, (1, 1, 2, 4), (2, 2), (2, 2))
    yield pooling(rng, (1, 1, 1, 7), (1, 3), (1, 2))
    yield pooling(rng, (1, 2, 5, 1), (2, 1), (3, 2))
    yield pooling(rng, (1, 2, 3, 5), (3, 5), (4, 1))
    yield pooling(rng, (2, 3, 9, 8), (3, 2), (2, 3))
    yield pooling(rng, (1, 1, 8, 7), (2, 5), (3, 1))


@code.cases("Negative, large, fractional and equal values", weight=2)
def signed(rng: Generator) -> Cases:
    yield pooling(rng, (1, 1, 2, 2), (2, 2), (2, 2), low=-6)
    yield pooling(rng, (1, 2, 4, 4), (2, 2), (2, 2), low=-24)
    yield pooling(rng, (1, 1, 4, 4), (2, 2), (2, 2), low=-1000)
    yield pooling(rng, (1, 1, 4, 4), (2, 2), (2, 2), low=985)
    yield Call(max_pool2d, np.full((1, 1, 2, 2), -1000.0), (2, 2), (2, 2))
    yield Call(max_pool2d, rng.choice([-1.5, 2.5], (1, 2, 4, 4)), (2, 2), (2, 2))
    yield Call(max_pool2d, rng.normal(size=(2, 2, 6, 6)).round(3), (2, 2), (2, 2))


code.mistake(
    "partial-windows",
    "Windows that overhang the edge were kept. Slicing past the end raises no error, so count the "
    "whole windows first.",
    {"(height - k_h) //": "(height - 1) //", "(width - k_w) //": "(width - 1) //"},
    {
        "(height - k_h) //": "min(height - 1, height - k_h + s_h - 1) //",
        "(width - k_w) //": "min(width - 1, width - k_w + s_w - 1) //",
    },
)
code.mistake(
    "tiling-assumed",
    "The stride was taken to equal the window. They may differ, and both decide how many fit.",
    {"s_h, s_w = stride": "s_h, s_w = window"},
    {"k_h, k_w = window": "k_h, k_w = stride"},
    {"(height - k_h) // s_h + 1": "height // s_h", "(width - k_w) // s_w + 1": "width // s_w"},
)
code.mistake(
    "stride-ignored",
    "The window moves one place at a time. Its corner should move by the stride.",
    {"i * s_h, j * s_w": "i, j"},
    {"s_h, s_w = stride": "s_h = s_w = 1"},
)
code.mistake(
    "wrong-axis",
    "The maximum ran across channels or images. Take it over the window's rows and columns only.",
    *each("axis=(2, 3))", ")", "axis=(1, 2, 3))[:, None]", "axis=(0, 2, 3))"),
)
code.mistake(
    "rows-compared",
    "`max(max(rows))` picks a row by its first entries, so it can miss the window's largest value.",
    {"patch.max(axis=(2, 3))": "[[max(max(rows)) for rows in image] for image in patch.tolist()]"},
)
