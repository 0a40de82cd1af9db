from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question
from gradrill_graders.references.cnn import Pair, conv_parameter_count

problem = Problem(
    "Counting a convolution's parameters",
    topic="cnn",
    summary="Count the parameters of two convolutional layers, and compare with a dense layer.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["conv-shape", "cnn-layer-size", "code-cnn-shapes", "code-cnn-stack"],
)

KERNELS = [(3, 3), (5, 5), (3, 5), (5, 3), (1, 3), (1, 5), (7, 1)]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "batch": rng.choice([16, 32, 64]),
        "channels": rng.integers(2, 5),
        "side": rng.choice([10, 20, 30]),
        "filters": [rng.choice([5, 6, 8]), rng.choice([10, 12, 20])],
        "kernels": rng.choice(KERNELS, 2, replace=False),
        "biased": rng.permutation([True, False]),
    }


def count(channels: int, filters: int, kernel: Pair, biased: bool) -> int:
    return conv_parameter_count(channels, filters, kernel) - (0 if biased else filters)


def slips(channels: int, filters: int, kernel: Pair, biased: bool) -> list[Mistake]:
    weights = count(channels, filters, kernel, biased=False)
    found = [
        Mistake(
            "input-channels-lost",
            count(1, filters, kernel, biased),
            "A filter is as deep as its input: it has separate weights for every input channel.",
        ),
        Mistake(
            "one-filter-counted",
            count(channels, 1, kernel, biased),
            "That is one filter. Each of the layer's filters has its own parameters.",
        ),
    ]
    if not biased:
        return [*found, Mistake("biases-added", weights + filters, "This layer has no biases.")]
    one_each = "There is one bias for each filter, however many channels the filter spans."
    return [
        *found,
        Mistake("biases-lost", weights, "Those are the weights. Count the biases too."),
        Mistake("biases-miscounted", weights + 1, one_each),
        Mistake("biases-miscounted", weights + channels * filters, one_each),
    ]


@problem.ask
def ask(
    batch: int,
    channels: int,
    side: int,
    filters: list[int],
    kernels: list[Pair],
    biased: list[bool],
) -> Question:
    layers = list(zip((channels, filters[0]), filters, kernels, biased, strict=True))
    counts = [count(*layer) for layer in layers]
    inputs, outputs = channels * side**2, filters[0] * side**2

    def counting(place: int, *others: Mistake) -> Part:
        total = counts[place]
        shared = [
            Mistake(
                "times-batch", total * batch, "Every image in the batch uses the same filters."
            ),
            Mistake(
                "times-positions",
                total * side**2,
                "A filter uses the same weights at every position, however large the image is.",
            ),
        ]
        return Part(
            f"How many learnable parameters does layer {place + 1} have?",
            Number(total, count=True, called=["total", "parameters"]),
            marks=2,
            mistakes=[*slips(*layers[place]), *shared, *others],
        )

    stale_depth = Mistake(
        "image-channels-reused",
        count(channels, *layers[1][1:]),
        "Layer 2 does not see the image. Its input has one channel for each filter of layer 1.",
    )
    dense = Part(
        """
        Suppose that layer 1 were replaced by a fully connected layer with no biases, and with the
        same numbers of inputs and outputs for each image. How many weights would that have?
        """,
        Number(inputs * outputs, count=True, called=["total", "weights"]),
        marks=2,
        mistakes=[
            Mistake("channels-lost", side**4, "Each channel of a pixel is a unit of its own."),
            Mistake(
                "one-output-per-filter",
                inputs * filters[0],
                "Each filter gives a whole map of outputs, and the dense layer must give them all.",
            ),
            Mistake("biases-added", (inputs + 1) * outputs, "This layer has no biases."),
            Mistake("times-batch", inputs * outputs * batch, "The batch shares the weights."),
        ],
    )

    values: Parameters = {"inputs": inputs, "outputs": outputs, "dense": inputs * outputs}
    for n, (depth, many, (height, width), bias) in enumerate(layers, 1):
        each = rf"{depth} \cdot {height} \cdot {width}"
        each = f"({each} + 1)" if bias else each
        values[f"layer{n}"] = rf"{many} filters of size ${height} \times {width}$, " + (
            "each with a bias" if bias else "with no biases"
        )
        values[f"count{n}"] = rf"{each} \cdot {many} = {counts[n - 1]}"
    return Question(
        statement=r"""
            A network is trained on batches of <<batch>> images, each of $<<side>> \times <<side>>$
            pixels and <<channels>> channels. It starts with two convolutional layers:

            1. <<layer1>>.
            2. <<layer2>>.

            Both have stride 1, and enough zero padding to keep the height and width unchanged.
            A filter's size is given as height by width. Give each count exactly.
        """,
        parts=[counting(0), counting(1, stale_depth), dense],
        hints=[
            "Count one filter first. How deep must it be, to cover the input that it is given?",
            "Which numbers in the question change how often a filter is used, but not its size?",
            "A fully connected layer has a weight for each pair of an input and an output.",
        ],
        solution=r"""
            A filter has $C_\text{in} k_h k_w$ weights, and one bias if the layer has biases. It is
            reused at every position of every image, so neither the image's size nor the batch's
            enters the count.

            **(a)** Layer 1 sees <<channels>> channels, so it has $<<count1>>$ parameters.

            **(b)** Layer 2 sees a channel for each filter of layer 1, so it has $<<count2>>$.

            **(c)** With $<<side>>^2$ positions in each channel, layer 1 takes $<<inputs>>$ numbers
            to $<<outputs>>$. Joining every pair needs $<<inputs>> \cdot <<outputs>> = <<dense>>$
            weights. Locality and weight sharing account for the difference.
        """,
        values=values,
    )
