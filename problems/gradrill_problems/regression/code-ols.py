import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, difference, each, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.regression import least_squares

problem = Problem(
    "Least squares, at any rank",
    topic="regression",
    summary="Fit linear weights, even when the columns are dependent and there is no inverse.",
    minutes=15,
    source="CS189 midterm review, part A",
    kind="code",
    related=["ols-from-likelihood", "code-ridge-map", "matrix-gradients"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # The second column is a multiple of the first, and the residual is perpendicular to both.
    x = np.sort(rng.choice([-2, -1, 1, 2, 3], 3, replace=False))
    residual = np.cross(x, np.eye(3, dtype=int)[rng.integers(3)])
    slope = rng.choice([-2, -1, 1, 2, 3])
    return {"x": x, "y": slope * x + residual, "multiple": rng.choice([-3, -2, 2, 3])}


@problem.ask
def ask(x: list[int], y: list[int], multiple: int) -> CodeQuestion:
    X, targets = np.outer(x, [1.0, multiple]), np.array(y, dtype=float)
    w = least_squares(X, targets)
    slope = round(w @ [1, multiple])
    span = slope * np.array([-0.4, 1.1])
    return CodeQuestion(
        code.with_examples(Call(least_squares, X, targets)),
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are inputs, and $y$ holds their targets.
            Least squares minimises $\|y - Xw\|^2$, with no intercept. If the columns of $X$ are
            linearly dependent, as in the example, many $w$ do so equally well.
        """,
        task=r"""
            Write `least_squares(X, y)`, returning any minimiser `w`, of shape `(d,)`.

            - `X` and `y` are float64 arrays of shapes `(n, d)` and `(n,)`, with $n, d \ge 1$.
              `X` may be tall or wide, and of any scale, but is not all zero.
            - Each singular value of `X` is either zero, apart from rounding, or at least
              $10^{-3}$ of the largest.
            - Your predictions `X @ w` must be right to within $10^{-4}$ of their largest
              expected magnitude, so your `w` may differ from the example's.
        """,
        hints=[
            r"Every minimiser solves $X^\top X w = X^\top y$. When is that matrix invertible?",
            r"Substitute the SVD, $X = UDV^\top$. In the coordinates $V^\top w$, the equations "
            "separate. What can you do with a coordinate whose singular value is zero?",
            "Rounding makes a zero singular value tiny instead. Tiny compared with what?",
        ],
        solution=r"""
            A zero gradient gives $X^\top X w = X^\top y$. Write $X = UDV^\top$, with singular
            values $s_j$ and columns $u_j$ of $U$. In $z = V^\top w$, the equations separate into
            $s_j^2 z_j = s_j u_j^\top y$. Where $s_j > 0$, take $z_j = u_j^\top y / s_j$. Where
            $s_j = 0$, any $z_j$ will do, and 0 gives the shortest $w$. Call $s_j$ zero when it is
            negligible beside the largest.

            In the example, the second column is $<<multiple>>$ times the first, $x = <<column>>$,
            so only $w_1 <<+multiple>> w_2$ matters. Its best value is
            $x^\top y / x^\top x = <<xy>> / <<xx>> = <<slope>>$. Both $(<<slope>>, 0)$ and the
            shortest solution, $<<w>>$, are right.
        """,
        values={
            "column": tuple(x),
            "xy": np.dot(x, y),
            "xx": np.dot(x, x),
            "slope": slope,
            "w": tuple(w),
        },
        solution_figures=[
            plot.figure(
                "The example's minimisers form a line in the plane of the weights. The shortest is "
                "where that line is nearest the origin.",
                plot.curve(span, (slope - span) / multiple, "all minimisers"),
                plot.arrows([0, 0], w, "the shortest"),
                x="w₁",
                y="w₂",
                equal=True,
            )
        ],
    )


def compare(result: Array, expected: Array, X: Array, y: Array) -> str | None:
    """All minimisers make the same predictions, and any weights that make them are a minimiser."""
    fault = difference("the predictions X @ w", X @ result, X @ expected)
    return fault and f"These weights do not minimise the squared error. {fault}"


code = Code(
    functions=[least_squares],
    libraries=["numpy", "scipy"],
    forbidden=[
        "numpy.linalg.lstsq",
        "numpy.linalg.pinv",
        "scipy.linalg.lstsq",
        "scipy.linalg.pinv",
        "scipy.linalg.pinvh",
        "scipy.optimize.lsq_linear",
        "scipy.sparse.linalg.lsmr",
        "scipy.sparse.linalg.lsqr",
    ],
    compare=compare,
    canonical=lambda w, X, y: [X @ w if w.shape == X.shape[1:] else w],
    solution='''
        import numpy as np


        def least_squares(X, y):
            """Return a w of shape (d,) that minimises ||y - Xw||^2. X is (n, d) and y is (n,)."""
            U, s, Vt = np.linalg.svd(X, full_matrices=False)
            kept = s > 1e-10 * s.max()
            coordinates = U[:, kept].T @ y / s[kept]
            return Vt[kept].T @ coordinates
    ''',
)


def design(rng: Generator, n: int, d: int, rank: int = 0) -> Array:
    """Integers, so that dependence is exact, with the other singular values well clear of zero."""
    while True:
        X = rng.integers(-4, 5, size=(n, rank or d))
        if rank:
            X = X @ rng.integers(-2, 3, size=(rank, d))
        s = np.linalg.svd(X, compute_uv=False)
        if s[(rank or min(n, d)) - 1] > 0.05 * s[0]:
            return X.astype(float)


def fitting(rng: Generator, X: Array, scale: float = 1) -> Call:
    """Targets of which the fit explains a fair share, so that the tolerance on it is fair too."""
    while True:
        y = rng.integers(-6, 10, size=len(X)).astype(float)
        if np.linalg.norm(X @ least_squares(X, y)) > 0.2 * np.linalg.norm(y):
            return Call(least_squares, scale * X, y)


def sized(rng: Generator, n: int, d: int, rank: int = 0) -> Call:
    return fitting(rng, design(rng, n, d, rank))


code.case_table("Small enough to do by hand", sized, [(2, 1), (1, 1), (3, 1), (2, 2), (3, 2)])


@code.cases("Independent columns")
def independent(rng: Generator) -> Cases:
    for n, d in ((5, 5), (8, 3), (20, 6), (60, 10)):
        yield sized(rng, n, d)
    # Nearly dependent, but not quite: too eager a cut-off drops a direction that matters.
    U, V = np.linalg.qr(rng.normal(size=(6, 3))).Q, np.linalg.qr(rng.normal(size=(3, 3))).Q
    yield Call(least_squares, U * [10, 4, 0.03] @ V.T, U @ rng.uniform(1, 3, 3))


@code.cases("Dependent columns", weight=2)
def dependent(rng: Generator) -> Cases:
    yield fitting(rng, design(rng, 3, 1)[:, [0, 0]])
    yield fitting(rng, np.insert(design(rng, 4, 2), 0, 0, axis=1))
    yield fitting(rng, np.c_[np.ones(6), np.eye(3)[rng.permutation(6) % 3]])  # ones and one-hot
    for n, d, rank in ((4, 4, 2), (12, 6, 4)):
        yield sized(rng, n, d, rank)


code.case_table("More columns than rows", sized, [(1, 3, 0), (2, 3, 0), (5, 12, 0), (4, 7, 2)])


@code.cases("Very small and very large numbers")
def scaled(rng: Generator) -> Cases:
    for scale in (1e-13, 1e7):  # no fixed cut-off suits both
        yield fitting(rng, design(rng, 6, 3), scale)
        yield fitting(rng, design(rng, 7, 4, rank=2), scale)
    X, y = fitting(rng, design(rng, 5, 2)).arguments
    yield Call(least_squares, X, 1e4 * y)


SVD, RESULT, CUTOFF = "U, s, Vt =", "Vt[kept].T @ coordinates", "1e-10 * s.max()"

code.mistake(
    "absolute-threshold",
    "Your code goes wrong only when the entries of X are very small or very large. A cut-off, or "
    "a small ridge, must be relative to the size of X.",
    {CUTOFF: "1e-5"},
    only_when=lambda X, y: not 1e-3 < np.abs(X).max() < 1e3,
)
code.mistake(
    "singular-inverse",
    "Your code goes wrong only when the columns are dependent. XᵀX then has no inverse, and some "
    "singular values are zero apart from rounding: leave those directions out.",
    {RESULT: "np.linalg.inv(X.T @ X) @ X.T @ y"},
    only_when=lambda X, y: np.linalg.matrix_rank(X) < X.shape[1],
)
code.mistake(
    "cutoff-too-high",
    "A small singular value was treated as zero, though it is real. Lower the cut-off, and "
    "remember that the eigenvalues of XᵀX are the squares of the singular values.",
    {"1e-10": "1e-2"},
)
code.mistake(
    "singular-value-power",
    "The singular values enter with the wrong power. X stretches each direction by its singular "
    "value, and the weights must undo just that.",
    *each("/ s[kept]", "* s[kept]", "/ s[kept] ** 2", ""),
)
code.mistake(
    "v-for-vt",
    "The SVD's last factor was used the wrong way round. NumPy returns Vᵀ, whose rows are the "
    "directions.",
    *each("Vt[kept].T", "Vt[:, kept]", "Vt[:, np.flatnonzero(kept)]"),
)
code.mistake(
    "features-fitted-apart",
    "Each feature was fitted as if it were the only one. That works only for orthogonal columns.",
    {RESULT: "X.T @ y / np.sum(X**2, axis=0)"},
)
code.mistake(
    "predictions-for-weights",
    "The predictions Xw were returned. Return the weights, one for each column.",
    {RESULT: f"X @ {RESULT}"},
)
code.mistake(
    "intercept-added",
    "An intercept was fitted, by adding a column of ones or by centring. Use X as it is.",
    *each(
        SVD,
        f"X = np.c_[np.ones(len(X)), X]; {SVD}",
        f"X = np.c_[X, np.ones(len(X))]; {SVD}",
        f"X = X - X.mean(axis=0); {SVD}",
    ),
)

code.equivalent("s >= 1e-10", "No singular value is exactly at the cut-off.")
code.equivalent("2e-10", "Any cut-off between rounding error and 1e-3 will do.")
