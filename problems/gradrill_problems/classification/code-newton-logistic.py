import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages, each
from gradrill_graders.references.logistic import newton_logistic

problem = Problem(
    "Newton's method for logistic regression",
    topic="classification",
    summary="Fit penalised logistic regression with its gradient and its Hessian.",
    minutes=20,
    difficulty="hard",
    source="Cambridge 4F10 Tripos 2019, question 1",
    kind="code",
    related=["tripos-q1", "code-logistic-loss-grad", "code-gradient-descent"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # The first column is odd in just one row, so the first gradient cannot be zero.
    points = rng.permutation(np.c_[[1, 2, -2], rng.choice([-2, 0, 2, 4], 3, replace=False)])
    labels = rng.permutation([0, 1, int(rng.integers(2))])
    return {"points": points, "labels": labels, "lam": rng.choice([0.5, 1.0, 2.0])}


@problem.ask
def ask(points: list[list[int]], labels: list[int], lam: float) -> CodeQuestion:
    X, y = np.array(points, dtype=float), np.array(labels)
    example = Call(newton_logistic, X, y, np.zeros(2), lam, 1)
    hessian = X.T @ X / 4 + 2 * lam * np.eye(2)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Logistic regression with no bias gives the point $x_i$ the probability
            $p_i = 1/(1 + e^{-w^\top x_i})$ of being in class 1. Training **minimises**

            $$J(w) = -\sum_{i=1}^n \bigl[ y_i \ln p_i + (1 - y_i) \ln(1 - p_i) \bigr]
            + \lambda \|w\|^2.$$

            A step of Newton's method moves $w$ to the minimum of the second-order Taylor expansion
            of $J$ about $w$. This exercise is reconstructed from the paper's published solutions.
        """,
        task=r"""
            Write `newton_logistic(X, y, w0, lam, steps)`, returning the weights after exactly
            `steps` Newton steps from `w0`, as an array of shape `(d,)`.

            - `X` has shape `(n, d)`, with a point in each row, and `w0` has shape `(d,)`. Both
              are float64, and $n, d \ge 1$.
            - `y` holds `n` integers, each 0 or 1. The classes may be separable, features may
              be repeated, and $d$ may exceed $n$.
            - `lam` is $\lambda > 0$, and `steps` is an integer from 0 to 20.
            - Take full steps, with no line search, even if one overshoots. No logit will
              exceed 100 in magnitude.
        """,
        hints=[
            r"Find the gradient and the Hessian of $J$ on paper. What does $\lambda \|w\|^2$ add "
            "to each?",
            r"The gradient depends on $w$ through each $p_i$, and $\nabla p_i = p_i(1 - p_i) x_i$.",
            "Both must be worked out again at every step. Then solve one linear system.",
        ],
        solution=r"""
            With $R = \operatorname{diag}(p_i (1 - p_i))$, the gradient and the Hessian are

            $$g = X^\top (p - y) + 2\lambda w, \qquad H = X^\top R X + 2\lambda I.$$

            The expansion $J + g^\top \delta + \frac12 \delta^\top H \delta$ is least where
            $H\delta = -g$, so the step is $w \leftarrow w - H^{-1} g$. The penalty makes $H$
            positive definite whatever the data. `(X.T * r) @ X` gives $X^\top R X$ without forming
            the $n \times n$ matrix $R$.

            In the example $w = 0$, so each $p_i$ is $\frac12$ and $R = \frac14 I$. Then

            $$g = <<g>>, \qquad H = <<H>>, \qquad w - H^{-1} g = <<w>>.$$
        """,
        values={"g": X.T @ (0.5 - y), "H": hessian, "w": example.expected},
    )


def stages(X: Array, y: Array, w0: Array, lam: float, steps: int) -> Stages:
    for step in range(1, steps + 1):
        yield f"step {step}", Call(newton_logistic, X, y, w0, lam, step)


code = Code(
    functions=[newton_logistic],
    libraries=["numpy", "scipy"],
    stages=stages,
    solution='''
        import numpy as np


        def newton_logistic(X, y, w0, lam, steps):
            """Return the weights after `steps` Newton steps from w0, with shape (d,)."""
            n, d = X.shape
            w = w0
            for _ in range(steps):
                p = 1 / (1 + np.exp(-X @ w))
                r = p * (1 - p)
                gradient = X.T @ (p - y) + 2 * lam * w
                hessian = (X.T * r) @ X + 2 * lam * np.eye(d)
                w = w - np.linalg.solve(hessian, gradient)
            return w
    ''',
)


def case(rng: Generator, n: int, d: int, steps: int, kind: str = "") -> Call:
    """Long runs start from zero, and so converge. From elsewhere they can swing about wildly."""
    while True:
        X, y = rng.integers(-3, 4, size=(n, d)).astype(float), rng.integers(2, size=n)
        w0 = np.zeros(d) if steps > 3 else rng.choice([-0.5, -0.25, 0.25, 0.5], d)
        lam = float(rng.choice([0.25, 0.5, 2] if steps <= 3 else [0.05, 0.1]))
        if kind == "separable":
            y = (X @ rng.normal(size=d) > 0).astype(int)
        elif kind == "repeated":
            X[:, -1] = X[:, 0]
        path = np.array([newton_logistic(X, y, w0, lam, step) for step in range(steps + 1)])
        # Against weights of nearly zero, the tolerance would test only the rounding.
        if np.abs(path[1:]).max(axis=1).min(initial=1) > 0.1 and np.abs(path @ X.T).max() < 30:
            return Call(newton_logistic, X, y, w0, lam, steps)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    X = np.array([[2.0], [rng.choice([-4, -2, 4])]])
    yield Call(newton_logistic, X, np.array([1, 0]), np.zeros(1), 0.5, 1)
    for n, d, steps in ((3, 1, 1), (3, 2, 1), (2, 2, 2)):
        yield case(rng, n, d, steps)


@code.cases("A few steps from a given start", weight=2)
def started(rng: Generator) -> Cases:
    for n, d, steps in ((3, 2, 0), (5, 2, 2), (4, 4, 2), (8, 3, 3), (20, 5, 1), (60, 4, 2)):
        yield case(rng, n, d, steps)
    # The same run in other units: features that are not whole, and then large gradients.
    X, y, w0, lam, steps = case(rng, 6, 2, 2).arguments
    for scale in (0.5, 256):
        yield Call(newton_logistic, scale * X, y, w0 / scale, scale**2 * lam, steps)


code.case_table(
    "To convergence",
    case,
    [(12, 2, 8), (40, 5, 20), (6, 2, 4, "separable"), (15, 3, 12, "separable")],
)
code.case_table(
    "Data that need the penalty", case, [(1, 1, 2), (1, 3, 2), (3, 6, 3), (7, 3, 2, "repeated")]
)


@code.cases("A start from which the step overshoots")
def overshooting(rng: Generator) -> Cases:
    # From the last start the sigmoid is flat, and the penalty gives all of the curvature.
    # The weight then swings between ±25 for ever, so every step counts.
    for distances, runs in (([3.5, 4], [1]), ([3.5, 4], [2]), ([80.0, 90.0], [1, 19, 20])):
        w0 = rng.choice([-1, 1]) * rng.choice(distances, 1)
        for steps in runs:
            yield Call(newton_logistic, np.ones((2, 1)), np.array([0, 1]), w0, 0.02, steps)


CURVATURE = "r = p * (1 - p)"

code.mistake(
    "stale-hessian",
    "The Hessian was worked out once. It depends on w through R, so it changes at every step.",
    {CURVATURE: "r = 1 / (2 + 2 * np.cosh(X @ w0))"},
)
code.mistake(
    "curvature-weights",
    "The points have the wrong weights in the Hessian. Each has the sigmoid's slope, p(1 − p).",
    *each(CURVATURE, "r = 1", "r = p", "r = 1 - p**2"),
    {"(X.T * r) @ X": "X.T @ np.outer(p, 1 - p) @ X"},
)
code.mistake(
    "absolute-threshold",
    "The weights p(1 − p) were kept away from 0. The penalty already makes the Hessian invertible.",
    *each(CURVATURE, *(f"r = np.maximum(p * (1 - p), 1e-{k})" for k in (4, 5, 6))),
)
