from dataclasses import dataclass, replace

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question
from gradrill_graders.references.cnn import conv_output_length, conv_parameter_count

problem = Problem(
    "What changes the size of a layer",
    topic="cnn",
    summary="Say which edits to a small CNN change its number of units, and which its parameters.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["conv-shape", "conv-params", "code-cnn-stack"],
)


@dataclass(frozen=True)
class Network:
    side: int
    channels: int
    filters: int
    kernel: int
    window: int
    pool_stride: int
    stride: int = 1
    padding: int = 0
    biased: bool = True

    @property
    def convolved(self) -> int:
        return conv_output_length(self.side, self.kernel, self.stride, self.padding)

    @property
    def pooled(self) -> int:
        return conv_output_length(self.convolved, self.window, self.pool_stride, 0)

    @property
    def units(self) -> int:
        return self.filters * self.pooled**2

    @property
    def parameters(self) -> int:
        count = conv_parameter_count(self.channels, self.filters, (self.kernel, self.kernel))
        return count if self.biased else count - self.filters


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "sizes": {
            "side": rng.choice([28, 32, 40, 48, 64]),
            "channels": rng.choice([1, 3]),
            "filters": rng.choice([8, 12, 16, 32]),
            "kernel": rng.choice([5, 7]),
            "window": rng.choice([2, 3]),
            "pool_stride": rng.choice([2, 3]),
        },
        # Each setting is offered in one direction, so that no option answers another.
        "signs": rng.choice([-1, 1], 5),
        "goal": rng.choice(["fewer", "more"]),
    }


def edits(net: Network, signs: list[int]) -> list[tuple[str, Network, str]]:
    """Each edit, its result, and a name for misjudging it. Rounding down hides none of them."""
    kernel, side = net.kernel + 4 * signs[0], net.side + 8 * signs[1]
    filters, step, window = net.filters + 4 * signs[2], net.pool_stride + signs[3], net.window + 3
    images = (
        "colour images, with 3 channels" if net.channels == 1 else "grey images, with 1 channel"
    )
    return [
        (rf"Make the filters ${kernel} \times {kernel}$.", replace(net, kernel=kernel), "kernel"),
        (rf"Resize the images to ${side} \times {side}$.", replace(net, side=side), "image-size"),
        (f"Use {filters} filters.", replace(net, filters=filters), "filter-count"),
        (f"Give the pooling a stride of {step}.", replace(net, pool_stride=step), "pool-stride"),
        (rf"Pool ${window} \times {window}$ windows.", replace(net, window=window), "pool-window"),
        ("Give the convolution a stride of 2.", replace(net, stride=2), "stride"),
        ("Give the convolution a padding of 2 per side.", replace(net, padding=2), "padding"),
        (f"Use {images}.", replace(net, channels=4 - net.channels), "input-depth"),
        ("Remove the filters' biases.", replace(net, biased=False), "bias"),
        (f"{'Double' if signs[4] > 0 else 'Halve'} the batch size.", net, "batch-size"),
        ("Replace the ReLU with tanh.", net, "activation"),
        ("Replace max pooling with average pooling.", net, "pool-type"),
    ]


REASONS = {
    "kernel": "A wider filter has more weights, and fits in fewer places.",
    "image-size": "A larger image has more positions, which all share the same weights.",
    "filter-count": "Each filter has its own weights, and makes one channel of the output.",
    "pool-stride": "Pooling has no parameters, and a longer stride stops at fewer positions.",
    "pool-window": "Pooling has no parameters, and a wider window fits in fewer places.",
    "stride": "A longer stride uses the same filters at fewer positions.",
    "padding": "Padding lets the same filters stop at more positions.",
    "input-depth": "A filter has weights for every input channel, but makes just one channel.",
    "bias": "A bias is a parameter. It moves the values in a map, but adds no units.",
    "batch-size": "Each image passes through the same layers, however many go together.",
    "activation": "Either acts on each unit where it stands, and has nothing to learn.",
    "pool-type": "Either gives one number for each window, and has nothing to learn.",
}


def change(old: int, new: int) -> str:
    return f"stays at {old}" if new == old else f"goes from {old} to {new}"


@problem.ask
def ask(sizes: Parameters, signs: list[int], goal: str) -> Question:
    net = Network(**sizes)
    units, parameters = [], []
    for text, new, name in edits(net, signs):
        why, slip = REASONS[name], f"{name}-misjudged"
        meets = new.units < net.units if goal == "fewer" else new.units > net.units
        told = f"{why} The number of units {change(net.units, new.units)}."
        units.append((true if meets else false)(text, told, slip))
        told = f"{why} The number of parameters {change(net.parameters, new.parameters)}."
        parameters.append((true if new.parameters != net.parameters else false)(text, told, slip))

    return Question(
        statement=r"""
            A network takes batches of <<colour>>, each $<<side>> \times <<side>>$ pixels. It has:

            1. A convolution with <<filters>> filters of size $<<kernel>> \times <<kernel>>$, each
               with a bias. It has stride 1 and no padding, and is followed by a ReLU.
            2. Max pooling with a $<<window>> \times <<window>>$ window and stride <<pool_stride>>.

            The **units** of a layer are the numbers that it outputs for one image. Consider each
            edit below on its own, with every other setting left as it is.
        """,
        parts=[
            Part(
                "Which edits give the pooling layer **<<goal>>** units?",
                Choice(units, many=True, show=5),
            ),
            Part(
                "Which edits change the number of learnable parameters in these layers?",
                Choice(parameters, many=True, show=4),
            ),
        ],
        hints=[
            "Units are channels times height times width. Which of those does the edit touch?",
            "You need the direction of a change, not its size. Does a window fit in more places?",
            "For parameters, think of what you would have to store to describe the filters.",
        ],
        solution=r"""
            A window of length $k$ with stride $s$ stops at $\lfloor (L + 2p - k)/s \rfloor + 1$
            positions along an axis of length $L$. Here the side goes from <<side>> to
            <<convolved>> and then to <<pooled>>, so the pooling layer has
            $<<filters>> \cdot <<pooled>>^2 = <<units>>$ units. Wider filters or windows, and longer
            strides, leave fewer. More filters, more padding and larger images give more.

            The parameters number $(C_\text{in} k^2 + 1) \, C_\text{out} = <<parameters>>$. That
            depends on the filters' size, depth, number and biases, but not on where they are used.

            The batch size, the activation and the type of pooling affect neither count.
        """,
        values=sizes
        | {
            "colour": "grey images (1 channel)" if net.channels == 1 else "images with 3 channels",
            "convolved": net.convolved,
            "pooled": net.pooled,
            "units": net.units,
            "parameters": net.parameters,
        },
    )
