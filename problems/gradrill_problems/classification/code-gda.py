import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.generative import gda_posteriors

problem = Problem(
    "Gaussian discriminant analysis",
    topic="classification",
    summary="Fit Gaussian classes that share a covariance, and classify by Bayes' rule.",
    minutes=20,
    source="Extends the CS189 midterm review, part A",
    kind="code",
    related=["bayes-posterior", "generative-vs-discriminative", "code-gaussian-logpdf"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "centre": rng.integers(1, 10),
        "gap": rng.choice([3, 4, 6]),
        "beyond": rng.choice([-1, 1]),
    }


@problem.ask
def ask(centre: int, gap: int, beyond: int) -> CodeQuestion:
    # The squared residuals add up to 12 over six points, so the shared variance is 2.
    x, y = (
        centre + np.array([-1.0, 1, gap - 2, gap - 1, gap + 1, gap + 2]),
        np.repeat([0, 1], [2, 4]),
    )
    new = centre + gap / 2 + np.array([0, beyond])
    example = Call(gda_posteriors, x[:, None], y, new[:, None])
    grid = np.linspace(centre - 4, centre + gap + 4, 81)
    curves = gda_posteriors(x[:, None], y, grid[:, None])
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Gaussian discriminant analysis gives class $k$ a prior $\pi_k$ and the density
            $\mathcal N(\mu_k, \Sigma)$, with **one** covariance for all $K$ classes. By maximum
            likelihood, $\pi_k$ is the class's share of the $n$ training points, $\mu_k$ is its
            mean, and

            $$\Sigma = \frac1n \sum_{i=1}^n (x_i - \mu_{y_i})(x_i - \mu_{y_i})^\top.$$

            Bayes' rule then gives the posterior probability of each class at a new point.
        """,
        task=r"""
            Write `gda_posteriors(X, y, X_new)`, which fits the model to `X` and `y`. Return an
            array of shape `(m, K)` whose entry `[i, k]` is the posterior probability of class
            `k` at row `i` of `X_new`.

            - `X` has shape `(n, d)` and `X_new` `(m, d)`, with $m, d \ge 1$. Both are float64,
              with a point in each row.
            - `y` holds `n` integers from 0 to $K - 1$, in any order, with $K \ge 2$. Every
              class has at least one point, and $\Sigma$ is invertible.
            - The features' standard deviations may be as small as $10^{-6}$.
            - A new point may lie thousands of standard deviations from every class.
        """,
        solution_figures=[
            plot.figure(
                "The example's two posteriors are sigmoids, which cross nearer the rarer class.",
                *(plot.curve(grid, curves[:, k], f"class {k}", dashed=k == 0) for k in (0, 1)),
                x="x",
                y="posterior",
            )
        ],
        hints=[
            "If `means` has a row for each class, `means[y]` has each point's own mean.",
            "Which factors of a class's density are the same for every class? They cancel.",
            "Work with logarithms. Adding a constant to a row of them changes no posterior.",
        ],
        solution=r"""
            The classes share $\Sigma$, so the Gaussian's normaliser cancels in Bayes' rule, as
            does the $n$ in $\pi_k = n_k / n$. The posterior is the softmax of the scores

            $$\ln n_k - \frac12 (x - \mu_k)^\top \Sigma^{-1} (x - \mu_k).$$

            Subtract each row's largest score before you exponentiate, or a distant point gives
            $0/0$.

            In the example the means are $<<centre>>$ and $<<other>>$. The squared residuals add up
            to 12, so $\Sigma = 12/6 = 2$. The first new point lies midway between the means, so
            its posteriors are the priors, $\frac13$ and $\frac23$. At the second, the score of
            class 1 less that of class 0 is $\ln 2 <<+lead>>$, and the sigmoid of that is
            $<<posterior>>$.
        """,
        values={
            "other": centre + gap,
            "lead": beyond * gap / 2,
            "posterior": example.expected[1, 1],
        },
    )


code = Code(
    functions=[gda_posteriors],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def gda_posteriors(X, y, X_new):
            """Return each new point's probability of each class, with shape (m, K).

            X has shape (n, d), y (n,) and X_new (m, d). The labels run from 0 to K - 1.
            """
            counts = np.bincount(y)
            n, K = len(X), len(counts)
            means = np.array([X[y == k].mean(axis=0) for k in range(K)])
            residuals = X - means[y]
            covariance = residuals.T @ residuals / n
            offsets = X_new[:, None] - means
            distances = np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=2)
            scores = np.log(counts) - distances / 2
            weights = np.exp(scores - scores.max(axis=1, keepdims=True))
            return weights / weights.sum(axis=1, keepdims=True)
    ''',
)


def case(rng: Generator, counts: list[int], d: int, m: int, away: float = 0) -> Call:
    """Classes that overlap, so that posteriors are not all 0 or 1, with correlated features."""
    while True:
        y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
        means, mixing = rng.normal(size=(len(counts), d)), 2 * np.eye(d) + rng.uniform(0, 1, (d, d))
        X = np.round((means[y] + rng.normal(size=(len(y), d))) @ mixing + 3, 1)
        residuals = X - np.array([X[y == k].mean(axis=0) for k in y])
        if np.linalg.eigvalsh(residuals.T @ residuals / len(y))[0] > 0.5:
            new = X.mean(axis=0) + rng.normal(size=(m, d)) + away * rng.choice([-1, 1], (m, d))
            return Call(gda_posteriors, X, y, np.round(new, 1))


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for x, y, new in (
        ([0, 2, 3, 5], [0, 0, 1, 1], [2]),
        ([4, 0, 6, 2, 2], [1, 0, 1, 0, 1], [2, 3]),
        ([0, 2, 2, 4, 4, 6], [2, 2, 0, 0, 1, 1], [1, 4]),
    ):
        X, X_new = np.split(np.c_[[*x, *new]] + float(rng.integers(4)), [len(x)])
        yield Call(gda_posteriors, X, np.array(y), X_new)
    rising = np.array([[0.0, 0], [2, 1], [1, 2], [3, 3], [2, 0], [4, 2]]) + rng.integers(4)
    for X in (rising, rising * [1, -1]):  # a covariance of each sign
        yield Call(gda_posteriors, X, np.array([0, 0, 0, 0, 1, 1]), X[[1, 3]])


code.case_table(
    "Two classes",
    case,
    [([4, 4], 2, 2), ([3, 6], 2, 3), ([6, 5], 4, 1), ([12, 4], 3, 5), ([15, 45], 6, 10)],
)
code.case_table(
    "Several classes",
    case,
    [([3, 3, 3], 2, 4), ([6, 3, 4], 3, 3), ([3, 8, 5, 4], 2, 6), ([9] * 6, 4, 2)],
)
code.case_table(
    "One feature, one new point, or a class of one",
    case,
    [([3, 2, 4], 1, 4), ([5, 3], 3, 1), ([1, 4], 1, 2), ([5, 1, 2], 2, 3)],
)


@code.cases("Far from every class")
def distant(rng: Generator) -> Cases:
    for counts, d, away in (([3, 4], 1, 300), ([4, 5], 2, 500), ([4, 3, 5], 2, 9000)):
        yield case(rng, counts, d, 3, away)
    # Here the classes differ only across, and the new points lie far above and below them.
    X = np.array([[0.0, 0], [0, 2], [2, 0], [2, 2], [2, 1], [4, 1]])
    new = np.c_[rng.integers(1, 4, size=2), [-60.0, 900]]
    yield Call(gda_posteriors, X, np.array([0, 0, 0, 0, 1, 1]), new)


@code.cases("Features in very small and very large units")
def scaled(rng: Generator) -> Cases:
    for counts, d, scale in (
        ([3, 4], 1, 2**-10),
        ([5, 4], 2, 2**-19),
        ([4, 6, 5], 3, 2**-19),
        ([4, 5], 2, 2**12),
    ):
        X, y, X_new = case(rng, counts, d, 3).arguments
        yield Call(gda_posteriors, scale * X, y, scale * X_new)


def is_small(X: Array, y: Array, X_new: Array) -> bool:
    return bool(np.abs(X).max() < 0.1)


def is_distant(X: Array, y: Array, X_new: Array) -> bool:
    return bool(np.abs(X_new).max() > 50)


COVARIANCE = "residuals.T @ residuals / n"
OWN = "[residuals[y == k].T @ residuals[y == k] / counts[k] for k in range(K)]"
WEIGHTS = "np.exp(scores - scores.max(axis=1, keepdims=True))"

code.mistake(
    "equal-priors",
    "The classes were taken to be equally common. Weight each density by its class's share.",
    {"np.log(counts) - ": "-"},
)
code.mistake(
    "prior-not-logged",
    "A prior was added to a log density. Add its logarithm.",
    {"np.log(counts)": "counts / n"},
)
code.mistake(
    "total-covariance",
    "The covariance is that of all the data, which includes the spread between the classes. "
    "Subtract from each point the mean of its own class.",
    {"means[y]": "X.mean(axis=0)"},
    {COVARIANCE: "np.atleast_2d(np.cov(X.T))"},
)
code.mistake(
    "classes-unweighted",
    "The classes' covariances were averaged equally. A larger class counts for more.",
    {COVARIANCE: f"np.mean({OWN}, axis=0)"},
)
code.mistake(
    "bias-lost",
    "The scores lack the term −½ μᵀΣ⁻¹μ. It differs between the classes, so it does not cancel.",
    {"- distances / 2": "+ X_new @ np.linalg.solve(covariance, means.T)"},
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only for features in small units. Did you add a fixed guard to the "
    "covariance? No constant is negligible at every scale.",
    *each(COVARIANCE, *(f"{COVARIANCE} + 1e-{k} * np.eye(X.shape[1])" for k in (6, 12))),
    only_when=is_small,
)
code.mistake(
    "underflow",
    "Your code goes wrong only far from the data, where the exponentials underflow or overflow. "
    "Work with logarithms, and subtract each row's largest before you exponentiate.",
    {WEIGHTS: "np.exp(scores)"},
    only_when=is_distant,
)
