from functools import partial
from itertools import pairwise

import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, Number, false, true
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.networks import leaky_relu, mlp_forward, mlp_parameter_count

problem = Problem(
    "A forward pass by hand",
    topic="networks",
    summary="Run a small network forwards, count parameters, and see what the activation is for.",
    minutes=8,
    difficulty="easy",
    kind="by-hand",
    source="CS189 midterm review, part A",
    related=["backprop-deltas", "backprop-two-layer", "code-mlp-backprop"],
)

WITHOUT_G = [
    true(
        "One layer, with a suitable matrix and bias, could give the same outputs.",
        "$W_2(W_1x + b_1) + b_2$ is a matrix times $x$, plus a constant.",
    ),
    true(
        "The Jacobian of the output with respect to $x$ is the same at every input.",
        "It is $W_2W_1$, which has no $x$ in it.",
    ),
    true(
        "The mean of two inputs is mapped to the mean of their outputs.",
        "The map is affine, and affine maps preserve averages.",
    ),
    true(
        "Thresholding one output cannot separate the classes of the XOR problem.",
        "Each output is affine in $x$, so its threshold is a flat boundary.",
    ),
    false(
        "The output is quadratic in $x$, since two matrices are multiplied.",
        "The matrices multiply each other. The input still appears once.",
        "depth-for-degree",
    ),
    false(
        "The output at twice an input is twice the output at that input.",
        "The biases add a constant, which is not doubled.",
        "bias-lost",
    ),
    false(
        "The network has fewer parameters than it had with $g$.",
        "This $g$ has no parameters. Every weight and bias remains.",
        "activation-has-parameters",
    ),
    false(
        "With a wide enough hidden layer, it can still fit any smooth curve.",
        "That needs a non-linear $g$. At any width, $W_2W_1$ is one matrix.",
        "width-for-non-linearity",
    ),
    false(
        "Adding more layers of this kind would let it draw curved boundaries.",
        "A composition of affine maps is affine, however many there are.",
        "depth-for-degree",
    ),
    false(
        "The two layers act as one whose weight matrix is $W_1W_2$.",
        "$W_1$ acts on $x$ first, so it stands on the right.",
        "product-reversed",
    ),
    false(
        "The output at $x = 0$ is the sum of the biases, $b_1 + b_2$.",
        "The first bias passes through the second layer, giving $W_2b_1 + b_2$.",
        "biases-added",
    ),
    false(
        "The gradient with respect to $W_1$ is zero, so that layer cannot learn.",
        "The output still depends on $W_1$. The identity has slope 1, not 0.",
        "identity-has-no-slope",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    d, m = rng.choice([(2, 3), (3, 2), (2, 4), (3, 4)])
    while True:
        x, W1 = rng.choice([-2, -1, 1, 2, 3], d), rng.integers(-2, 3, (m, d))
        b1 = rng.choice([-2, -1, 1, 2], m)
        z = W1 @ x + b1
        if x.min() < 0 and z.min() < 0 < z.max() and z.all():  # so that g has something to do
            break
    hidden = rng.choice([20, 30, 40, 50, 100], rng.integers(2, 4), replace=False)
    return {
        "x": x,
        "W1": W1,
        "b1": b1,
        "W2": rng.choice([-2, -1, 1, 2, 3], (2, m)),
        "b2": rng.choice([-3, -2, -1, 1, 2, 3], 2),
        "leak": rng.choice([0, 0.5]),
        "widths": [rng.choice([8, 12, 16, 25, 64]), *hidden, rng.choice([3, 4, 5, 10])],
    }


def diagram(sizes: list[int]) -> Figure:
    layers = [[(place, (n - 1) / 2 - i) for i in range(n)] for place, n in enumerate(sizes)]
    names = [f"{letter}{i}" for letter, n in zip("xhŷ", sizes, strict=True) for i in "₁₂₃₄"[:n]]
    return plot.figure(
        "A network of {} inputs, {} hidden units and {} outputs. ".format(*sizes)
        + "Each unit feeds every unit in the next layer.",
        plot.boxes(np.concatenate(layers), names),
        *(
            plot.arrows(np.repeat(starts, len(ends), axis=0), ends * len(starts), label)
            for (starts, ends), label in zip(pairwise(layers), ["W₁", "W₂"], strict=True)
        ),
        axes=False,
    )


@problem.ask
def ask(
    x: list[int],
    W1: list[list[int]],
    b1: list[int],
    W2: list[list[int]],
    b2: list[int],
    leak: float,
    widths: list[int],
) -> Question:
    g = partial(leaky_relu, leak=leak)
    first, second = np.array(W1), np.array(W2)
    forward = mlp_forward(np.array(x), [first, second], [np.array(b1), np.array(b2)], g)
    h, (z, y) = forward.inputs[1], forward.pre_activations
    count, biases = mlp_parameter_count(widths), sum(widths[1:])

    hidden = Part(
        "Find $h$.",
        Matrix(h, called="h"),
        marks=2,
        mistakes=[
            Mistake("bias-lost", g(z - b1), "The bias $b_1$ was left out."),
            Mistake("activation-lost", z, "That is the pre-activation. Now apply $g$."),
            Mistake(
                "activation-first",
                first @ g(np.array(x)) + b1,
                "$g$ was applied to the input. It acts after the weights and the bias.",
            ),
            Mistake("bias-after-activation", g(z - b1) + b1, "The bias goes inside $g$."),
            *[Mistake("leak-lost", leaky_relu(z), "This $g$ leaks: it halves a negative entry.")]
            * (leak > 0),
        ],
        hints=["Multiply first, then add the bias. The activation comes last."],
        solution=r"""
            Take each row of $W_1$ times $x$, and add its bias. Then apply $g$, which changes only
            the negative entries:

            $$W_1x + b_1 = <<z>>, \qquad h = <<h>>.$$

            **Where marks are lost.** The bias goes inside $g$.
        """,
    )
    output = Part(
        r"Find $\hat y$.",
        Matrix(y, called="y"),
        marks=2,
        uses=[hidden],
        carry=lambda own: Matrix(second @ own + b2) if own.any() else None,
        mistakes=[
            Mistake("bias-lost", y - b2, "The bias $b_2$ was left out."),
            Mistake("activation-lost", second @ z + b2, "$W_2$ acts on $h$, after $g$."),
            Mistake("activation-on-output", g(y), "The output layer has no activation."),
        ],
        hints=["The second layer acts on $h$. Does it have an activation?"],
        solution=r"""
            Each row of $W_2$ times $h$, plus its bias, gives
            $\hat y = <<W2>> <<h>> + <<b2>> = <<y>>$.

            **Where marks are lost.** The output layer has no activation, so a negative entry stays.
        """,
    )
    size = Part(
        """
        A larger network of this kind has $<<inputs>>$ inputs, hidden layers of widths <<hidden>>,
        and $<<outputs>>$ outputs. How many weights and biases does it have in all?
        """,
        Number(count, count=True, called=["total", "parameters"]),
        marks=2,
        mistakes=[
            Mistake("bias-lost", count - biases, "That counts the weights. Add the biases."),
            Mistake(
                "one-bias-per-layer",
                count - biases + len(widths) - 1,
                "A bias is a vector, with an entry for each of its layer's outputs.",
            ),
            Mistake(
                "bias-per-input",
                count - biases + sum(widths[:-1]),
                "A layer has a bias for each output, not for each input.",
            ),
            Mistake("output-bias-lost", count - widths[-1], "The output layer has biases too."),
        ],
        hints=["Each unit has one weight for each unit in the layer before it, and one bias."],
        solution=r"""
            A layer has $(\text{inputs} + 1) \times \text{outputs}$ parameters, so the larger
            network has $<<terms>> = <<count>>$.

            **Where marks are lost.** The outputs have biases, and the inputs do not.
        """,
    )
    collapse = Part(
        "Remove $g$ from a two-layer network, so that $h = W_1x + b_1$. Which is true in general?",
        Choice(WITHOUT_G, show=4),
        hints=[r"Substitute $h$ into $\hat y$, and multiply out."],
        solution=r"""
            Without $g$, $\hat y = (W_2W_1)x + (W_2b_1 + b_2)$. That is a single affine map: it is
            the activation that makes a second layer worth having.

            **Where marks are lost.** The map is affine and not linear, and the first bias is
            multiplied by $W_2$.
        """,
    )
    return Question(
        statement=r"""
            A network computes $h = g(W_1x + b_1)$ and $\hat y = W_2h + b_2$, where <<g>> acts on
            each entry. Its parameters are

            $$W_1 = <<W1>>, \quad b_1 = <<b1>>,$$

            $$W_2 = <<W2>>, \quad b_2 = <<b2>>,$$

            and its input is $x = <<point>>^\top$.
        """,
        parts=[hidden, output, size, collapse],
        figures=[diagram([len(x), len(h), len(y)])],
        hints=["Write down each layer's shapes before you multiply."],
        solution="""
            A network alternates affine maps, which hold the parameters, with activations, which
            make it non-linear.
        """,
        values={
            "g": r"the leaky ReLU $g(z) = \max(z, z/2)$" if leak else r"$g(z) = \max(z, 0)$",
            "point": tuple(x),
            "inputs": widths[0],
            "hidden": f"{', '.join(f'${w}$' for w in widths[1:-2])} and ${widths[-2]}$",
            "outputs": widths[-1],
            "terms": " + ".join(rf"{a + 1} \times {b}" for a, b in pairwise(widths)),
            "count": count,
            "z": z,
            "h": h,
            "y": y,
        },
    )
