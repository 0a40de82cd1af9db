from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Declaration, Expression, Mistake, Number, Symbol
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "The prior behind a penalty",
    topic="regression",
    summary="Read a prior off a penalised loss, and a lasso penalty off a Laplace prior.",
    minutes=10,
    difficulty="hard",
    source="CS189 midterm review, part A",
    kind="derive",
    related=["map-ridge", "map-vs-mle", "code-ridge-map"],
)

# By how the squared error is scaled: its factor in J, and what J is then divided by to give the
# negative log posterior, as typed and in LaTeX.
LOSSES = {
    "sum": ("", "(2 sigma^2)", r"2\sigma^2"),
    "half": (r"\frac12", "sigma^2", r"\sigma^2"),
    "mean": (r"\frac1n", "(2 sigma^2/n)", r"2\sigma^2/n"),
}
NOISE_LOST = "The squared error in $J$ is not the negative log-likelihood, but a multiple of it."
WRONG_SCALE = (
    r"Compare the factor on the squared error in $J$ with the likelihood's $1/(2\sigma^2)$."
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "loss": rng.choice(list(LOSSES), p=[0.5, 0.25, 0.25]),
        "power": rng.choice([2, 3, 3, 4]),
        "strength": rng.choice([2, 3, 4, 6]),
        "sigma": rng.choice([2, 3]),
        "n": rng.choice([3, 4, 5]),
        "point": rng.permutation(rng.permutation([1, 2]) * [1, -1]),
        "b": rng.choice([0.25, 0.5, 2, 3, 4]),
    }


@problem.ask
def ask(
    loss: str, power: int, strength: int, sigma: int, n: int, point: list[int], b: float
) -> Question:
    factor, divisor, divisor_latex = LOSSES[loss]
    divisors = {id: Fraction(2 * sigma**2, k) for id, k in (("sum", 1), ("half", 2), ("mean", n))}
    other = "half" if loss == "sum" else "sum"  # the scaling that it is likely to be taken for
    scalars: dict[str, Declaration] = {"sigma": "positive", "n": "count"}
    symbols = {"w": ["d"], "lambda": "positive"} | scalars
    symbols["p"] = Symbol(equals=str(power))

    penalty = f"lambda sum_i |w_i|^{power}"
    wrong_priors = [
        Mistake(
            "exponent-sign",
            f"exp({penalty}/{divisor})",
            "That favours large weights, and has no finite integral. A penalty is a negative log.",
        ),
        Mistake("noise-lost", f"exp(-{penalty})", NOISE_LOST),
        Mistake("wrong-scale", f"exp(-{penalty}/{LOSSES[other][1]})", WRONG_SCALE),
        Mistake(
            "norm-for-power",
            f"exp(-lambda (sum_i |w_i|^{power})^(1/{power})/{divisor})",
            "The penalty is a power of the norm, with no root taken.",
        ),
        Mistake(
            "log-for-density",
            f"-{penalty}/{divisor}",
            "That is the log of the prior. The question asks for the density.",
        ),
    ]
    if power % 2:
        message = "Without absolute values, large negative weights would be favoured."
        wrong_priors.append(
            Mistake("abs-lost", f"exp(-lambda sum_i w_i^{power}/{divisor})", message)
        )
    prior = Part(
        """
        For $p = <<power>>$, which prior density on $w$ makes the minimiser of $J$ the MAP estimate,
        whatever the data? Give a formula. You may leave out the normalising constant.
        """,
        Expression(f"exp(-{penalty}/{divisor})", symbols, up_to_factor=["w"], called="p(w)"),
        marks=3,
        mistakes=wrong_priors,
        hints=[
            "Rescale $J$ until its squared error matches the negative log-likelihood's. What "
            "has become of the penalty?"
        ],
        solution=r"""
            Up to a constant, the negative log posterior is $\|y - Xw\|^2 / (2\sigma^2)$ less the
            log prior. Dividing $J$ by $<<divisor>>$ gives it the same first term, so the second
            terms must match, and the prior is proportional to

            $$\exp\left(-\frac{\lambda \sum_i |w_i|^{<<power>>}}{<<divisor>>}\right).$$

            **Where marks are lost.** The squared error in $J$ is a multiple of the negative
            log-likelihood, so the prior depends on $\sigma$. Give the density, and not its
            logarithm.
        """,
    )

    def own_odds(own: str) -> Number:
        density, given = Expression(own, symbols), {"lambda": strength, "sigma": sigma, "n": n}
        return Number(np.log(density.at(w=[0, 0], **given) / density.at(w=point, **given)))

    total = sum(abs(entry) ** power for entry in point)
    log_odds = Fraction(strength * total) / divisors[loss]
    odds = Part(
        r"""
        Let $\lambda = <<strength>>$, $\sigma = <<sigma>>$ and $n = <<n>>$. By how much does the log
        of that prior density at $w = (0, 0)$ exceed its log at $w = <<at>>$?
        """,
        Number(float(log_odds)),
        uses=[prior],
        carry=own_odds,
        mistakes=[
            Mistake("noise-lost", strength * total, NOISE_LOST),
            Mistake("wrong-scale", float(strength * total / divisors[other]), WRONG_SCALE),
        ],
        hints=["The normalising constant cancels in a difference of logarithms."],
        solution="""
            At $<<at>>$ the sum is $<<total>>$, and $<<divisor>> = <<scale>>$, so the log density is
            $<<log_odds>>$ lower than at the origin.

            **Where marks are lost.** Take the absolute values before the powers.
        """,
    )

    scalars = scalars | {"b": "positive"}
    lasso = Part(
        r"""
        Now let $p = 1$, and give the weights independent Laplace priors, each with density
        $\frac{1}{2b} e^{-|w_i| / b}$. Which $\lambda$ makes the minimiser of $J$ the MAP estimate?
        """,
        Expression(f"{divisor}/b", scalars, called="λ"),
        marks=2,
        mistakes=[
            Mistake("noise-lost", "1/b", NOISE_LOST),
            Mistake("wrong-scale", f"{LOSSES[other][1]}/b", WRONG_SCALE),
            Mistake("ratio-inverted", f"b/{divisor}", "A wider prior should penalise less."),
        ],
        hints=["Take the negative log of the prior, and rescale it as you would the likelihood."],
        solution=r"""
            The Laplace prior's negative log is $\sum_i |w_i| / b$, plus a constant. Multiplying the
            negative log posterior by $<<divisor>>$ gives the squared error the factor that it has
            in $J$. So $\lambda = \frac{<<divisor>>}{b}$.

            **Where marks are lost.** A wider prior must penalise less, so $b$ is in the divisor.
        """,
    )
    amount = divisors[loss] / Fraction(b)
    value = Part(
        r"What is that $\lambda$ if $b = <<b>>$, with $\sigma$ and $n$ as in (b)?",
        Number(float(amount), called="λ"),
        uses=[lasso],
        carry=lambda own: (
            None if (e := Expression(own, scalars)).trivial else Number(e.at(sigma=sigma, n=n, b=b))
        ),
        mistakes=[
            Mistake("noise-lost", 1 / b, NOISE_LOST),
            Mistake("wrong-scale", float(divisors[other] / b), WRONG_SCALE),
        ],
        hints=["Substitute the numbers into your formula."],
        solution=r"""
            Here $<<divisor>> = <<scale>>$, and dividing by $b = <<b>>$ gives
            $\lambda = <<amount>>$.

            **Where marks are lost.** $\sigma$ is a standard deviation, so it is squared.
        """,
    )

    angle = np.linspace(0, 2 * np.pi, 121)
    circle = np.array([np.cos(angle), np.sin(angle)])
    return Question(
        statement=r"""
            The $n$ targets are modelled as $y \sim \mathcal N(Xw, \sigma^2 I)$, with $\sigma$
            known and $d$ weights. The weights are fitted by minimising

            $$J(w) = <<factor>> \|y - Xw\|^2 + \lambda \sum_{i=1}^d |w_i|^p, \qquad \lambda > 0.$$
        """,
        parts=[prior, odds, lasso, value],
        hints=["Write the negative log of likelihood times prior, with the prior left unknown."],
        solution="""
            A penalty is a negative log prior, once it is put on the same scale as the negative
            log-likelihood.
        """,
        values={
            "factor": factor,
            "divisor": divisor_latex,
            "scale": divisors[loss],
            "at": tuple(point),
            "total": total,
            "log_odds": log_odds,
            "amount": amount,
        },
        figures=[
            plot.figure(
                "Where two weights have a penalty of λ: a diamond for p = 1, and around it "
                f"{'a circle' if power == 2 else 'a rounded square'} for p = {power}. They touch "
                "on the axes, at ±1.",
                *(
                    plot.curve(x, y, f"p = {p}", dashed=p == 1)
                    for p in (power, 1)
                    for x, y in [circle / np.linalg.norm(circle, p, axis=0)]
                ),
                title="Where the penalty equals λ",
                x="w₁",
                y="w₂",
                equal=True,
            )
        ],
    )
