import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.kernels import polynomial_kernel, rbf_kernel

problem = Problem(
    "Kernel matrices",
    topic="kernels",
    summary="Evaluate the polynomial and Gaussian kernels between every pair from two sets.",
    minutes=10,
    difficulty="easy",
    kind="code",
    related=["kernel-feature-map", "code-kernel-perceptron", "code-kernel-pca", "tripos-q4"],
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "rows": rng.integers(-1, 3, size=(2, 2)),
        "columns": rng.integers(-1, 3, size=(3, 2)),
        "c": rng.integers(1, 4),
        "p": rng.integers(2, 4),
        "gamma": rng.choice([0.1, 0.25, 0.5]),
    }


@problem.ask
def ask(
    rows: list[list[int]], columns: list[list[int]], c: int, p: int, gamma: float
) -> CodeQuestion:
    X, Z = np.array(rows, dtype=float), np.array(columns, dtype=float)
    examples = Call(polynomial_kernel, X, Z, float(c), p), Call(rbf_kernel, X, Z, gamma)
    line = np.linspace(-6, 6, 121)[:, None]
    return CodeQuestion(
        code.with_examples(*examples),
        statement=r"""
            A kernel method sees its data only through a matrix $K_{ij} = k(x_i, z_j)$. In training
            the two sets of points are the same. In prediction they differ, and $K$ need not be
            square. Two common choices are the polynomial and the Gaussian, or RBF, kernels:

            $$k(x, z) = (x^\top z + c)^p, \qquad k(x, z) = \exp(-\gamma \|x - z\|^2).$$
        """,
        task=r"""
            Write `polynomial_kernel(X, Z, c, p)` and `rbf_kernel(X, Z, gamma)`. Each returns
            $K$, of shape `(n, m)`.

            - `X` and `Z` are float64 arrays of shapes `(n, d)` and `(m, d)`, with a point in
              each row. Any of the sizes can be 1, and points may repeat.
            - `c` is a float of 0 or more, `p` an integer of 1 or more, and `gamma` a positive
              float.
            - Loops are allowed, but try to do without them.
        """,
        figures=[
            plot.figure(
                "The RBF kernel against the difference of two numbers: a bell with its peak of 1 "
                "at zero, which narrows as gamma grows.",
                *(
                    plot.curve(line, rbf_kernel(line, 0 * line[:1], g), f"γ = {g:g}", dashed=wide)
                    for g, wide in ((gamma, True), (4 * gamma, False))
                ),
                title="The RBF kernel in one dimension",
                x="x − z",
                y="k(x, z)",
            )
        ],
        hints=[
            "Which one matrix product holds the inner product of every pair?",
            "Give `X` the shape `(n, 1, d)` and `Z` the shape `(1, m, d)`. What is their "
            "difference, and which axis should then go?",
        ],
        solution=r"""
            All the inner products are in $XZ^\top$, which in the example is $<<inner>>$. Adding
            $<<c>>$ and raising **each entry** to the power $<<p>>$ gives the polynomial kernel.

            Broadcasting gives every difference $x_i - z_j$ in an array of shape `(n, m, d)`.
            Squaring and summing over the last axis leaves the squared distances, here
            $<<squared>>$. Multiply by $-<<gamma>>$ and exponentiate each entry.

            For large sets, $\|x\|^2 - 2x^\top z + \|z\|^2$ gives the same distances in less memory.
        """,
        values={"inner": X @ Z.T, "squared": ((X[:, None] - Z) ** 2).sum(axis=2)},
    )


code = Code(
    functions=[polynomial_kernel, rbf_kernel],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def polynomial_kernel(X, Z, c, p):
            """Return the (n, m) matrix of (x·z + c)^p."""
            return (X @ Z.T + c) ** p


        def rbf_kernel(X, Z, gamma):
            """Return the (n, m) matrix of exp(-gamma |x - z|^2)."""
            differences = X[:, None, :] - Z[None, :, :]
            squared = (differences**2).sum(axis=2)
            return np.exp(-gamma * squared)
    ''',
)


SMALL = [(2, 3, 2), (2, 2, 2), (3, 2, 1), (3, 3, 3)]
OTHER = [(1, 1, 1), (1, 4, 3), (4, 1, 2), (5, 7, 4), (30, 20, 6)]


def sets(rng: Generator, n: int, m: int, d: int) -> tuple[Array, Array]:
    """The first points of the two sets are close, so that an RBF matrix is never all near zero."""
    X, Z = (rng.choice([-2, -1.5, -1, 0.5, 1, 1.5, 2], (size, d)) for size in (n, m))
    Z[0] = X[0]
    Z[0, 0] *= 1.5
    return X, Z


@code.cases("Polynomial: small enough to do by hand")
def small_polynomial(rng: Generator) -> Cases:
    for sizes, c, p in zip(SMALL, (1.0, 2.0, 0.5, 3.0), (2, 3, 3, 2), strict=True):
        yield Call(polynomial_kernel, *sets(rng, *sizes), c, p)


@code.cases("Polynomial: other sizes, offsets and powers")
def other_polynomial(rng: Generator) -> Cases:
    for sizes, c, p in zip(OTHER, (2.0, 0.0, 1.5, 0.0, 0.25), (4, 2, 1, 1, 5), strict=True):
        yield Call(polynomial_kernel, *sets(rng, *sizes), c, p)
    X, _ = sets(rng, 3, 1, 2)
    yield Call(polynomial_kernel, X, X.copy(), 1.0, 2)
    yield Call(polynomial_kernel, X, -X, 0.0, 3)  # an odd power keeps the sign
    yield Call(polynomial_kernel, 100 * X, 100 * X[:2], 500.0, 2)


@code.cases("RBF: small enough to do by hand")
def small_rbf(rng: Generator) -> Cases:
    for sizes, gamma in zip(SMALL, (0.5, 0.25, 1.0, 0.1), strict=True):
        yield Call(rbf_kernel, *sets(rng, *sizes), gamma)


@code.cases("RBF: other sizes, widths and repeated points")
def other_rbf(rng: Generator) -> Cases:
    for sizes, gamma in zip(OTHER, (2.0, 0.2, 1.5, 0.01, 0.05), strict=True):
        yield Call(rbf_kernel, *sets(rng, *sizes), gamma)
    X, Z = sets(rng, 3, 2, 2)
    yield Call(rbf_kernel, X[[0, 1, 2, 0]], X[[0, 1, 2, 0]], 0.3)
    yield Call(rbf_kernel, X, np.vstack([Z, X[:1] + 100]), 0.3)  # far enough to give exactly 0
    yield Call(rbf_kernel, 1e3 * X, 1e3 * Z, 3e-7)  # large distances, under a kernel as wide
    # With decimals, rounding takes some of the zeros of |x|² − 2x·z + |z|² just below zero.
    X = rng.normal(size=(100, 8)).round(3)
    yield Call(rbf_kernel, X, X.copy(), 0.1)


SQUARED = "(differences**2).sum(axis=2)"
NORMS = "(X**2).sum(axis=1)[:, None] + (Z**2).sum(axis=1)"

code.mistake(
    "root-of-negative",
    "Rounding can make the expanded squared distance of a repeated point slightly negative, and "
    "its square root is then NaN. The kernel needs no root.",
    {SQUARED: f"np.sqrt({NORMS} - 2 * X @ Z.T) ** 2"},
)
code.mistake(
    "gamma-as-width",
    "`gamma` was treated as a width or a variance. Here it just multiplies the squared distance.",
    *each(
        "-gamma * squared",
        "-squared / gamma",
        "-squared / (2 * gamma)",
        "-squared / (2 * gamma**2)",
        "-gamma * squared / 2",
    ),
)
