from gradrill_graders.answers import Declaration, Expression, Mistake, Shape, Symbol
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Gradients of a two-layer network",
    topic="networks",
    summary="Derive the gradient for each weight matrix, the bias and the input, in matrix form.",
    minutes=12,
    difficulty="medium",
    kind="derive",
    source="CS189 midterm review, part A",
    related=["backprop-deltas", "code-mlp-backprop", "matrix-gradients", "residual-jacobian"],
)

# How each is introduced, and its slope as typed and as printed.
ACTIVATIONS = {
    "activation": (
        "$g$ is a differentiable function of each entry. Type its derivative as `g'(z)`",
        "g'(z)",
        "g'(z)",
    ),
    "tanh": (
        r"$g = \tanh$ acts on each entry. Write out its derivative in terms of $h$ or $z$",
        "(1 - h .* h)",
        r"(1 - h \odot h)",
    ),
    "sigmoid": (
        "$g(z) = 1 / (1 + e^{-z})$ acts on each entry. Write out its derivative in terms of $h$ or "
        "$z$",
        "(h .* (1 - h))",
        r"h \odot (1 - h)",
    ),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    d, m, k = 10 * rng.choice(range(2, 10), 3, replace=False)
    return {
        "activation": rng.choice(list(ACTIVATIONS)),
        "extra": rng.choice(["nothing", "skip", "decay"]),
        "sizes": {"d": d, "m": m, "k": k},
        "jacobian": rng.choice(["hx", "rh", "rb"]),
    }


def graph(skip: bool, decay: bool) -> Figure:
    at: dict[str, tuple[float, float]] = {name: (i, 0) for i, name in enumerate("xzhrℓ")}
    at |= {"W₁": (1, 1), "b": (0.3, 0.6), "W₂": (2.3, 0.5), "y": (3.6, -0.7)}
    edges = [("x", "z"), ("z", "h"), ("h", "r"), ("r", "ℓ")]
    edges += [("W₁", "z"), ("b", "z"), ("W₂", "r"), ("y", "r")]
    if skip:
        at["copy of x"] = (1.5, -0.7)
        edges += [("x", "copy of x"), ("copy of x", "r")]
    if decay:
        at["penalty"] = (4, 1)
        edges += [("W₁", "penalty"), ("penalty", "ℓ")]
    return plot.figure(
        f"The computation graph. Its arrows are: {', '.join(f'{a} to {b}' for a, b in edges)}.",
        plot.boxes(list(at.values()), at),
        plot.arrows([at[a] for a, _ in edges], [at[b] for _, b in edges], names=["", "g"]),
        axes=False,
    )


@problem.ask
def ask(activation: str, extra: str, sizes: dict[str, int], jacobian: str) -> Question:
    introduction, slope, slope_latex = ACTIVATIONS[activation]
    skip, decay = extra == "skip", extra == "decay"
    k = "d" if skip else "k"  # x is added to the output, so their lengths agree
    sizes = {name: sizes[name] for name in ("d", "m", k)}
    symbols: dict[str, Declaration] = {
        "W_1": ["m", "d"],
        "W_2": [k, "m"],
        "b": ["m"],
        "x": ["d"],
        "y": [k],
        "z": Symbol(equals="W_1 x + b"),
        "h": Symbol(equals="g(z)"),
        "r": Symbol(equals="W_2 h + x - y" if skip else "W_2 h - y"),
    }
    if activation == "activation":
        symbols["g'"] = Symbol(equals="g'(z)")
    if decay:
        symbols["lambda"] = "positive"
    back = "(W_2^T r)"
    delta = f"{slope} .* {back}"

    def gradient(variable: str, key: str) -> Expression:
        """δ may be used once it has been asked for."""
        slopes = [f"∂{loss}/∂{name}" for loss in "ℓL" for name in "bz"]
        known = {"delta": Symbol(equals=delta, aliases=slopes)} if variable in ("W_1", "x") else {}
        return Expression(
            key,
            symbols | known,
            functions={"g": activation},
            gradient_of=variable,
            called=[f"∂{loss}/∂{variable}" for loss in "ℓL"] + ["δ"] * (variable == "b"),
        )

    penalty, shortcut = " + lambda W_1" * decay, " + r" * skip
    layout = "That is the transpose. A gradient has the shape of its variable."
    no_slope = "The path passes through $g$, so its slope is a factor."
    elementwise = r"Each hidden unit has its own slope, so multiply entry by entry, with $\odot$."
    slope_at_h = {
        "activation": "g'(h)",
        "tanh": "(1 - g(h) .* g(h))",
        "sigmoid": "(g(h) .* (1 - g(h)))",
    }[activation]

    second = Part(
        r"Find $\partial\ell / \partial W_2$.",
        gradient("W_2", "r h^T"),
        marks=2,
        mistakes=[
            Mistake("transposed", "h r^T", layout),
            Mistake("pre-activation-for-input", "r z^T", "$W_2$ multiplies $h$, not $z$."),
            Mistake("half-lost", "2 r h^T", r"The $\frac12$ cancels the 2 from the square."),
        ],
        hints=["What is the gradient at $r$? How does $r_i$ depend on entry $(i, j)$ of $W_2$?"],
        solution=r"""
            The gradient of $\frac12 \|r\|^2$ at $r$ is $r$ itself. Entry $(i, j)$ of $W_2$ affects
            only $r_i$, where it multiplies $h_j$. So that entry's derivative is $r_i h_j$, and

            $$\frac{\partial\ell}{\partial W_2} = rh^\top.$$

            **Where marks are lost.** Check the shape against $W_2$.

            **The CS189 review** prints the transposes of these gradients, against its own rule for
            their shapes.
        """,
    )
    bias = Part(
        r"Find $\partial\ell / \partial b$. Later parts call it $\delta$.",
        gradient("b", delta),
        marks=3,
        mistakes=[
            Mistake("slope-lost", back, no_slope),
            Mistake("value-for-slope", f"h .* {back}", "Multiply by the slope of $g$, not by $h$."),
            Mistake(
                "slope-at-output",
                f"{slope_at_h} .* {back}",
                "The slope of $g$ was evaluated at $h$. It belongs at $z$, the input of $g$.",
            ),
            Mistake("matrix-product-for-elementwise", f"{slope} {back}", elementwise),
            Mistake("matrix-product-for-elementwise", f"({slope})^T {back}", elementwise),
        ],
        hints=["Find the gradient at $h$ first, and then take it through $g$."],
        solution=r"""
            Each $h_j$ affects every $r_i$, through entry $(i, j)$ of $W_2$. Adding those effects,
            the gradient at $h$ is $W_2^\top r$. Each $h_j$ depends on $z_j$ alone, so going back
            through $g$ multiplies entry by entry. As $b$ is simply added to $z$, both have the
            gradient

            $$\delta = <<slope>> \odot (W_2^\top r).$$

            **Where marks are lost.** The product with the slope is not a matrix product.
        """,
    )
    first = Part(
        r"Find $\partial\ell / \partial W_1$. You may use $\delta$.",
        gradient("W_1", f"delta x^T{penalty}"),
        marks=2,
        uses=[bias],
        carry=lambda own: gradient("W_1", f"({own}) x^T{penalty}"),
        mistakes=[
            Mistake("transposed", f"(delta x^T{penalty})^T", layout),
            Mistake("slope-lost", f"{back} x^T{penalty}", no_slope),
            *[Mistake("penalty-lost", "delta x^T", "The penalty depends on $W_1$ too.")] * decay,
        ],
        hints=["$W_1$ is to $z$ as $W_2$ is to $r$. Does it enter the loss anywhere else?"],
        solution=r"""
            Entry $(i, j)$ of $W_1$ affects $z_i$, where it multiplies $x_j$. That contributes
            $\delta_i x_j$, and the gradient of any penalty on $W_1$ is added:

            $$\frac{\partial\ell}{\partial W_1} = \delta x^\top<<penalty>>.$$

            **Where marks are lost.** $\delta$ includes the slope of $g$ already.
        """,
    )
    two_paths = "$x$ reaches $r$ along two paths, and their gradients add."
    inputs = Part(
        r"Find $\partial\ell / \partial x$. You may use $\delta$.",
        gradient("x", f"W_1^T delta{shortcut}"),
        marks=2,
        uses=[bias],
        carry=lambda own: gradient("x", f"W_1^T ({own}){shortcut}"),
        mistakes=[
            Mistake("slope-lost", f"W_1^T {back}{shortcut}", no_slope),
            *[Mistake("skip-lost", "W_1^T delta", two_paths)] * skip,
        ],
        hints=["Where two arrows leave a node, the gradients that come back along them add."],
        solution=r"""
            Each $x_j$ affects every $z_i$, through entry $(i, j)$ of $W_1$. Those effects add up to
            $W_1^\top \delta$, and any other path from $x$ to $r$ adds its own gradient:

            $$\frac{\partial\ell}{\partial x} = W_1^\top\delta<<shortcut>>.$$

            **Where marks are lost.** Going back through a matrix uses its transpose.
        """,
    )
    rows, columns = ({"x": "d", "b": "m", "h": "m", "r": k}[name] for name in jacobian)
    shape = Part(
        r"""
        Let <<given>>. What is the shape of the Jacobian $\partial <<of>> / \partial <<by>>$, whose
        rows index the outputs?
        """,
        Shape([sizes[rows], sizes[columns]], symbols=sizes),
        mistakes=[
            Mistake(
                "transposed",
                [sizes[columns], sizes[rows]],
                "There is a row for each entry of $<<of>>$, the vector that is differentiated.",
            )
        ],
        hints=["How many entries has each of the two vectors?"],
        solution="""
            **Where marks are lost.** The rows belong to what is differentiated.
        """,
    )
    return Question(
        statement=r"""
            A network with $d$ inputs, $m$ hidden units and $<<k>>$ outputs has the loss

            $$\ell = \tfrac12 \|r\|^2<<decay>>,$$

            $$r = W_2h<<skip>> - y, \qquad h = g(z), \qquad z = W_1x + b.$$

            Here <<introduction>>.

            Vectors are columns, and **a gradient has the shape of its variable**. Type `.*` or
            $\odot$ for **every** product that is entry by entry: `u v` is a matrix product.
        """,
        parts=[second, bias, first, inputs, shape],
        figures=[graph(skip, decay)],
        hints=["Work backwards through the graph: the gradient at $r$, then at $h$, then at $z$."],
        solution=r"""
            If $u = Av$ and the gradient at $u$ is $e$, then the gradient at $A$ is $ev^\top$ and
            that at $v$ is $A^\top e$. Those two rules serve for every layer. <<remark>>
        """,
        values={
            "k": k,
            "introduction": introduction,
            "decay": r" + \tfrac\lambda2 \sum_{i,j} (W_1)_{ij}^2" * decay,
            "skip": " + x" * skip,
            "given": ", ".join(f"${name} = {size}$" for name, size in sizes.items()),
            "of": jacobian[0],
            "by": jacobian[1],
            "slope": slope_latex,
            "penalty": r" + \lambda W_1" * decay,
            "shortcut": shortcut,
            "remark": r"The term $\lambda W_1$ is the penalty's own gradient." * decay
            + "The term $r$ comes straight back along the skip connection." * skip,
            "rows": sizes[rows],
            "columns": sizes[columns],
        },
    )
