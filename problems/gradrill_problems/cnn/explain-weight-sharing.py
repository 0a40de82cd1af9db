from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: why convolve an image",
    topic="cnn",
    summary="Compare a convolutional layer with a dense one, and say what it assumes.",
    minutes=7,
    kind="concept",
    source="Extends the CS189 midterm review, part B",
    related=["cnn-properties", "conv-params"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "side": rng.choice([16, 20, 32, 50, 64]),
        "filters": rng.choice([8, 10, 16, 20]),
        "k": rng.choice([3, 5, 7]),
    }


@problem.ask
def ask(side: int, filters: int, k: int) -> Question:
    statement = r"""
        A network's input is a $<<side>> \times <<side>>$ image with 3 channels. Its first layer is
        a convolution with <<filters>> filters of size $<<k>> \times <<k>>$, a bias for each, stride
        1, and padding that keeps the image's size. A dense layer, with biases, could give the same
        number of outputs.
    """
    model = r"""
        The convolution has $(3 \times <<k>>^2 + 1) \times <<filters>>$ parameters, which is
        <<shared>>. The dense layer joins <<inputs>> inputs to <<outputs>> outputs, and has
        <<dense>>.

        The saving has two sources. Each output sees only a small patch, which assumes that useful
        features are local. The same weights are used at every position, which assumes that a
        feature means the same wherever it is. With fewer parameters, and every patch as an example
        for them, the layer needs far fewer data to generalise.

        Sharing makes the layer equivariant: borders aside, shifting the image shifts the output
        alike. That is not invariance, which takes a later step, such as pooling over positions.
    """
    scheme = [
        Point("The convolution has <<shared>> parameters."),
        Point("The dense layer has <<dense>>, or about <<inputs>> times <<outputs>>."),
        Point("Connections are local, which assumes that nearby pixels matter most."),
        Point("Weights are shared, which assumes that a feature is useful at any position."),
        Point("Fewer parameters mean less overfitting, or a need for fewer data."),
        Point("The output shifts with the image: the layer is equivariant, not invariant."),
    ]
    prompt = """
        Count each layer's parameters. Explain what the convolution assumes about images, why that
        helps it to learn, and what happens to its output when the image is shifted.
    """
    inputs, outputs = 3 * side**2, filters * side**2
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=6)],
        hints=[
            "A convolution is a dense layer with two restrictions on its weights. What are they?",
            "If an edge moves one pixel to the right, where is it detected?",
        ],
        solution="""
            A filter spans all 3 channels, and its size does not depend on the image's. The dense
            layer has a weight for each pair of an input and an output, and a bias for each output.

            **Where marks are lost.** Locality and sharing are separate assumptions, and each has a
            mark. Calling the layer "translation invariant" loses the last one.
        """,
        values={
            "shared": f"{(3 * k**2 + 1) * filters:,}",
            "inputs": f"{inputs:,}",
            "outputs": f"{outputs:,}",
            "dense": f"{(inputs + 1) * outputs:,}",
        },
    )
