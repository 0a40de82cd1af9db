import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion, Stages, each
from gradrill_graders.references.cnn import Layer, Summary, summarise_stack

problem = Problem(
    "Summarise a whole CNN",
    topic="cnn",
    summary="Track the shape through a stack of layers, and total its learnable parameters.",
    minutes=18,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["conv-shape", "conv-params", "code-cnn-shapes", "torch-cnn-module"],
)


Shape = tuple[int, int, int]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "image": [rng.choice([1, 3]), *rng.choice([12, 16, 20, 28], 2, replace=False)],
        "filters": rng.choice([4, 6, 8]),
        "dilation": rng.choice([2, 3]),
        "classes": rng.choice([2, 5, 10]),
    }


@problem.ask
def ask(image: list[int], filters: int, dilation: int, classes: int) -> CodeQuestion:
    channels, height, width = image
    conv = ("conv", filters, 3, 1, 1, dilation)
    layers = conv, NORM, RELU, ("pool", 2, 2), FLATTEN, ("linear", classes)
    example = stack((channels, height, width), *layers)
    shapes = [tuple(shape) for shape in example.expected.shapes]
    return CodeQuestion(
        code.with_examples(example),
        statement="""
            A network is a list of layers. Each is a tuple of its kind and its settings:

            | Layer | What it does |
            |---|---|
            | `("conv", filters, kernel, stride, padding, dilation)` | Convolves, with biases |
            | `("pool", window, stride)` | Max pools, with no padding |
            | `("batchnorm",)` | Normalises each channel, then learns to scale and shift it |
            | `("relu",)` | Applies a ReLU |
            | `("flatten",)` | Makes one vector of all the numbers |
            | `("linear", outputs)` | Is fully connected, with a bias per output |

            Each filter spans all its input channels and has one bias. Kernels and windows are
            square, but images need not be. Padding is per side, and a position at which a kernel or
            window would overhang is dropped. With **dilation** $d$, a kernel's neighbouring weights
            fall on pixels $d$ apart, so 1 is the ordinary case.

            Shapes are $(C, H, W)$, with no batch axis. Write a vector of length $D$ as $(D, 1, 1)$:
            batch norm treats its entries as channels.
        """,
        task="""
            Write `summarise_stack(input_shape, layers)`, which returns `(shapes, parameters)`.

            - `input_shape` is a tuple `(C, H, W)`, and `layers` has at least one layer. Every
              setting is an integer, at least 1 except that a padding may be 0.
            - `shapes` is a list or array with one `(C, H, W)` for the **output** of each layer.
            - `parameters` is the total number that gradient descent learns.
            - Every kernel and window fits. A linear layer comes only after a flatten, and no
              convolution or pooling does.

            Both results must be exact.
        """,
        hints=[
            "Carry `(c, h, w)` through a loop. Count a layer's parameters before you update `c`.",
            "A kernel of $k$ weights has $k - 1$ gaps. How many pixels does it span when dilated?",
            "Which layers learn nothing? Are batch norm's running averages learnt by descent?",
        ],
        solution=r"""
            A dilated kernel spans $d(k - 1) + 1$ pixels, though it still has $k^2$ weights for each
            channel. An axis of length $L$ becomes $\lfloor (L + 2p - \text{span})/s \rfloor + 1$.
            Pooling follows the same rule, keeps the channels, and learns nothing. In the example:

            | Layer | Output | Parameters |
            |---|---|---|
            | conv, spanning <<span>> | $<<convolved>>$ | $(<<each>> + 1) \cdot <<filters>>$ |
            | batchnorm, then relu | $<<convolved>>$ | $2 \cdot <<filters>>$ |
            | pool | $<<pooled>>$ | $0$ |
            | flatten | $(<<flat>>, 1, 1)$ | $0$ |
            | linear | $(<<classes>>, 1, 1)$ | $(<<flat>> + 1) \cdot <<classes>>$ |

            The total is $<<total>>$.
        """,
        values={
            "each": rf"{channels} \cdot 3^2",
            "span": 2 * dilation + 1,
            "convolved": shapes[0],
            "pooled": shapes[3],
            "flat": shapes[4][0],
            "total": example.expected.parameters,
        },
    )


NORM, RELU, FLATTEN = ("batchnorm",), ("relu",), ("flatten",)


class Stack(list[Layer]):
    """A list that is shown with one layer on each line."""

    def __repr__(self) -> str:
        return "[" + ",\n ".join(map(repr, self)) + "]"


def stack(shape: Shape, *layers: Layer) -> Call:
    return Call(summarise_stack, shape, Stack(layers))


def prefixes(shape: Shape, layers: list[Layer]) -> Stages:
    for count, layer in enumerate(layers, 1):
        yield f"layer {count} ({layer[0]})", stack(shape, *layers[:count])


def compare(result: Summary, expected: Summary, _: Shape, layers: list[Layer]) -> str | None:
    """As the default, but it names the first wrong shape rather than the worst."""
    for place, (actual, wanted) in enumerate(zip(result.shapes, expected.shapes, strict=True)):
        if not np.array_equal(actual, wanted):
            got = ", ".join(f"{size:.15g}" for size in actual)
            where = f"After layer {place + 1} ({layers[place][0]})"
            return f"{where} the shape should be {tuple(wanted.tolist())}, but is ({got})."
    if result.parameters != expected.parameters:
        return f"There should be {expected.parameters} parameters, not {result.parameters:.15g}."
    return None


code = Code(
    functions=[summarise_stack],
    libraries=["numpy", "scipy"],
    compare=compare,
    stages=prefixes,
    solution='''
        def positions(length, span, stride):
            return (length - span) // stride + 1


        def summarise_stack(input_shape, layers):
            """Return (shapes, parameters): the (C, H, W) after each layer, and the total count."""
            c, h, w = input_shape
            shapes, parameters = [], 0
            for kind, *settings in layers:
                if kind == "conv":
                    filters, kernel, stride, padding, dilation = settings
                    span = dilation * (kernel - 1) + 1
                    parameters += (c * kernel**2 + 1) * filters
                    h, w = (positions(size + 2 * padding, span, stride) for size in (h, w))
                    c = filters
                elif kind == "pool":
                    window, stride = settings
                    h, w = (positions(size, window, stride) for size in (h, w))
                elif kind == "batchnorm":
                    parameters += 2 * c
                elif kind == "flatten":
                    c, h, w = c * h * w, 1, 1
                elif kind == "linear":
                    (outputs,) = settings
                    parameters += (c + 1) * outputs
                    c = outputs
                shapes.append((c, h, w))
            return shapes, parameters
    ''',
)


def image(rng: Generator, smallest: int) -> Shape:
    height, width = rng.choice(range(smallest, smallest + 8), 2, replace=False).tolist()
    return int(rng.integers(2, 5)), height, width


def conv(
    rng: Generator, kernel: int, stride: int = 1, padding: int = 0, dilation: int = 1
) -> Layer:
    return "conv", int(rng.integers(5, 13)), kernel, stride, padding, dilation


@code.cases("Convolutions", weight=2)
def convolutions(rng: Generator) -> Cases:
    yield stack((1, 4, 4), conv(rng, 3))
    for settings in ((1, 1, 0), (3, 1, 1), (4, 2, 0), (5, 3, 2)):
        yield stack(image(rng, 6), conv(rng, *settings))
    yield stack((2, 1, 2), conv(rng, 3, 2, 1))
    yield stack(image(rng, 12), conv(rng, 3, 2, 1), RELU, conv(rng, 2), conv(rng, 1))


@code.cases("Dilation")
def dilated(rng: Generator) -> Cases:
    yield stack((1, 5, 7), conv(rng, 3, dilation=2))
    for settings in ((2, 1, 0, 3), (3, 2, 2, 2), (1, 1, 0, 4), (4, 3, 1, 3)):
        yield stack(image(rng, 11), conv(rng, *settings))


@code.cases("Pooling and batch norm", weight=2)
def others(rng: Generator) -> Cases:
    yield stack((2, 4, 5), ("pool", 2, 2))
    for window, stride in ((3, 2), (2, 1), (2, 3)):
        yield stack(image(rng, 6), ("pool", window, stride))
    yield stack(image(rng, 2), RELU)
    yield stack(image(rng, 2), NORM)
    yield stack(image(rng, 8), conv(rng, 3), NORM, RELU, ("pool", 2, 2))


@code.cases("Whole networks", weight=2)
def networks(rng: Generator) -> Cases:
    hidden, classes = ("linear", int(rng.integers(20, 99))), ("linear", int(rng.integers(2, 11)))
    yield stack(image(rng, 2), FLATTEN)
    yield stack(image(rng, 2), FLATTEN, ("linear", 1))
    yield stack(image(rng, 2), FLATTEN, NORM, hidden, NORM, RELU, classes)
    yield stack((3, 5, 5), conv(rng, 3), ("pool", 3, 1), FLATTEN, classes)
    for shape in ((3, 5, 7), (2, 4, 6)):  # every size is odd, and then every size is even
        wide = ("linear", shape[0] + 2 * int(rng.integers(50, 99)))
        yield stack(shape, NORM, FLATTEN, NORM, wide, NORM, classes)
    yield stack((int(rng.integers(100, 200)), 20, 18), conv(rng, 7, 2, 3, 2), NORM)
    for size in (28, 224):
        first = conv(rng, 5, 2, 2), NORM, RELU, ("pool", 3, 2)
        second = conv(rng, 3, 1, 1, 2), RELU, ("pool", 2, 2)
        yield stack(image(rng, size), *first, *second, FLATTEN, hidden, RELU, classes)


POOL = "window, stride = settings"
code.mistake(
    "pooling-parameters",
    "Pooling was given parameters. It takes maxima over fixed windows, and learns nothing.",
    *(
        {POOL: f"{POOL}; parameters += {count}"}
        for count in ("window**2", "c * window**2", "(c * window**2 + 1) * c")
    ),
)
code.mistake(
    "channels-lost",
    "Flattening lost the channels. The vector holds every position of every channel.",
    {"c * h * w, 1, 1": "h * w, 1, 1"},
)
code.mistake(
    "square-assumed",
    "The height and width were taken to be alike. Images need not be square, so track both.",
    {"c * h * w, 1, 1": "c * h * h, 1, 1"},
    {"c, h, w = input_shape": "c, h, _ = input_shape; w = h"},
)
code.mistake(
    "dilated-span",
    "A dilated kernel's span is wrong. Dilation stretches the gaps between weights, and there is "
    "one gap fewer than there are weights.",
    *each(
        "dilation * (kernel - 1) + 1",
        "dilation * kernel",
        "kernel + dilation - 1",
        "kernel + 2 * (dilation - 1)",
    ),
)
code.mistake(
    "dilation-adds-weights",
    "The gaps in a dilated kernel were counted as weights. Dilation adds no parameters.",
    {"kernel**2": "span**2"},
)
code.mistake(
    "batchnorm-parameters",
    "Batch norm learns a scale and a shift for each channel. Its running averages do not count.",
    *each("+= 2 * c", "+= 0", "+= c", "+= 2", "+= 4 * c", "+= 2 * c * h * w"),
)
code.mistake(
    "biases-lost",
    "Some biases were not counted. Each filter has one, and so has each output of a linear layer.",
    {"kernel**2 + 1": "kernel**2"},
    {"kernel**2 + 1": "kernel**2", "(c + 1)": "c"},
)
code.mistake(
    "rounded-up",
    "The division was rounded up. A position where the window overhangs is dropped, so floor it.",
    {"(length - span) // stride": "-((span - length) // stride)"},
)
code.mistake(
    "tiling-assumed",
    "Pooling just divided the size. That works only when the stride equals the window.",
    *each("positions(size, window, stride)", "size // stride", "size // window"),
)
