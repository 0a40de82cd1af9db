import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion
from gradrill_graders.references.logistic import logistic_loss_and_gradient, sigmoid

problem = Problem(
    "The logistic loss and its gradient",
    topic="classification",
    summary="Compute the negative log-likelihood and its gradient, even for extreme logits.",
    minutes=12,
    source="CS189 midterm review, part A",
    kind="code",
    related=["logistic-by-hand", "sigmoid-derivative", "code-newton-logistic", "code-softmax-ce"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "points": np.c_[rng.permutation([1, 2, 3]), rng.integers(-1, 4, size=3)],
        "labels": rng.permutation([0, 1, int(rng.integers(2))]),
        "weights": rng.permutation([0.5, -1]),
    }


@problem.ask
def ask(points: list[list[int]], labels: list[int], weights: list[float]) -> CodeQuestion:
    X, y, w = np.array(points, dtype=float), np.array(labels), np.array(weights)
    example, z = Call(logistic_loss_and_gradient, X, y, w), X @ w
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Logistic regression with no bias gives the point $x_i$ the **logit** $z_i = w^\top x_i$,
            and the probability $p_i = 1/(1 + e^{-z_i})$ of being in class 1. Its loss is the sum

            $$J(w) = -\sum_{i=1}^n \bigl[ y_i \ln p_i + (1 - y_i) \ln(1 - p_i) \bigr].$$
        """,
        task=r"""
            Write `logistic_loss_and_gradient(X, y, w)`, returning `(loss, gradient)`: the
            number $J(w)$, and $\nabla_w J$ as an array of shape `(d,)`.

            - `X` has shape `(n, d)`, with a point in each row, and `w` has shape `(d,)`. Both
              are float64, and $n, d \ge 1$.
            - `y` holds `n` integers, each 0 or 1. They may all be the same.
            - Logits reach $\pm 1000$, even for points that are misclassified. The loss is still
              finite there, and must not be clipped.
        """,
        hints=[
            "In float64, $p$ is exactly 1 once $z$ passes about 37. Write one point's loss in "
            "terms of $z$, without forming $p$.",
            r"`np.logaddexp(a, b)` gives $\ln(e^a + e^b)$ without overflow.",
            "Differentiate one point's loss with respect to its logit, then use the chain rule.",
        ],
        solution=r"""
            Since $\ln p = z - \ln(1 + e^z)$ and $\ln(1 - p) = -\ln(1 + e^z)$, one point's loss is
            $\ln(1 + e^z) - yz$, which `np.logaddexp(0, z) - y * z` computes safely. Its derivative
            with respect to $z$ is $p - y$, so $\nabla_w J = X^\top (p - y)$.

            In the example the logits are $<<z>>$. The points' losses are $<<losses>>$, which add up
            to $<<loss>>$. Then $p - y = <<errors>>$, and multiplying by $X^\top$ gives
            $<<gradient>>$.
        """,
        values={
            "z": tuple(z),
            "losses": tuple((np.logaddexp(0, z) - y * z).round(4)),
            "loss": round(example.expected.loss, 4),
            "errors": tuple((sigmoid(z) - y).round(4)),
            "gradient": tuple(example.expected.gradient.round(4)),
        },
    )


code = Code(
    functions=[logistic_loss_and_gradient],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def logistic_loss_and_gradient(X, y, w):
            """Return (loss, gradient): a number, and an array of shape (d,).

            X has shape (n, d), y (n,) and w (d,). The labels are 0 or 1.
            """
            z = X @ w
            losses = np.logaddexp(0, z) - y * z
            p = np.exp(-np.logaddexp(0, -z))
            return losses.sum(), X.T @ (p - y)
    ''',
)


def case(rng: Generator, n: int, d: int, reach: float = 0, label: int | None = None) -> Call:
    """The largest logit is at most 8, or else close to `reach`, and on the wrong side."""
    while True:
        X = rng.integers(-3, 4, size=(n, d)).astype(float)
        w = rng.choice([-1, -0.5, -0.25, 0.25, 0.5, 1], d)
        y = rng.integers(2, size=n) if label is None else np.full(n, label)
        z = X @ w
        extreme = np.abs(z).argmax()
        if not 0 < abs(z[extreme]) <= 8:
            continue
        if reach:
            w = w * np.trunc(reach / z[extreme])
            y[extreme] = reach < 0
        call = Call(logistic_loss_and_gradient, X, y, w)
        # Against a gradient of nearly zero, the tolerance would test only the rounding.
        if np.abs(call.expected.gradient).max() > 0.2:
            return call


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    X = rng.permutation([[1.0, 2.0], [3.0, -1.0]])
    yield Call(logistic_loss_and_gradient, X, np.array([1, 0]), np.zeros(2))
    for n, d in ((2, 1), (2, 2), (3, 2)):
        yield case(rng, n, d)


@code.cases("Tall, wide and square data", weight=2)
def ordinary(rng: Generator) -> Cases:
    for n, d in ((4, 4), (3, 6), (8, 3), (20, 5), (150, 4)):
        yield case(rng, n, d)
    X, y, w = case(rng, 5, 3).arguments
    for scale in (0.1, 1e4):  # features that are not whole, and a gradient in the thousands
        yield Call(logistic_loss_and_gradient, scale * X, y, w / scale)


@code.cases("One point, one feature or one class")
def single(rng: Generator) -> Cases:
    for n, d, label in ((1, 1, 1), (1, 3, 0), (6, 1, None), (5, 2, 0), (4, 3, 1)):
        yield case(rng, n, d, label=label)


@code.cases("Extreme logits", weight=2)
def extreme(rng: Generator) -> Cases:
    for n, d, reach in ((1, 1, 50), (1, 1, -1000), (2, 1, 1000), (4, 2, -60), (9, 3, 1000)):
        yield case(rng, n, d, reach)
    # Two points are right with certainty and cost nothing, unless 0 × ln 0 is worked out.
    X = np.array([[1000.0], [-1000], [rng.choice([-2, -1, 1, 2])]])
    yield Call(logistic_loss_and_gradient, X, np.array([1, 0, 1]), np.ones(1))
    yield Call(logistic_loss_and_gradient, X, np.array([0, 1, 1]), np.ones(1))  # both are wrong


LOSSES = "np.logaddexp(0, z) - y * z"
GRADIENT = "X.T @ (p - y)"


code.mistake(
    "extra-sigmoid-slope",
    "The gradient has a factor of p(1 − p), which should cancel against the logarithms' slopes.",
    {"(p - y)": "((p - y) * p * (1 - p))"},
)
code.mistake(
    "class-zero-lost",
    "The loss counts only the points of class 1. Those of class 0 cost −ln(1 − p).",
    {LOSSES: "y * np.logaddexp(0, -z)"},
)
code.mistake(
    "signed-labels",
    "The loss is the one for labels of ±1. Here they are 0 and 1.",
    {LOSSES: "np.logaddexp(0, -y * z)"},
    {LOSSES: "np.logaddexp(0, -y * z)", GRADIENT: "-X.T @ (y / (1 + np.exp(y * z)))"},
)
code.mistake(
    "log-of-zero",
    "Your code goes wrong only for extreme logits, where exp overflows or p rounds to 0 or 1. "
    "Clipping or adding a small number caps the loss, so compute it from the logit instead.",
    {"np.logaddexp(0, z)": "np.log1p(np.exp(z))"},
    only_when=lambda X, y, w: np.abs(X @ w).max() > 30,
)
