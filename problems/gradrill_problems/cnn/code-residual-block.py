import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.residual import residual_block

problem = Problem(
    "A residual block, forwards and backwards",
    topic="cnn",
    summary="Compute a residual block's output, and pass a gradient back through it by hand.",
    minutes=15,
    source="CS189 midterm review, part B",
    kind="code",
    related=["residual-jacobian", "residual-purpose", "torch-residual-block", "code-mlp-backprop"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"arrays": whole_numbers(rng, 1, 2, 3)}


@problem.ask
def ask(arrays: list[list[float]]) -> CodeQuestion:
    X, W1, b1, W2, b2, U = map(np.array, arrays)
    example = Call(residual_block, X, W1, b1, W2, b2, U)
    z = W1 @ X[0] + b1
    x, skip, join, y = (0, 0), (2, 1), (4, 0), (4.8, 0)
    branch, layers = [(0.9, -1), (2, -1), (3.1, -1)], ["W₁, b₁", "ReLU", "W₂, b₂"]
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A residual block takes a column vector $x$ to

            $$y = x + W_2 \operatorname{ReLU}(W_1 x + b_1) + b_2.$$

            There is no activation after the sum. A loss $\ell$ depends on $x$ only through $y$, and
            the later layers have supplied $u = \nabla_y \ell$. Take $\operatorname{ReLU}'(0) = 0$.
        """,
        task=r"""
            Write `residual_block(X, W1, b1, W2, b2, U)`, which returns `(Y, dX)` for a batch.

            - `X` and `U` are `(n, d)`, with one sample's $x$ and $u$ in each **row**.
            - `W1` is `(m, d)`, `b1` is `(m,)`, `W2` is `(d, m)` and `b2` is `(d,)`.
            - `Y` and `dX` are `(n, d)`, and their rows are each sample's $y$ and
              $\nabla_x \ell$. Nothing is averaged over the batch.
            - All arrays are float64, and any size may be 1.
        """,
        figures=[
            plot.figure(
                "The input x reaches a sum by two routes: a skip, and a branch made of a linear "
                "layer, a ReLU and a second linear layer. The sum gives y.",
                plot.boxes([x, skip, *branch, join, y], ["x", "skip", *layers, "+", "y"]),
                plot.arrows([x, skip, x, *branch, join], [skip, join, *branch, join, y]),
                axes=False,
            )
        ],
        hints=[
            "With samples in rows, $Wx + b$ becomes `X @ W.T + b`. Save the ReLU's input.",
            "Walk back along the branch one step at a time. Which hidden units pass a gradient?",
            "The input is used twice, so its gradient has two terms.",
        ],
        solution=r"""
            Write $z = W_1 x + b_1$. The sum passes $u$ to both of its inputs. The skip returns it
            unchanged, and the branch takes it back through $W_2$, the ReLU and $W_1$:

            $$\nabla_x \ell = u + W_1^\top \big(\operatorname{ReLU}'(z) \odot W_2^\top u\big).$$

            With samples in rows, each product is transposed, so $W_2^\top u$ becomes `U @ W2`.

            In the example, $z = <<z>>$, and the branch adds $<<added>>$ to $x$. Going back,
            $W_2^\top u = <<dh>>$, of which the ReLU lets through $<<dz>>$. Then $W_1^\top$ turns
            that into $<<back>>$, and adding $u$ gives $<<dx>>$.
        """,
        values={
            "z": tuple(z),
            "added": tuple(example.expected.Y[0] - X[0]),
            "dh": tuple(U[0] @ W2),
            "dz": tuple(U[0] @ W2 * (z > 0)),
            "back": tuple(example.expected.dX[0] - U[0]),
            "dx": tuple(example.expected.dX[0]),
        },
    )


def whole_numbers(rng: Generator, n: int, d: int, m: int) -> list[Array]:
    """Some hidden units are on and, if there are several, some off. None is at the kink."""
    while True:
        shapes = (n, d), (m, d), (m,), (d, m), (d,), (n, d)
        arrays = [rng.choice([-2.0, -1, 1, 2, 3], shape) for shape in shapes]
        X, W1, b1, *_ = arrays
        b1 += 0.5 * np.any(X @ W1.T + b1 == 0, axis=0)
        on = X @ W1.T + b1 > 0
        is_mixed = on.any() and (on.size == 1 or not on.all())
        if is_mixed and all(map(np.any, residual_block(*arrays))):
            return arrays


code = Code(
    functions=[residual_block],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def residual_block(X, W1, b1, W2, b2, U):
            """Return (Y, dX): the output, and the loss's gradient for X, given U, that for Y."""
            Z = X @ W1.T + b1
            H = np.maximum(Z, 0)
            Y = X + H @ W2.T + b2

            dH = U @ W2
            dZ = dH * (Z > 0)
            dX = U + dZ @ W1
            return Y, dX
    ''',
)
SIZES = (1, 1, 1), (1, 1, 2), (1, 2, 1), (1, 2, 2), (1, 2, 3), (1, 4, 2)
code.case_table("One sample", lambda rng, *s: Call(residual_block, *whole_numbers(rng, *s)), SIZES)


@code.cases("Batches", weight=2)
def batches(rng: Generator) -> Cases:
    for sizes in ((2, 1, 1), (2, 2, 2), (3, 3, 3), (4, 2, 3), (2, 5, 3), (3, 1, 4), (5, 3, 1)):
        yield Call(residual_block, *whole_numbers(rng, *sizes))
    X, W1, b1, W2, b2, U = whole_numbers(rng, 3, 2, 4)  # scaled up, so that clipping shows
    yield Call(residual_block, 1e4 * X, W1, 1e4 * b1, W2, 1e4 * b2, 1e4 * U)


@code.cases("Fractional weights")
def fractional(rng: Generator) -> Cases:
    for sizes in ((3, 2, 4), (4, 4, 4), (8, 6, 10), (12, 9, 5)):
        X, W1, b1, W2, b2, U = whole_numbers(rng, *sizes)
        yield Call(residual_block, X / 4, W1 / 8, b1 / 32, W2 / 10, b2 / 10, U / 10)


@code.cases("Units that are off, or exactly at 0")
def silent(rng: Generator) -> Cases:
    for d, m in ((1, 1), (2, 2), (3, 2)):
        # With positive whole numbers the arithmetic is exact, and no term can cancel another.
        shapes = (1, d), (m, d), (d, m), d, (1, d)
        X, W1, W2, b2, U = (rng.integers(1, 4, shape) * 1.0 for shape in shapes)
        kink = -W1 @ X[0]
        yield Call(residual_block, X, W1, kink + np.arange(m), W2, b2, U)
        yield Call(residual_block, X, W1, kink - 2, W2, b2, U)


code.mistake(
    "skip-lost-backward",
    "The gradient came back through the branch alone. The skip carries `U` straight to the input.",
    {"U + dZ": "dZ"},
)
code.mistake(
    "skip-lost",
    "The input was not added to the branch's output, so this is not a residual block.",
    {"X + H": "H"},
    {"X + H": "H", "U + dZ": "dZ"},
)
code.mistake(
    "activation-lost",
    "Every hidden unit passed its gradient back. Those whose input was not positive pass none.",
    {"dH * (Z > 0)": "dH"},  # which is also what testing H >= 0 does
)
code.mistake(
    "derivative-not-taken",
    "The backward pass used the ReLU itself. It needs the slope, 0 or 1, at the forward input.",
    *each("dH * (Z > 0)", "dH * H", "np.maximum(dH, 0)"),
)
code.mistake(
    "activation-after-sum",
    "A ReLU was applied after the sum. Some residual blocks have one there, but this one does not.",
    {"return Y,": "return np.maximum(Y, 0),"},
    {"return Y,": "return np.maximum(Y, 0),", "    dH =": "    U = U * (Y > 0)\n    dH ="},
)
code.mistake(
    "not-transposed",
    "The backward pass reused the forward pass's matrices. It needs their transposes.",
    {"U @ W2": "U @ W2.T", "dZ @ W1": "dZ @ W1.T"},
    {"U @ W2": "U @ W1.T", "dZ @ W1": "dZ @ W2.T"},
)
