import numpy as np

from gradrill_graders.authoring import Failure, Generator, Parameters, Problem, close, each, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.regression import ridge, ridge_map

problem = Problem(
    "MAP weights under a Gaussian prior",
    topic="regression",
    summary="Turn a noise variance and a prior variance into ridge regression, and solve it.",
    minutes=10,
    source="CS189 midterm review, part A",
    kind="code",
    related=["map-ridge", "map-vs-mle", "code-ols", "prior-from-penalty"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        X, y = rng.integers(-1, 3, size=(3, 2)), rng.integers(-3, 6, size=3)
        if np.linalg.det(X.T @ X) < 2.5 or not (X.T @ X).all():
            continue
        strength, prior = int(rng.integers(2, 5)), rng.choice([0.5, 2, 3])
        w = ridge(X, y, strength)
        if np.abs(w - w.round(2)).max() < 1e-9 and np.abs(w).min() > 0.1:  # short decimals
            return {"inputs": X, "targets": y, "noise": strength * prior, "prior": prior}


@problem.ask
def ask(inputs: list[list[int]], targets: list[int], noise: float, prior: float) -> CodeQuestion:
    X, y = np.array(inputs, dtype=float), np.array(targets, dtype=float)
    w, least = ridge_map(X, y, noise, prior), ridge(X, y, 0)
    path = np.array([ridge(X, y, strength) for strength in np.geomspace(1e-3, 1e3, 40)])
    reach = np.abs(least).max() + 0.5
    span, system = (-reach, reach), X.T @ X + noise / prior * np.eye(2)
    return CodeQuestion(
        code.with_examples(Call(ridge_map, X, y, noise, prior)),
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are inputs, and the targets are modelled as
            $y \sim \mathcal N(Xw, \sigma^2 I)$, with no intercept. The weights have the prior
            $w \sim \mathcal N(0, \tau^2 I)$. Find the weights of greatest posterior density.
        """,
        task=r"""
            Write `ridge_map(X, y, noise_variance, prior_variance)`, returning the MAP weights,
            of shape `(d,)`.

            - `X` and `y` are float64 arrays of shapes `(n, d)` and `(n,)`, with $n, d \ge 1$.
              The columns may be dependent, and may outnumber the rows.
            - `noise_variance` is $\sigma^2$ and `prior_variance` is $\tau^2$. Both are positive
              floats.
        """,
        hints=[
            "The negative log posterior is a quadratic in $w$. Write it down, and differentiate.",
            "A zero gradient is a $d \\times d$ linear system. Where does the prior enter it?",
        ],
        solution=r"""
            Multiplying the negative log posterior by $2\sigma^2$ gives
            $\|y - Xw\|^2 + \lambda\|w\|^2$, plus a constant, with $\lambda = \sigma^2 / \tau^2$.
            Its gradient is zero when $(X^\top X + \lambda I)w = X^\top y$. Every eigenvalue of
            that matrix is at least $\lambda$, so there is one solution even if $d > n$.

            In the example, $\lambda = <<noise>> / <<prior>> = <<strength>>$, so

            $$<<system>> w = <<right>>, \qquad w = <<w>>.$$
        """,
        values={"strength": noise / prior, "system": system, "right": X.T @ y, "w": w},
        figures=[
            plot.figure(
                "Contours of the example's squared error, centred on the least-squares weights. As "
                "the prior narrows, the MAP weights follow a path from there to the origin.",
                plot.contours(lambda v: np.linalg.norm((v - least) @ X.T, axis=1), span, span),
                plot.points([w], "MAP"),
                plot.points([least], "least squares"),
                plot.curve(path[:, 0], path[:, 1], "as τ² varies", dashed=True),
                title="The example's squared error",
                x="w₁",
                y="w₂",
                equal=True,
            )
        ],
    )


code = Code(
    functions=[ridge_map],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def ridge_map(X, y, noise_variance, prior_variance):
            """Return the MAP weights, of shape (d,). X is (n, d) and y is (n,)."""
            n, d = X.shape
            strength = noise_variance / prior_variance
            system = X.T @ X + strength * np.eye(d)
            return np.linalg.solve(system, X.T @ y)
    ''',
)


def case(rng: Generator, X: Array, noise: float = 0, prior: float = 0) -> Call:
    """Unless they are given, the variances differ, and neither is 1."""
    if not noise:
        noise, prior = map(float, rng.choice([0.25, 0.5, 2, 3, 5], 2, replace=False))
    while True:
        y = rng.integers(-5, 9, size=len(X)).astype(float)
        if (X.T @ y).any():
            return Call(ridge_map, X, y, noise, prior)


def design(rng: Generator, n: int, d: int) -> Array:
    return rng.choice([-3.0, -2, -1, 1, 2, 3], size=(n, d))


def sized(rng: Generator, n: int, d: int) -> Call:
    return case(rng, design(rng, n, d))


code.case_table("Small enough to do by hand", sized, [(1, 1), (2, 1), (3, 1), (2, 2), (3, 2)])


@code.cases("More rows than columns")
def tall(rng: Generator) -> Cases:
    for n, d in ((5, 3), (8, 2), (15, 6), (50, 10)):
        yield case(rng, rng.normal(0.5, 1, size=(n, d)).round(2))


code.case_table("More columns than rows", sized, [(1, 2), (2, 3), (4, 9), (10, 30)])


@code.cases("Dependent columns")
def dependent(rng: Generator) -> Cases:
    yield case(rng, design(rng, 3, 1)[:, [0, 0]])
    yield case(rng, np.insert(design(rng, 4, 2), 1, 0, axis=1))
    yield case(rng, np.c_[np.ones(6), np.eye(3)[rng.permutation(6) % 3]])


@code.cases("Extreme priors, features and targets")
def extreme(rng: Generator) -> Cases:
    for noise, prior in ((1e4, 1e-3), (0.01, 100.0), (2e-8, 1e-8), (1e6, 4e6)):
        yield case(rng, design(rng, 6, 3), noise, prior)
    X, y, noise, prior = case(rng, design(rng, 5, 2)).arguments
    yield Call(ridge_map, X, y / 8, noise, 3.5 * prior)
    yield Call(ridge_map, X, 1e5 * y, noise, prior)
    yield Call(ridge_map, 1e3 * X, y, 1e6 * noise, prior)


def added_everywhere(
    result: Array | Failure, expected: Array, X: Array, y: Array, noise: float, prior: float
) -> bool:
    """Where that leaves the system singular, programs fail in ways of their own."""
    system = X.T @ X + noise / prior
    if np.linalg.cond(system) > 1e10:
        return True
    return not isinstance(result, Failure) and close(result, np.linalg.solve(system, X.T @ y))


STRENGTH, PENALTY = "noise_variance / prior_variance", "strength * np.eye(d)"

code.mistake(
    "missing-identity",
    "λ was added to every entry of XᵀX. The penalty belongs on the diagonal alone.",
    {PENALTY: "strength"},
    fits=added_everywhere,
)
code.mistake(
    "mean-for-sum",
    "Your penalty is out by a factor of n. The log-likelihood is a sum over the points, and the "
    "prior is counted once.",
    *each(PENALTY, f"n * {PENALTY}", f"{PENALTY} / n"),
)
code.mistake(
    "precision-for-variance",
    "The penalty grows with the prior's variance. A wider prior should penalise less.",
    *each(STRENGTH, "noise_variance * prior_variance", "prior_variance"),
)
