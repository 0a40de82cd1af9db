from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: backpropagation to the first layer",
    topic="networks",
    summary="Take a squared error back through a hidden layer to its weights.",
    minutes=8,
    kind="derive",
    source="Extends the CS189 midterm review, part A",
    related=["backprop-two-layer", "backprop-deltas"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 10), "v": rng.choice(["v", "u", "a"])}


@problem.ask
def ask(c: int, v: str) -> Question:
    statement = r"""
        A network has $d$ inputs, $H$ hidden units and one output $f$. With the target $y$,

        $$z = Wx + b, \qquad h = \tanh(z), \qquad f = <<v>>^\top h, \qquad L = <<c>> (f - y)^2.$$

        Vectors are columns, and $\tanh$ acts on each entry. Its derivative is $1 - \tanh^2$.
    """
    delta = f"{2 * c} (f - y) ({v} .* (1 - h .* h))"
    working = Working(
        find="dL/dW",
        key=f"{delta} x^T",
        symbols={"x": ["d"], "W": ["H", "d"], "b": ["H"], v: ["H"], "y": "real"},
        where={"z": "W x + b", "h": "tanh(z)", "f": f"{v}^T h", "L": f"{c} (f - y)^2"},
        model=f"""
            dL/df = {2 * c} (f - y)
            dL/dh = {2 * c} (f - y) {v}
            dL/dz = {delta}
            dL/dW_ij = {2 * c} (f - y) {v}_i (1 - h_i^2) x_j
            dL/dW = {delta} x^T
        """,
        milestones=[
            Milestone("dL/df", "dL/dh", "dL/dz", name="differentiating the loss"),
            Milestone(
                "dL/dz", "df/dz", "df/dW", "dh/dz", "1 - h .* h", name="passing through the tanh"
            ),
        ],
    )
    linear = Mistake(
        "activation-lost", f"{2 * c} (f - y) {v} x^T", r"The slope of $\tanh$ is missing."
    )
    prompt = r"Derive the gradient of $L$ with respect to $W$, as an $H \times d$ matrix."
    return Question(
        statement,
        [Part(prompt, working, marks=4, mistakes=[linear])],
        hints=[
            "Work backwards: find the gradient with respect to $f$, then $h$, then $z$.",
            "The entry $W_{ij}$ affects only $z_i$, where it is multiplied by $x_j$.",
        ],
        solution=r"""
            Each $h_i$ depends on $z_i$ alone, so the step from $h$ to $z$ multiplies entry by
            entry. Since $z_i = \sum_j W_{ij} x_j + b_i$, entry $(i, j)$ of the answer is the
            gradient at $z_i$ times $x_j$. That is an outer product.

            **Where marks are lost.** The slope is $1 - h_i^2$, not $1 - z_i^2$. Putting $x$ first
            in the outer product gives the transpose, so check the shape against $W$.
        """,
    )
