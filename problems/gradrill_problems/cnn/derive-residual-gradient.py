from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the gradient through a skip connection",
    topic="cnn",
    summary="Pass a gradient back through a residual block, along both of its paths.",
    minutes=7,
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["residual-jacobian", "explain-vanishing-gradients"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 11), "V": rng.choice(["V", "U", "B"])}


@problem.ask
def ask(c: int, V: str) -> Question:
    statement = r"""
        A residual block scales its branch down. For an input $x$ and a target $t$, of length $d$,

        $$z = Wx, \qquad h = g(z), \qquad y = x + \tfrac{1}{<<c>>} <<V>> h, \qquad
        L = \tfrac12 \|y - t\|^2.$$

        $W$ is $H \times d$ and $<<V>>$ is $d \times H$. The activation $g$ acts on each entry, and
        its derivative is $g'$.
    """
    delta = f"(g'(z) .* ({V}^T (y - t)))/{c}"
    working = Working(
        find="dL/dx",
        key=f"y - t + W^T {delta}",
        symbols={"x": ["d"], "t": ["d"], "W": ["H", "d"], V: ["d", "H"]},
        where={"z": "W x", "h": "g(z)", "y": f"x + {V} h/{c}", "L": "norm(y - t)^2/2"},
        functions={"g": "activation"},
        model=f"""
            dL/dy = y - t
            dL/dh = {V}^T (y - t)/{c}
            dL/dz = {delta}
            dL/dx = dL/dy + W^T dL/dz
            = y - t + W^T {delta}
        """,
        milestones=[
            Milestone("dL/dy", "dL/dh", "dL/dz", name="differentiating the loss"),
            Milestone("dL/dz", "dy/dx", "dh/dx", f"W^T {delta}", name="passing through the branch"),
        ],
    )
    no_skip = Mistake("skip-lost", f"W^T {delta}", "$x$ also reaches $y$ directly.")
    prompt = "Derive the gradient of $L$ with respect to $x$, as a column."
    return Question(
        statement,
        [Part(prompt, working, marks=4, mistakes=[no_skip])],
        hints=[
            "There are two paths from $x$ to $y$. The gradients along them add.",
            "Going back through a matrix multiplies by its transpose.",
        ],
        solution=r"""
            The block's Jacobian is $I + \frac{1}{<<c>>} <<V>> \, \mathrm{diag}(g'(z)) \, W$, and
            the answer is its transpose times $y - t$. The identity passes the gradient on
            unchanged, however small the branch's share is. That is why deep stacks of these train.

            **Where marks are lost.** The skip is easily forgotten on the way back. Transposing a
            product reverses it, so $<<V>>^\top$ acts first and $W^\top$ last.
        """,
    )
