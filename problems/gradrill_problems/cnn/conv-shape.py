from collections.abc import Callable
from math import ceil, prod

from gradrill_graders.answers import Mistake, Number, Shape
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.cnn import conv_output_length

problem = Problem(
    "Shapes through a small CNN",
    topic="cnn",
    summary="Follow an image through a convolution, a pooling layer and a flattening.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["conv-params", "cnn-layer-size", "code-cnn-shapes", "code-cnn-stack"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    height, width = rng.choice(range(24, 66), 2, replace=False)
    return {
        "channels": rng.choice([1, 3]),
        "height": height,
        "width": width,
        "filters": rng.choice([4, 5, 6, 8, 10, 12, 16]),
        "kernel": rng.choice([3, 5, 7]),
        "stride": rng.choice([2, 3]),
        "padding": rng.integers(1, 4),
        "window": rng.choice([2, 3]),
    }


@problem.ask
def ask(
    channels: int,
    height: int,
    width: int,
    filters: int,
    kernel: int,
    stride: int,
    padding: int,
    window: int,
) -> Question:
    def convolved(length: Callable[[int], int], depth: int = filters) -> tuple[int, ...]:
        return depth, length(height), length(width)

    def slide(size: int, padding: float = padding) -> int:
        return conv_output_length(size + round(2 * padding), kernel, stride, padding=0)

    def pooled(shape: tuple[int, ...], step: int = 2) -> tuple[int, ...]:
        return shape[0], *(conv_output_length(size, window, step, 0) for size in shape[1:])

    maps = convolved(slide)
    pools = pooled(maps)

    def pooled_own(shape: tuple[int, ...]) -> Shape | None:
        if shape == (*maps[1:], filters):  # right, but with the channels last
            return Shape((*pools[1:], filters))
        return Shape(pooled(shape)) if min(shape[1:]) > window else None

    short = convolved(lambda size: slide(size) - 1)
    moves = "Dividing by the stride counts the filter's moves. Its first position counts too."
    both = "The padding goes on both sides, so an axis grows by twice the padding."
    paddings = {
        convolved(lambda size: slide(size, 0)): ("padding-ignored", "The padding was left out."),
        convolved(lambda size: slide(size, padding / 2)): ("one-sided-padding", both),
    }
    if paddings.pop(short, None):  # as when the padding equals the stride
        moves += " If you did count it, check that you padded both sides."

    convolution = Part(
        "What is the shape $(C, H, W)$ after the convolution?",
        Shape(maps),
        marks=2,
        mistakes=[
            *(Mistake(id, shape, message) for shape, (id, message) in paddings.items()),
            Mistake("first-position-lost", short, moves),
            Mistake(
                "rounded-up",
                convolved(lambda size: ceil((size + 2 * padding - kernel) / stride) + 1),
                "A position where the filter would overhang is dropped, so round down.",
            ),
            Mistake(
                "output-depth",
                convolved(slide, depth=channels),
                "Each filter makes one output channel, whatever the depth of the input.",
            ),
        ],
    )
    pooling = Part(
        "What is the shape $(C, H, W)$ after the pooling?",
        Shape(pools),
        marks=2,
        uses=[convolution],
        carry=pooled_own,
        mistakes=[
            Mistake(
                "pooling-stride",
                pooled(maps, step=1),
                "The window moves 2 places at a time, not 1.",
            ),
            Mistake(
                "first-position-lost",
                (filters, pools[1] - 1, pools[2] - 1),
                "The window's first position counts too, as the filter's did.",
            ),
            Mistake(
                "channels-pooled",
                (filters // 2, *pools[1:]),
                "Pooling works on each channel separately, so their number does not change.",
            ),
        ],
    )
    flattening = Part(
        "How many numbers are there after flattening?",
        Number(prod(pools), count=True),
        uses=[pooling],
        carry=lambda shape: Number(prod(shape), count=True) if min(shape) > 1 else None,
        mistakes=[Mistake("channels-lost", prod(pools[1:]), "Flattening keeps every channel.")],
    )
    nodes = [(0, 0), (1, 0), (2, 0), (3, 0)]
    names = [
        f"image\n({channels}, {height}, {width})",
        f"convolution\n{filters} filters, {kernel} × {kernel}\nstride {stride}, padding {padding}",
        f"max pooling\n{window} × {window}\nstride 2",
        "flatten",
    ]
    return Question(
        statement=r"""
            An image of shape $(C, H, W) = <<image>>$ passes through three layers:

            1. A convolution with <<filters>> filters of size $<<kernel>> \times <<kernel>>$,
               stride <<stride>>, and zero padding of <<padding>> on each side.
            2. Max pooling with a $<<window>> \times <<window>>$ window, stride 2 and no padding.
            3. Flattening into a vector.

            A position at which a filter or window would overhang the edge is dropped.
        """,
        parts=[convolution, pooling, flattening],
        figures=[
            plot.figure(
                "A chain from the image through the three layers listed in the question.",
                plot.boxes(nodes, names),
                plot.arrows(nodes[:-1], nodes[1:]),
                axes=False,
            )
        ],
        hints=[
            "Take one axis at a time. After padding, how far can the filter move from its start?",
            "Pooling slides its window as a convolution does, but treats each channel separately.",
        ],
        solution=r"""
            A window of length $k$ with stride $s$ stops at $\lfloor (L + 2p - k)/s \rfloor + 1$
            positions along an axis of length $L$. For the height, that is
            $\lfloor (<<height>> + 2 \cdot <<padding>> - <<kernel>>)/<<stride>> \rfloor + 1$.
            With one channel for each filter, the convolution gives $<<maps>>$.

            The same rule with $k = <<window>>$, $s = 2$ and $p = 0$ gives $<<pools>>$, and the
            product of those is $<<count>>$.
        """,
        values={
            "image": (channels, height, width),
            "maps": maps,
            "pools": pools,
            "count": prod(pools),
        },
    )
