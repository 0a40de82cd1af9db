import numpy as np

from gradrill_graders.answers import Declaration, Expression, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.regression import ridge

problem = Problem(
    "Ridge regression as a MAP estimate",
    topic="regression",
    summary="Find the penalty that a Gaussian prior amounts to, and the weights that it gives.",
    minutes=8,
    source="CS189 midterm review, part A",
    kind="derive",
    related=["code-ridge-map", "prior-from-penalty", "map-vs-mle", "ols-from-likelihood"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    sigma, tau = rng.choice([(2, 1), (3, 1), (1, 2), (1, 0.5), (3, 2), (2, 0.5), (3, 1.5), (1, 4)])
    return {
        "by_precision": rng.random() < 0.5,
        "centred": rng.random() < 0.5,
        "sigma": sigma,
        "tau": tau,
        "mu": rng.choice([-1, 1, 2]),
        "x": np.sort(rng.choice([-2, -1, 1, 2, 3], 3, replace=False)),
        "y": rng.integers(-3, 7, size=3),
    }


@problem.ask
def ask(
    by_precision: bool, centred: bool, sigma: float, tau: float, mu: int, x: list[int], y: list[int]
) -> Question:
    # The prior's spread is given as a standard deviation τ, or as a precision α = 1/τ².
    spread, variance = ("alpha", "(1/alpha)") if by_precision else ("tau", "tau^2")
    given = {"sigma": sigma, spread: tau**-2 if by_precision else tau}
    scalars = dict.fromkeys(given, "positive")
    mu = 0 if centred else mu
    X, strength = np.array([x]).T, sigma**2 / tau**2

    def estimate(strength: float) -> float:
        return float(mu + ridge(X, y - X @ [mu], strength)[0])

    slips = [
        (
            "ratio-inverted",
            f"{variance}/sigma^2",
            "More noise should mean more shrinkage, not less.",
        ),
        ("ratio-unsquared", f"sigma/sqrt({variance})", "The exponents divide by variances."),
        ("noise-lost", f"1/{variance}", r"The likelihood's $1/(2\sigma^2)$ has to be cleared too."),
    ]
    formula = Part(
        r"The MAP estimate minimises $\|y - Xw\|^2 + \lambda \|w<<shift>>\|^2$. What is $\lambda$?",
        Expression("alpha sigma^2" if by_precision else "sigma^2/tau^2", scalars, called="λ"),
        marks=2,
        mistakes=[Mistake(*slip) for slip in slips],
        hints=[
            "Take the negative log of likelihood times prior. Multiplying it by a positive "
            "number does not move its minimiser."
        ],
        solution=r"""
            Up to a constant, the negative log posterior is

            $$\frac{\|y - Xw\|^2}{2\sigma^2} + \frac{\|w<<shift>>\|^2}{2<<variance>>}.$$

            Multiplying by $2\sigma^2$ gives $\lambda = <<ratio>>$.

            **Where marks are lost.** The ratio is of variances. More noise, or a narrower prior,
            must mean a larger penalty.

            **The CS189 review** uses one symbol for both variances, and never gives $\lambda$.
        """,
    )

    symbols: dict[str, Declaration] = {"X": ["n", "d"], "y": ["n"], "lambda": "positive"}
    target = "X^T y" if centred else "(X^T y + lambda mu)"
    solved = f"inv(X^T X + lambda I) {target}"
    wrong_weights = [
        Mistake("penalty-lost", "inv(X^T X) X^T y", "That is least squares: the prior has gone."),
        Mistake(
            "penalty-sign",
            f"inv(X^T X - lambda I) {target}",
            r"The penalty's gradient is added to the error's, so $\lambda I$ is added too.",
        ),
        Mistake(
            "penalty-doubled",
            f"inv(X^T X + 2 lambda I) {target}",
            "Differentiating gives both terms a 2, and it cancels.",
        ),
    ]
    wrong_fits = [
        Mistake("penalty-lost", estimate(0), r"That is least squares, with no $\lambda$.")
    ]
    if not centred:
        symbols["mu"] = ["d"]
        message = r"That shrinks towards zero, but this prior is centred on $\mu$."
        wrong_weights.append(Mistake("prior-mean-lost", "inv(X^T X + lambda I) X^T y", message))
        wrong_fits.append(Mistake("prior-mean-lost", ridge(X, np.array(y), strength)[0], message))
    weights = Part(
        r"Give the minimiser $\hat w$ in closed form, using $\lambda$.",
        Expression(solved, symbols, called="w"),
        marks=2,
        mistakes=wrong_weights,
        hints=["The objective is a convex quadratic, so set its gradient to zero."],
        solution=r"""
            The gradient is $2X^\top(Xw - y) + 2\lambda <<offset>>$. Setting it to zero and
            collecting the terms in $w$ gives $(X^\top X + \lambda I) w = <<right>>$. That matrix is
            positive definite, so $\hat w = (X^\top X + \lambda I)^{-1} <<right>>$.

            **Where marks are lost.** Both terms of the gradient have a 2, which cancels. Taking out
            $w$ leaves $\lambda I$.
        """,
    )

    value = Part(
        r"What is $\lambda$ if $\sigma = <<sigma>>$ and $\<<spread>> = <<amount>>$?",
        Number(strength, called="λ"),
        uses=[formula],
        carry=lambda own: (
            None if (e := Expression(own, scalars)).trivial else Number(e.at(**given))
        ),
        mistakes=[
            Mistake("ratio-inverted", 1 / strength, slips[0][2]),
            Mistake("ratio-unsquared", strength**0.5, slips[1][2]),
        ],
        hints=[r"Substitute the numbers into your formula for $\lambda$."],
        solution=r"""
            With $\sigma = <<sigma>>$ and $\<<spread>> = <<amount>>$,
            $\lambda = <<ratio>> = <<strength>>$.

            **Where marks are lost.** A standard deviation must be squared.
        """,
    )

    def follows(own_weights: str | None, own_strength: float | None) -> Number | None:
        try:
            own = Expression(own_weights or solved, symbols)
        except ValueError:  # its shapes do not fit, though with one feature they may have seemed to
            own = Expression(solved, symbols)
        penalty = strength if own_strength is None else own_strength
        data = {"X": X, "y": np.array(y), "lambda": np.array(penalty), "mu": np.array([mu])}
        return None if own.trivial else Number(own.at(**{s: data[s] for s in symbols}).item())

    fit = Part(
        r"""
        With that $\lambda$, and one feature, find $\hat w$ for $X = <<X>>$ and
        $y = <<y>>$<<given_mean>>.
        """,
        Number(estimate(strength), called="w"),
        marks=2,
        uses=[weights, value],
        carry=follows,
        mistakes=wrong_fits,
        hints=[r"With one feature, $X^\top X$ and $X^\top y$ are numbers."],
        solution=r"""
            Here $X^\top X = <<xx>>$, $X^\top y = <<xy>>$ and $\lambda = <<strength>>$. So $\hat w$
            is $<<right>>$ divided by $<<xx>> + <<strength>>$, which is $<<estimate>>$.

            **Where marks are lost.** As a check, the estimate lies between the least-squares slope
            and the prior's mean.
        """,
    )
    data, ends = plot.points(np.c_[x, y], "data"), np.array([min(0, *x) - 0.5, max(x) + 0.5])
    return Question(
        statement=r"""
            The rows of the $n \times d$ matrix $X$ are inputs, and the targets are modelled as
            $y \sim \mathcal N(Xw, \sigma^2 I)$, with no intercept. The weights have the prior
            $w \sim \mathcal N(<<mean>>, <<variance>> I)$. The second argument of $\mathcal N$ is
            a covariance.
        """,
        parts=[formula, weights, value, fit],
        hints=[
            "The MAP estimate maximises the likelihood times the prior. Anything with no $w$ in "
            "it can be dropped."
        ],
        solution="""
            A Gaussian prior is a squared penalty, whose weight is the noise variance over the
            prior's variance.
        """,
        values={
            "mean": "0" if centred else r"\mu",
            "shift": "" if centred else r" - \mu",
            "offset": "w" if centred else r"(w - \mu)",
            "right": r"X^\top y" if centred else r"(X^\top y + \lambda\mu)",
            "ratio": r"\alpha\sigma^2" if by_precision else r"\sigma^2 / \tau^2",
            "given_mean": "" if centred else rf", with $\mu = {mu}$",
            "variance": r"\alpha^{-1}" if by_precision else r"\tau^2",
            "spread": spread,
            "amount": given[spread],
            "X": X,
            "xx": np.dot(x, x),
            "xy": np.dot(x, y),
            "strength": strength,
            "estimate": estimate(strength),
            "pairs": ", ".join(map(str, zip(x, y, strict=True))),
        },
        figures=[
            plot.figure(
                "The three points (x, y) of part (d): <<pairs>>.",
                data,
                title="The data of part (d)",
                x="x",
                y="y",
            )
        ],
        solution_figures=[
            plot.figure(
                "Three lines through the origin. The slope of the MAP line lies between the "
                "least-squares slope and the prior's mean.",
                data,
                plot.curve(ends, estimate(strength) * ends, "MAP"),
                plot.curve(ends, estimate(0) * ends, "least squares", dashed=True),
                plot.curve(ends, mu * ends, "prior mean", dashed=True),
                x="x",
                y="y",
            )
        ],
    )
