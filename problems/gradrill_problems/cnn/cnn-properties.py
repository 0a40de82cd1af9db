from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "What makes a network convolutional",
    topic="cnn",
    summary="Judge claims about locality, weight sharing, equivariance, pooling and the head.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["conv-params", "pool-equivariance", "kernel-symmetry", "code-conv2d"],
)

# Either of these would answer the other, so a variant's pool has just one.
SHIFTS = [
    true(
        "With stride 1, shifting the image shifts each feature map with it, borders aside.",
        "The same weights serve every position, which makes the layer equivariant to shifts.",
    ),
    false(
        "With stride 1, shifting the image leaves each feature map as it was, borders aside.",
        "The map shifts with the image. That is equivariance, and no change would be invariance.",
        "equivariance-as-invariance",
    ),
]
CONVOLUTION = [
    true(
        r"An output of a $3 \times 3$ convolution depends only on a small patch of its input.",
        "This is locality: it sees nine positions, through all their channels.",
    ),
    true(
        "A convolutional layer's parameter count is the same for large images as for small ones.",
        "The weights are shared between positions, so a larger image just uses them more often.",
    ),
    true(
        "Without its bias and activation, a convolutional layer is always a linear map.",
        "It is a matrix product, with a sparse matrix whose entries repeat.",
    ),
    true(
        r"Two $3 \times 3$ layers with stride 1 let a unit see a $5 \times 5$ patch of the image.",
        "The second layer reaches one place further on each side, so the receptive field grows.",
    ),
    true(
        "The gradient for a filter's weight is a sum over the positions at which it was used.",
        "A shared weight reaches the loss by many paths, and the chain rule adds them.",
    ),
    true(
        r"A $1 \times 1$ convolution mixes the channels, but not the positions.",
        "It applies one small dense layer to the channels at each position.",
    ),
    false(
        "Rotating the image by a quarter turn rotates each feature map in the same way.",
        "A detector of vertical edges misses them once they are horizontal. Only shifts come free.",
        "rotation-assumed",
    ),
    false(
        "A filter applies the same grid of weights to each channel of its input.",
        "Weights are shared between positions. Each input channel has a grid of its own.",
        "input-channels-lost",
    ),
    false(
        "The number of channels that a layer outputs is set by the number that it is given.",
        "Each filter sums over the input's channels and makes one map, so the filters set it.",
        "output-depth",
    ),
    false(
        "A convolution can represent maps that no dense layer between the same units can.",
        "The dense layer can copy it, by setting most weights to zero and repeating the rest.",
        "convolution-more-general",
    ),
    false(
        "The kernels are usually designed by hand, as edge detectors, and then held fixed.",
        "They are learnt by gradient descent. Edge detectors often emerge in the first layer.",
        "kernels-fixed",
    ),
]
NETWORK = [
    true(
        "Max pooling with stride 2 shrinks a feature map without adding any parameters.",
        "It takes maxima over fixed windows, so there is nothing to learn.",
    ),
    true(
        "Only the largest entry of a max pooling window gets a gradient from it, ties aside.",
        "A small change to any other entry leaves the maximum as it is.",
    ),
    true(
        "Flattening into a dense layer ties the network to one size of final feature map.",
        "The dense layer has a weight for each position and channel, so their number is fixed.",
    ),
    true(
        "The dense head can combine evidence from distant parts of the image.",
        "Each of its units is connected to every position of the last feature maps.",
    ),
    true(
        "A feature map's mean over all positions is unchanged by a circular shift of the map.",
        "A shift reorders the terms of the average. This turns equivariance into invariance.",
    ),
    false(
        r"A $2 \times 2$ max pooling layer halves the channels as well as the height and width.",
        "Pooling works on each channel separately, so their number does not change.",
        "channels-pooled",
    ),
    false(
        "The input of a max pooling layer can be recovered from its output and its window size.",
        "All but the largest value in each window are lost, and so is the place of the largest.",
        "pooling-invertible",
    ),
    false(
        "Shuffling the pixels of all images in one fixed way leaves a CNN's task just as easy.",
        "That holds for a dense network. A CNN relies on neighbouring pixels being related.",
        "locality-ignored",
    ),
    false(
        "Average pooling between convolutions makes the network non-linear, as a ReLU would.",
        "An average is linear, and a chain of affine maps is still affine.",
        "averaging-non-linear",
    ),
    false(
        "The layers that do most of the arithmetic must also hold most of the parameters.",
        "A convolution reuses a few weights many times. A dense layer uses each weight once.",
        "work-for-parameters",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"shift": rng.integers(len(SHIFTS))}


@problem.ask
def ask(shift: int) -> Question:
    return Question(
        statement="""
            A convolutional network (CNN) classifies images. It has ordinary convolutional layers
            with ReLU activations, some pooling layers between them, and a **head** of dense (fully
            connected) layers at the end.
        """,
        parts=[
            Part(
                "Which of these claims about convolutional layers are true in general?",
                Choice([SHIFTS[shift], *CONVOLUTION], many=True, show=4),
            ),
            Part(
                "Which of these claims about the rest of the network are true in general?",
                Choice(NETWORK, many=True, show=4),
            ),
        ],
        hints=[
            "Picture one filter sliding over an image. What does it see, and what stays the same?",
            "Test a claim on a tiny input, such as one bright pixel on a dark ground.",
        ],
        solution="""
            A convolution is a dense layer under two constraints. **Locality:** a unit sees a small
            patch, through all its channels, though the patch of the image that it depends on grows
            with depth. **Weight sharing:** one learnt filter serves every position and makes one
            output channel. So there are few parameters, whatever the size of the image.

            Sharing makes the layer **equivariant** to shifts: move the input, and the output moves
            with it. That is not **invariance**, in which the output does not change, and it does
            not extend to rotations or to shuffled pixels.

            Pooling summarises windows of each channel separately. It has no parameters, and it
            discards detail. The head then sees all positions at once, which takes many weights
            and fixes the size of its input.
        """,
    )
