from typing import NamedTuple

from gradrill_graders.answers import Declaration, Expression, Mistake, Shape, Symbol
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Gradients of vectors and matrices",
    topic="foundations",
    summary="Differentiate a quadratic form, a least-squares loss and a function of a matrix.",
    minutes=10,
    source="Extends the CS189 midterm review, part B",
    kind="derive",
    related=["gd-steps", "ols-from-likelihood", "backprop-two-layer"],
)


class Form(NamedTuple):
    function: str  # LaTeX
    gradient: str  # as it is typed
    working: str  # LaTeX: the first-order change, arranged so that the gradient can be read off
    slips: dict[str, str]


MESSAGES = {
    "assumed-symmetric": r"That holds only if $A^\top = A$, and this $A$ need not be symmetric.",
    "product-rule-lost": "The variable appears twice in the quadratic form, giving two terms.",
    "two-lost": "Differentiating a square gives a 2.",
    "half-lost": r"The factor of $\frac12$ has gone missing.",
    "transpose-lost": r"The gradient of $v^\top x$ is $v$. What is $v$, if $v^\top = c^\top A$?",
    "chain-factor-lost": "The chain rule multiplies the outer derivative by the inner one.",
    "inner-sign": "The residual $y - Xw$ has a minus in front of $w$, which the chain rule keeps.",
    "sum-for-mean": "The factor of $1/n$ stays in the gradient.",
    "weights-squared": "$D$ appears once in the function, so it appears once in the gradient.",
    "norm-squared": "That is the gradient of the squared norm. This one is its square root.",
    "weights-kept": "The function is linear in $W$, so $W$ cannot remain in its gradient.",
    "transposed": "That is the transpose. A gradient has the shape of its variable.",
}
QUADRATICS = {
    "plain": Form(
        r"x^\top A x",
        "(A + A^T) x",
        r"\delta^\top A x + x^\top A \delta = \delta^\top (A + A^\top) x",
        {"assumed-symmetric": "2 A x", "product-rule-lost": "A x"},
    ),
    "halved": Form(
        r"\tfrac12 x^\top A x - c^\top x",
        "(A + A^T) x / 2 - c",
        r"\tfrac12 (\delta^\top A x + x^\top A \delta) - c^\top \delta"
        r" = \delta^\top [\tfrac12 (A + A^\top) x - c]",
        {"assumed-symmetric": "A x - c", "half-lost": "(A + A^T) x - c"},
    ),
    "shifted": Form(
        r"(x - c)^\top A (x - c)",
        "(A + A^T) (x - c)",
        r"\delta^\top A (x - c) + (x - c)^\top A \delta = \delta^\top (A + A^\top)(x - c)",
        {"assumed-symmetric": "2 A (x - c)", "product-rule-lost": "A (x - c)"},
    ),
    "lopsided": Form(
        r"(x + c)^\top A x",
        "(A + A^T) x + A^T c",
        r"\delta^\top A x + (x + c)^\top A \delta = \delta^\top [(A + A^\top) x + A^\top c]",
        {"assumed-symmetric": "2 A x + A c", "transpose-lost": "(A + A^T) x + A c"},
    ),
    "squared": Form(
        r"(x^\top A x)^2",
        "2 (x^T A x) (A + A^T) x",
        r"2 (x^\top A x)(\delta^\top A x + x^\top A \delta)"
        r" = \delta^\top [2 (x^\top A x)(A + A^\top) x]",
        {"assumed-symmetric": "4 (x^T A x) A x", "two-lost": "(x^T A x) (A + A^T) x"},
    ),
}
LOSSES = {
    "plain": Form(
        r"\|Xw - y\|^2",
        "2 X^T (X w - y)",
        r"2 (X\delta)^\top (Xw - y) = \delta^\top [2 X^\top (Xw - y)]",
        {"two-lost": "X^T (X w - y)", "chain-factor-lost": "2 (X w - y)"},
    ),
    "mean": Form(
        r"\tfrac1n \|y - Xw\|^2",
        "(2/n) X^T (X w - y)",
        r"\tfrac2n (-X\delta)^\top (y - Xw) = \delta^\top [\tfrac2n X^\top (Xw - y)]",
        {
            "two-lost": "(1/n) X^T (X w - y)",
            "inner-sign": "(2/n) X^T (y - X w)",
            "sum-for-mean": "2 X^T (X w - y)",
        },
    ),
    "ridge": Form(
        r"\|y - Xw\|^2 + \lambda \|w\|^2",
        "2 X^T (X w - y) + 2 lambda w",
        r"2 (-X\delta)^\top (y - Xw) + 2\lambda \delta^\top w"
        r" = \delta^\top [2 X^\top (Xw - y) + 2\lambda w]",
        {"two-lost": "X^T (X w - y) + lambda w", "inner-sign": "2 X^T (y - X w) + 2 lambda w"},
    ),
    "weighted": Form(
        r"(Xw - y)^\top D (Xw - y)",
        "2 X^T D (X w - y)",
        r"2 (X\delta)^\top D (Xw - y) = \delta^\top [2 X^\top D (Xw - y)]",
        {"two-lost": "X^T D (X w - y)", "weights-squared": "2 X^T D^2 (X w - y)"},
    ),
    "unsquared": Form(
        r"\|Xw - y\|",
        "X^T (X w - y) / norm(X w - y)",
        r"\frac{2 (X\delta)^\top (Xw - y)}{2 \|Xw - y\|}"
        r" = \delta^\top \frac{X^\top (Xw - y)}{\|Xw - y\|}",
        {"norm-squared": "2 X^T (X w - y)", "half-lost": "2 X^T (X w - y) / norm(X w - y)"},
    ),
}
OF_A_MATRIX = {
    "bilinear": Form(
        r"a^\top W b",
        "a b^T",
        r"a^\top \Delta b = \operatorname{tr}(\Delta^\top a b^\top)",
        {"weights-kept": "W b"},
    ),
    "layer": Form(
        r"\|Wb - a\|^2",
        "2 (W b - a) b^T",
        r"2 (Wb - a)^\top \Delta b = \operatorname{tr}(\Delta^\top [2 (Wb - a) b^\top])",
        {"two-lost": "(W b - a) b^T", "chain-factor-lost": "2 (W b - a)"},
    ),
    "reversed": Form(
        r"\|W^\top a - b\|^2",
        "2 a (W^T a - b)^T",
        r"2 a^\top \Delta (W^\top a - b)"
        r" = \operatorname{tr}(\Delta^\top [2 a (W^\top a - b)^\top])",
        {"two-lost": "a (W^T a - b)^T", "chain-factor-lost": "2 (W^T a - b)"},
    ),
    "squared": Form(
        r"(a^\top W b)^2",
        "2 (a^T W b) a b^T",
        r"2 (a^\top W b) \, a^\top \Delta b"
        r" = \operatorname{tr}(\Delta^\top [2 (a^\top W b) \, a b^\top])",
        {"two-lost": "(a^T W b) a b^T", "chain-factor-lost": "2 a^T W b"},
    ),
    "decayed": Form(
        r"b^\top W^\top a + \operatorname{tr}(W^\top W)",
        "a b^T + 2 W",
        r"a^\top \Delta b + 2 \operatorname{tr}(\Delta^\top W)"
        r" = \operatorname{tr}(\Delta^\top [a b^\top + 2W])",
        {"two-lost": "a b^T + W"},
    ),
}
# By variable: the hint, how its solution begins, and the usual slip.
HELP = {
    "x": (
        r"Replace $x$ by $x + \delta$, and keep the terms that are linear in $\delta$.",
        r"Move $x$ by a small $\delta$, and write the change as $\delta^\top$ times a vector. That "
        "vector is the gradient. A scalar is its own transpose, so to first order",
        "The two terms combine into $2A$ only if $A$ is symmetric.",
    ),
    "w": (
        r"If $w$ moves by $\delta$, how does the residual move?",
        r"When $w$ moves by $\delta$, $Xw$ moves by $X\delta$. The gradient is the vector that "
        r"multiplies $\delta^\top$ in the change. To first order,",
        r"The chain rule brings $X^\top$, on the left, and the sign that $Xw$ has in the residual.",
    ),
    "W": (
        "Differentiate by one entry, $W_{ij}$. Then check that your formula has the shape of $W$.",
        r"When a matrix moves by $\Delta$, the change is $\operatorname{tr}(\Delta^\top G)$, where "
        r"$G$ is the gradient. Since $u^\top \Delta v = \operatorname{tr}(\Delta^\top u v^\top)$,",
        "The outer product is often the wrong way round. Its shape must be that of $W$.",
    ),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "quadratic": rng.choice(list(QUADRATICS)),
        "loss": rng.choice(list(LOSSES)),
        "of_a_matrix": rng.choice(list(OF_A_MATRIX)),
        "n": 10 * rng.integers(2, 10),
        "d": rng.integers(3, 10),
    }


def gradient(
    name: str, variable: str, form: Form, symbols: dict[str, Declaration], where: str
) -> Part:
    hint, method, warning = HELP[variable]
    slips = form.slips | {"transposed": f"({form.gradient})^T"}
    return Part(
        rf"Let ${name}({variable}) = {form.function}$, where {where}. "
        rf"Find $\nabla_{variable} {name}$.",
        Expression(
            form.gradient,
            symbols,
            gradient_of=variable,
            called=[f"∇{name}", f"∇_{variable} {name}", f"∂{name}/∂{variable}"],
        ),
        marks=3,
        mistakes=[Mistake(id, wrong, MESSAGES[id]) for id, wrong in slips.items()],
        hints=[hint],
        solution=f"{method} ${name}$ changes by\n\n$${form.working}.$$\n\n"
        f"**Where marks are lost.** {warning}",
    )


@problem.ask
def ask(quadratic: str, loss: str, of_a_matrix: str, n: int, d: int) -> Question:
    f, g, h = QUADRATICS[quadratic], LOSSES[loss], OF_A_MATRIX[of_a_matrix]
    square: dict[str, Declaration] = {"A": ["d", "d"], "x": ["d"]}
    if quadratic in ("halved", "shifted", "lopsided"):
        square["c"] = ["d"]
    data: dict[str, Declaration] = {"X": ["n", "d"], "y": ["n"], "w": ["d"]}
    given = r"$X$ is $n \times d$"
    if loss == "ridge":
        data["lambda"] = "positive"
        given += r" and $\lambda > 0$"
    elif loss == "weighted":
        data["D"] = Symbol(["n", "n"], "diagonal")
        given += " and $D$ is diagonal"
    elif loss == "unsquared":
        given += r" and $Xw \ne y$"
    layer: dict[str, Declaration] = {"W": ["m", "d"], "a": ["m"], "b": ["d"]}

    jacobian = Part(
        "What is the shape of the Jacobian of $Xw - y$ with respect to $w$, if $y$ has <<n>> "
        "entries and $w$ has <<d>>?",
        Shape([n, d], symbols={"n": n, "d": d}),
        mistakes=[
            Mistake("transposed", [d, n], "Here a Jacobian has a row for each output."),
            Mistake("hessian-for-jacobian", [d, d], "That would be a Hessian, of a scalar."),
            Mistake("gradient-for-jacobian", [d], "Each entry of $Xw - y$ has its own gradient."),
        ],
        hints=["How many outputs are there, and how many inputs?"],
        solution=r"""
            Entry $(i, j)$ is the derivative of output $i$ with respect to $w_j$. The Jacobian is
            $X$ itself, which is $<<n>> \times <<d>>$.

            **Where marks are lost.** Only a scalar has a gradient. A vector has one for each entry,
            and those are the rows.
        """,
    )
    return Question(
        statement=r"""
            Vectors are columns, and $\|\cdot\|$ is the Euclidean norm. The gradient of a scalar
            has the shape of the variable, and a Jacobian has a row for each output. Give each
            gradient as a formula in the symbols that its part lists.
        """,
        parts=[
            gradient("f", "x", f, square, "$A$ is square, but need not be symmetric"),
            gradient("g", "w", g, data, given),
            gradient("h", "W", h, layer, r"$W$ is $m \times d$"),
            jacobian,
        ],
        hints=[r"A scalar is its own transpose, so $u^\top M v = v^\top M^\top u$."],
        solution="""
            To first order, a scalar function changes by the inner product of its gradient with the
            change in its variable. Arranging the change in that form gives any gradient, with the
            right shape.
        """,
    )
