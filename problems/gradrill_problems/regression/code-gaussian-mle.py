import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.estimation import gaussian_mle

problem = Problem(
    "Fitting a Gaussian",
    topic="regression",
    summary="Compute the maximum-likelihood mean and covariance of a sample.",
    minutes=8,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="code",
    related=["mle-closed-form", "mle-derivation-order", "code-gaussian-logpdf", "code-gda"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        X = by_hand(rng, 4, 2)
        if len(np.unique(X, axis=0)) == 4 and abs(np.corrcoef(X.T)[0, 1]) < 0.9:
            return {"points": X}


@problem.ask
def ask(points: list[list[float]]) -> CodeQuestion:
    X = np.array(points)
    mean, covariance = gaussian_mle(X)
    precision = np.linalg.inv(covariance)
    low, high = mean - 2.6 * X.std(axis=0), mean + 2.6 * X.std(axis=0)

    def density(at: Array) -> Array:
        return np.asarray(np.exp(-np.sum((at - mean) @ precision * (at - mean), axis=1) / 2))

    return CodeQuestion(
        code.with_examples(Call(gaussian_mle, X)),
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are drawn independently from
            $\mathcal N(\mu, \Sigma)$. Estimate $\mu$ and the full covariance $\Sigma$ by maximum
            likelihood.
        """,
        task=r"""
            Write `gaussian_mle(X)`, returning `(mean, covariance)`, of shapes `(d,)` and `(d, d)`.

            - `X` is a float64 array with $n \ge 2$ and $d \ge 1$.
            - With few points or a constant column the covariance is singular, and the
              likelihood has no maximum. Return what the usual formula gives.
        """,
        hints=[
            "Recall the estimates in one dimension. What does the variance's sum get divided by?",
            r"A square $(x_i - \mu)^2$ becomes an outer product, and one matrix product adds up "
            "$n$ of those. Check that it comes out $d \\times d$.",
        ],
        solution=r"""
            The log-likelihood is greatest at $\hat\mu = \frac1n \sum_i x_i$ and
            $\hat\Sigma = \frac1n \sum_i (x_i - \hat\mu)(x_i - \hat\mu)^\top$. With the centred
            points as the rows of $\bar X$, that is $\frac1n \bar X^\top \bar X$. Dividing by
            $n - 1$ would remove the bias, but lower the likelihood.

            In the example, $\hat\mu = <<mean>>$, so

            $$\bar X = <<centred>>, \qquad \hat\Sigma = \frac14 <<scatter>> = <<covariance>>.$$
        """,
        values={
            "mean": tuple(mean),
            "centred": X - mean,
            "scatter": 4 * covariance,
            "covariance": covariance,
        },
        figures=[
            plot.figure(
                "The example's four points, on the elliptical contours of their fitted Gaussian.",
                plot.contours(density, (low[0], high[0]), (low[1], high[1])),
                plot.points(X),
                title="The example, and its fitted density",
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
    )


def by_hand(rng: Generator, n: int, d: int) -> Array:
    """Small integers, with whole means that are not zero, and no covariance that is zero."""
    while True:
        X = rng.integers(-3, 4, size=(n, d)).astype(float)
        X[-1] = -X[:-1].sum(axis=0)
        if (X.T @ X).all():
            return np.asarray(X + rng.permutation(6)[:d] + 1)


code = Code(
    functions=[gaussian_mle],
    libraries=["numpy", "scipy"],
    forbidden=["numpy.cov", "scipy.stats.multivariate_normal.fit"],
    solution='''
        import numpy as np


        def gaussian_mle(X):
            """Return (mean, covariance), of shapes (d,) and (d, d). X has shape (n, d)."""
            n, d = X.shape
            mean = X.mean(axis=0)
            centred = X - mean
            covariance = centred.T @ centred / n
            return mean, covariance
    ''',
)


def cloud(rng: Generator, n: int, d: int) -> Array:
    """Correlated columns, each with its own mean."""
    mean = rng.choice([-1, 1], d) * rng.uniform(4, 9, d)
    return np.asarray(np.round(mean + rng.normal(size=(n, d)) @ rng.uniform(0.2, 1.5, (d, d)), 3))


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, d in ((3, 2), (4, 2), (4, 3), (5, 2)):
        yield Call(gaussian_mle, by_hand(rng, n, d))


@code.cases("Tall data")
def tall(rng: Generator) -> Cases:
    for n, d in ((7, 2), (10, 4), (25, 6), (60, 3), (200, 8)):
        yield Call(gaussian_mle, cloud(rng, n, d))


@code.cases("One feature")
def one_feature(rng: Generator) -> Cases:
    for X in (by_hand(rng, 2, 1), by_hand(rng, 5, 1), cloud(rng, 12, 1)):
        yield Call(gaussian_mle, X)


@code.cases("Singular covariances")
def singular(rng: Generator) -> Cases:
    for X in (by_hand(rng, 2, 2), by_hand(rng, 2, 3), cloud(rng, 5, 5), cloud(rng, 4, 9)):
        yield Call(gaussian_mle, X)
    yield Call(gaussian_mle, np.insert(by_hand(rng, 5, 2), 1, rng.integers(1, 9), axis=1))
    yield Call(gaussian_mle, by_hand(rng, 3, 3)[[0, 1, 0, 2, 0]])


@code.cases("Very small and very large numbers")
def scaled(rng: Generator) -> Cases:
    for X in (1e-4 * cloud(rng, 6, 3), 1e4 * cloud(rng, 6, 3), 500 + cloud(rng, 8, 2)):
        yield Call(gaussian_mle, X)


CENTRED, COVARIANCE = "X - mean", "centred.T @ centred / n"

code.mistake(
    "uncentred",
    "The data were not centred. A covariance measures spread about the mean, not about zero.",
    {CENTRED: "X"},
    {COVARIANCE: "X.T @ X / (n - 1)"},
)
code.mistake(
    "wrong-axis",
    "The mean was taken over the wrong entries. Each column is a feature, with its own mean.",
    {"axis=0": ""},
    {CENTRED: "X - X.mean()"},
    {"axis=0": "axis=1"},
    {"axis=0": "axis=1, keepdims=True"},
    {"axis=0": "axis=1", CENTRED: "X - mean[:, None]"},
    {"axis=0": "axis=1", CENTRED: "(X - mean[:, None]).T", "/ n": "/ d"},
)
code.mistake(
    "inner-for-outer",
    "Each point gave a number rather than a matrix. On a flat array `.T` does nothing, so "
    "`v @ v.T` is an inner product. Use `np.outer`.",
    *each(COVARIANCE, "np.sum(centred**2) / n", "np.full((d, d), np.sum(centred**2) / n)"),
)
