from fractions import Fraction

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.gaussian import gaussian_logpdf

problem = Problem(
    "The Gaussian log density",
    topic="foundations",
    summary="Evaluate a multivariate Gaussian's log density on a batch, without underflow.",
    minutes=12,
    source="CS189 midterm review, part A",
    kind="code",
    related=["gaussian-density", "code-gaussian-mle", "code-gda"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    shared, mean = rng.choice([-1, 1]), rng.integers(1, 5, size=2)
    first, second = rng.choice([2, 3, 5], 2)
    return {
        "points": [mean, mean + rng.choice([-2, -1, 1, 2], 2)],
        "mean": mean,
        "covariance": [[first, shared], [shared, second]],
    }


@problem.ask
def ask(points: list[list[int]], mean: list[int], covariance: list[list[int]]) -> CodeQuestion:
    X, mu, Sigma = (np.array(given, dtype=float) for given in (points, mean, covariance))
    example, offset, det = Call(gaussian_logpdf, X, mu, Sigma), X[1] - mu, np.linalg.det(Sigma)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            The Gaussian in $d$ dimensions with mean $\mu$ and covariance $\Sigma$ has the density

            $$p(x) = \frac{1}{\sqrt{(2\pi)^d \det \Sigma}}
            \exp\Bigl( -\frac12 (x - \mu)^\top \Sigma^{-1} (x - \mu) \Bigr).$$
        """,
        task=r"""
            Write `gaussian_logpdf(X, mean, covariance)`, returning the natural logarithm of
            $p(x)$ for each row $x$ of `X`, as an array of shape `(n,)`.

            - `X` has shape `(n, d)`, `mean` `(d,)` and `covariance` `(d, d)`, with $n \ge 1$
              and $1 \le d \le 30$. All are float64.
            - The covariance is symmetric, positive definite and well conditioned, but its
              variances may be as small as $10^{-13}$ or as large as $10^{14}$.
            - A point may lie hundreds of standard deviations from the mean.
        """,
        hints=[
            "Take the logarithm on paper first. Your code then has no need of `exp`.",
            "You need one quadratic form for each row, not one for each pair of rows.",
            "A determinant is a product of $d$ eigenvalues. Can you get its logarithm directly?",
        ],
        solution=r"""
            The logarithm of the density is

            $$-\frac12 \bigl[ d \ln 2\pi + \ln \det \Sigma
            + (x - \mu)^\top \Sigma^{-1} (x - \mu) \bigr].$$

            One call of `solve` gives $\Sigma^{-1}(x - \mu)$ for every row. Multiply that by the
            offsets entry by entry, and sum along each row. `slogdet` gives $\ln \det \Sigma$
            without forming the determinant, which, like the density, can leave float64's range.

            In the example $\det \Sigma = <<det>>$. The first point is the mean, so it gives
            $-\ln 2\pi - \frac12 \ln <<det>> \approx <<peak>>$. The second has the offset
            $<<offset>>$ and the quadratic form $<<distance>>$. Taking half of that away leaves
            $<<second>>$.
        """,
        values={
            "det": det,
            "peak": example.expected[0],
            "offset": tuple(offset),
            "distance": Fraction(offset @ np.linalg.solve(Sigma, offset)).limit_denominator(100),
            "second": example.expected[1],
        },
    )


code = Code(
    functions=[gaussian_logpdf],
    libraries=["numpy", "scipy"],
    forbidden=["scipy.stats.multivariate_normal"],
    solution='''
        import numpy as np


        def gaussian_logpdf(X, mean, covariance):
            """Return the log density of each row of X, with shape (n,).

            X has shape (n, d), mean (d,) and covariance (d, d).
            """
            n, d = X.shape
            offsets = X - mean
            solved = np.linalg.solve(covariance, offsets.T).T
            distances = np.sum(offsets * solved, axis=1)
            sign, log_det = np.linalg.slogdet(covariance)
            return -(d * np.log(2 * np.pi) + log_det + distances) / 2
    ''',
)


def case(rng: Generator, n: int, d: int, scale: float = 1, away: float = 0) -> Call:
    """Correlated features of about this `scale`, and points `away` standard deviations out."""
    factor = rng.integers(-1, 2, size=(d, d))
    Sigma = factor @ factor.T + np.diag(rng.integers(2, 5, size=d)) + 1
    mean, directions = rng.choice([-3, -2, -1, 1, 2, 3], d), rng.normal(size=(n, d))
    directions *= 1 + away / np.linalg.norm(directions, axis=1, keepdims=True)
    X = np.round(mean + directions @ np.linalg.cholesky(Sigma).T, 1)
    return Call(
        gaussian_logpdf, scale * X, scale * mean.astype(float), scale**2 * Sigma.astype(float)
    )


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, Sigma in (
        (1, [[4]]),
        (2, [[1, 0], [0, 4]]),
        (3, [[2, 1], [1, 2]]),
        (1, [[2, -2], [-2, 5]]),
    ):
        mean = rng.integers(1, 4, size=len(Sigma)).astype(float)
        X = mean + rng.choice([-2, -1, 1, 2], (n, len(Sigma)))
        yield Call(gaussian_logpdf, X, mean, np.array(Sigma, dtype=float))


@code.cases("Correlated features", weight=2)
def correlated(rng: Generator) -> Cases:
    for n, d in ((4, 2), (3, 3), (2, 5), (7, 4), (60, 8)):
        yield case(rng, n, d)
    yield case(rng, 5, 3, scale=1 / 16)  # densities above 1, whose logarithms are positive


@code.cases("One point, or one dimension")
def single(rng: Generator) -> Cases:
    for n, d in ((1, 1), (5, 1), (1, 4)):
        yield case(rng, n, d)
    _, mean, Sigma = case(rng, 1, 3).arguments
    yield Call(gaussian_logpdf, mean[None], mean, Sigma)


@code.cases("Far out in the tails")
def tails(rng: Generator) -> Cases:
    for n, d, away in ((1, 1, 45), (3, 2, 50), (4, 3, 300)):
        yield case(rng, n, d, away=away)


code.case_table(
    "Very small and very large variances",
    case,
    [(3, 2, 2**-21), (3, 2, 2**12), (2, 30, 2**-21), (2, 30, 2**20)],
)


SOLVED = "np.linalg.solve(covariance, offsets.T).T"

code.mistake(
    "transpose-misplaced",
    "The Cholesky factor is transposed. NumPy's has Σ = LLᵀ, so solve with L and not with Lᵀ.",
    {
        SOLVED: "np.linalg.solve(np.linalg.cholesky(covariance).T, offsets.T).T",
        "offsets * solved": "solved**2",
    },
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only for small variances. Did you add a fixed guard to the covariance "
    "or its determinant? No constant is negligible at every scale.",
    *each(
        "n, d = X.shape",
        *(f"n, d = X.shape; covariance = covariance + 1e-{k} * np.eye(d)" for k in (6, 12)),
    ),
    only_when=lambda X, mean, covariance: covariance.max() < 0.1,
)
