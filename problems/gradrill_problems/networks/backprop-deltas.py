from functools import partial

import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.networks import (
    Elementwise,
    leaky_relu,
    leaky_relu_slope,
    mlp_backward,
    mlp_forward,
)

problem = Problem(
    "Backpropagation by hand",
    topic="networks",
    summary="Pass the error back through two layers, and turn it into weight gradients.",
    minutes=10,
    difficulty="medium",
    kind="by-hand",
    source="CS189 midterm review, part A",
    related=["backprop-two-layer", "backprop-order", "code-mlp-backprop", "mlp-forward"],
)

# Each as it is written, as a function, and as its derivative.
ACTIVATIONS: dict[str, tuple[str, Elementwise, Elementwise]] = {
    "relu": (r"\max(z, 0)", leaky_relu, leaky_relu_slope),
    "leaky": (r"\max(z, z/2)", partial(leaky_relu, leak=0.5), partial(leaky_relu_slope, leak=0.5)),
    "square": ("z^2", np.square, lambda z: 2 * z),
}

GRAPH = plot.figure(
    "A chain from x to z₁, h₁, z₂, h₂ and the loss. W₁ and b₁ give z₁, W₂ and b₂ give z₂, and g "
    "turns each z into its h. The backward pass runs the other way, from the loss to δ₂ and δ₁.",
    plot.boxes([(i, 0) for i in range(6)], ["x", "z₁", "h₁", "z₂", "h₂", "ℓ"]),
    plot.boxes([(1, 1), (3, 1), (1, -1), (3, -1)], ["W₁, b₁", "W₂, b₂", "δ₁", "δ₂"]),
    plot.arrows(
        [*((i, 0) for i in range(5)), (1, 1), (3, 1)],
        [*((i + 1, 0) for i in range(5)), (1, 0), (3, 0)],
        "forward",
        ["", "g", "", "g"],
    ),
    plot.arrows([(5, 0), (3, -1)], [(3, -1), (1, -1)], "backward"),
    axes=False,
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """The pre-activations are drawn, small and away from any kink, and the biases follow."""
    activation = str(rng.choice(list(ACTIVATIONS)))
    g = ACTIVATIONS[activation][1]
    sizes = [1, 2] if activation == "square" else [2, 4]
    x = rng.choice([-2, -1, 1, 2, 3], 2, replace=False)
    W1, W2 = rng.integers(-2, 3, (3, 2)), rng.choice([-2, -1, 1, 2], (2, 3))
    z1, z2 = (rng.choice(sizes, len(s)) * rng.permutation(s) for s in ([1, 1, -1], [1, -1]))
    return {
        "activation": activation,
        "x": x,
        "W1": W1,
        "b1": z1 - W1 @ x,
        "W2": W2,
        "b2": z2 - W2 @ g(z1),
        "y": g(z2) - rng.choice([-3, -2, -1, 1, 2, 3], 2),
    }


def unless_zero(key: Array) -> Matrix | None:
    return Matrix(key) if key.any() else None


@problem.ask
def ask(activation: str, **given: list[float] | list[list[float]]) -> Question:
    formula, g, slope = ACTIVATIONS[activation]
    x, y, W1, b1, W2, b2 = (np.array(given[name]) for name in ("x", "y", "W1", "b1", "W2", "b2"))
    forward = mlp_forward(x[None], [W1, W2], [b1, b2], g)
    z1, z2 = (Z[0] for Z in forward.pre_activations)
    h1, h2 = g(z1), g(z2)
    error = h2 - y
    backward = mlp_backward(forward, [W1, W2], slope, (slope(z2) * error)[None])
    delta1, delta2 = (D[0] for D in backward.deltas)
    passed_back = W2.T @ delta2

    def slips(z: Array, incoming: Array) -> list[Mistake]:
        found = [
            Mistake("slope-lost", incoming, "That is the gradient at $h$. Take it through $g$."),
            Mistake("value-for-slope", g(z) * incoming, "Multiply by $g'(z)$, not by $g(z)$."),
        ]
        if activation == "square":  # a ReLU has the same slope at h as at z
            message = "$g'$ was evaluated at $h$. It belongs at $z$, the input of $g$."
            found.append(Mistake("slope-at-output", slope(g(z)) * incoming, message))
        if activation == "leaky":
            message = "This $g$ leaks: its slope is not zero where $z$ is negative."
            found.append(Mistake("leak-lost", (z > 0) * incoming, message))
        return found

    last = Part(
        r"Find $\delta_2$.",
        Matrix(delta2, called="δ_2"),
        marks=2,
        mistakes=slips(z2, error),
        hints=[
            r"Start with $\partial\ell / \partial h_2$. Going back through $g$ scales each "
            "entry."
        ],
        solution=r"""
            The output is $h_2 = g(z_2) = <<h2>>$. The loss has the gradient $h_2 - y$ there, so

            $$\delta_2 = g'(z_2) \odot (h_2 - y) = <<slope2>> \odot <<error>> = <<delta2>>.$$

            **Where marks are lost.** The slope is taken at $z_2$, and the output layer has an
            activation too.
        """,
    )
    first = Part(
        r"Find $\delta_1$.",
        Matrix(delta1),
        marks=3,
        uses=[last],
        carry=lambda own: unless_zero(slope(z1) * (W2.T @ own)),
        mistakes=[
            *slips(z1, passed_back),
            Mistake(
                "error-for-delta",
                slope(z1) * (W2.T @ error),
                r"What goes back through $W_2$ is $\delta_2$, not the raw error $h_2 - y$.",
            ),
        ],
        hints=["Going back through a matrix uses its transpose."],
        solution=r"""
            Pass $\delta_2$ back through $W_2$ and then $g$, as $g'(z_1) \odot (W_2^\top\delta_2)$:

            $$\delta_1 = <<slope1>> \odot <<back>> = <<delta1>>.$$

            **Where marks are lost.** What is passed back is $\delta_2$, and not the error
            $h_2 - y$.
        """,
    )
    second_weights = Part(
        r"Find $\partial\ell / \partial W_2$, which has the shape of $W_2$.",
        Matrix(backward.weights[1]),
        marks=2,
        uses=[last],
        carry=lambda own: unless_zero(np.outer(own, h1)),
        mistakes=[
            Mistake(
                "pre-activation-for-input",
                np.outer(delta2, z1),
                "$W_2$ multiplies $h_1$, not $z_1$.",
            ),
            Mistake(
                "error-for-delta",
                np.outer(error, h1),
                r"$W_2$ acts before $g$, so use $\delta_2$, not the raw error $h_2 - y$.",
            ),
        ],
        hints=["Entry $(i, j)$ of a weight matrix joins input $j$ to $z_i$, and to nothing else."],
        solution=r"""
            A weight's gradient is the $\delta$ at its output times the value at its input, which
            here is $h_1 = g(z_1) = <<h1>>$:

            $$\frac{\partial\ell}{\partial W_2} = \delta_2 h_1^\top = <<dW2>>.$$

            **Where marks are lost.** $W_2$ multiplies $h_1$, and not $z_1$.
        """,
    )
    first_weights = Part(
        r"Find $\partial\ell / \partial W_1$, which has the shape of $W_1$.",
        Matrix(backward.weights[0]),
        marks=2,
        uses=[first],
        carry=lambda own: unless_zero(np.outer(own, x)),
        mistakes=[
            Mistake(
                "slope-lost",
                np.outer(passed_back, x),
                r"That uses the gradient at $h_1$. The weights need the one at $z_1$.",
            )
        ],
        hints=[r"What does $W_1$ multiply, and which $\delta$ belongs to its output?"],
        solution=r"""
            Entry $(i, j)$ of $W_1$ multiplies $x_j$ and adds to entry $i$ of $z_1$, so

            $$\frac{\partial\ell}{\partial W_1} = \delta_1 x^\top = <<dW1>>.$$

            **Where marks are lost.** The other order of the outer product gives the transpose.

            **The CS189 review** gives such transposes in its exercise. Here a gradient has the
            shape of its variable.
        """,
    )
    return Question(
        statement=r"""
            A network computes $z_1 = W_1x + b_1$, $h_1 = g(z_1)$, $z_2 = W_2h_1 + b_2$ and
            $h_2 = g(z_2)$, where $g(z) = <<formula>>$ acts on each entry. Its loss is
            $\ell = \frac12 \|h_2 - y\|^2$, and its parameters are

            $$W_1 = <<W1>>, \quad b_1 = <<b1>>,$$

            $$W_2 = <<W2>>, \quad b_2 = <<b2>>.$$

            For one example, the forward pass has stored

            $$x = <<x>>, \quad z_1 = <<z1>>, \quad z_2 = <<z2>>, \quad y = <<y>>.$$

            Write $\delta_l = \partial\ell / \partial z_l$ for the gradient at layer $l$'s
            pre-activation.
        """,
        parts=[last, first, second_weights, first_weights],
        figures=[GRAPH],
        hints=["Work back from the loss, and undo one arrow at a time."],
        solution=r"""
            Each $\delta$ is found once and used twice: for its own layer's weights, and for the
            $\delta$ before it.
        """,
        values={
            "formula": formula,
            "z1": z1,
            "z2": z2,
            "h1": tuple(h1),
            "h2": tuple(h2),
            "error": error,
            "slope1": slope(z1),
            "slope2": slope(z2),
            "back": passed_back,
            "delta1": delta1,
            "delta2": delta2,
            "dW1": backward.weights[0],
            "dW2": backward.weights[1],
        },
    )
