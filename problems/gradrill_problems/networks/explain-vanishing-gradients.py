from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: vanishing gradients",
    topic="networks",
    summary="Say why the first layers of a deep sigmoid network hardly learn, and what helps.",
    minutes=7,
    kind="concept",
    source="Extends the CS189 midterm review, parts A and B",
    related=["backprop-deltas", "residual-purpose"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"depth": rng.integers(8, 21), "stretch": rng.choice([0.8, 1.2, 1.6, 2])}


@problem.ask
def ask(depth: int, stretch: float) -> Question:
    statement = r"""
        A network has <<depth>> layers, $h_l = s(W_l h_{l-1} + b_l)$, where $s$ is the sigmoid. No
        $W_l$ or its transpose lengthens a vector by a factor of more than $<<stretch>>$. Under
        gradient descent the last layers learn, but the first hardly change.
    """
    model = r"""
        By the chain rule, passing the gradient back from $h_l$ to $h_{l-1}$ multiplies it by the
        sigmoid's slopes and then by $W_l^\top$. The slope $s(1 - s)$ is at most $\frac14$, and is
        far less in a saturated unit. Each layer therefore multiplies the gradient's length by at
        most $<<stretch>> / 4 = <<factor>>$. The decay is exponential in the depth: at $h_1$ the
        gradient is at most $<<factor>>^{<<steps>>} \approx <<bound>>$ of its length at
        $h_{<<depth>>}$.

        A larger learning rate would make the last layers unstable long before it moved the first.
        ReLU units help, since an active one has slope 1. So do skip connections, which add the
        identity to each layer's Jacobian and give the gradient a path that does not shrink it.
    """
    scheme = [
        Point("Each layer multiplies the gradient by its slopes and its transposed weights."),
        Point(r"The sigmoid's slope is at most $\frac14$."),
        Point(r"The decay is exponential, bounded by $<<factor>>^{<<steps>>} \approx <<bound>>$."),
        Point("One learning rate cannot suit layers whose gradients differ so much."),
        Point("Gives a remedy and why it works, such as ReLU units, with slope 1."),
        Point("Gives a second, with its reason: skips, normalisation or scaled initial weights."),
    ]
    prompt = """
        Explain why, with a bound on how much smaller the gradient is at $h_1$ than at
        $h_{<<depth>>}$. Would a larger learning rate cure it? Give two remedies, with reasons.
    """
    factor = stretch / 4
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=6)],
        hints=[
            "Write the gradient at $h_{l-1}$ in terms of the gradient at $h_l$.",
            "How steep is the sigmoid at its steepest?",
        ],
        solution=r"""
            The step back through a layer is $g_{l-1} = W_l^\top (s'(z_l) \odot g_l)$, and there are
            <<steps>> such steps from $h_{<<depth>>}$ to $h_1$.

            **Where marks are lost.** A list of remedies earns nothing without the reasons. Clipping
            is not one: it shortens gradients that explode, and does nothing for small ones.
        """,
        values={"factor": factor, "steps": depth - 1, "bound": factor ** (depth - 1)},
    )
