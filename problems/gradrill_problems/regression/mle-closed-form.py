from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Declaration, Expression, Mistake, Number, Symbol
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array

problem = Problem(
    "Maximum likelihood in closed form",
    topic="regression",
    summary="Differentiate a log-likelihood, solve for the estimate and apply it to a sample.",
    minutes=8,
    source="CS189 midterm review, part A",
    kind="derive",
    related=["mle-derivation-order", "mle-uniform", "likelihood-facts", "code-gaussian-mle"],
)


@dataclass(frozen=True)
class Family:
    model: str
    support: str  # the domain of an observation
    observations: range  # what a sample is drawn from
    parameters: dict[str, Declaration]  # the derivative is with respect to the first
    wanted: str  # the estimate, in LaTeX
    log_likelihood: str
    slope: str
    wrong_slopes: list[Mistake]
    estimate: str
    wrong_estimates: list[Mistake]
    log_density: Callable[[Array, Array], Array]  # of x and what is estimated, less a constant


GAUSSIAN = r"""a Gaussian with unknown $\mu$ and $\sigma > 0$:

$$p(x) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right).$$"""
GAUSSIAN_LOG = r"-n\ln\sigma - \frac{1}{2\sigma^2}\sum_i (x_i - \mu)^2 - \frac n2 \ln 2\pi"
ONE_TERM = "Every observation brings its own copy of each term, even of a term with no $x_i$ in it."
NOT_AVERAGED = "The factor $n$ has been lost. The estimate should not grow with the sample's size."

FAMILIES = {
    "gaussian-mean": Family(
        GAUSSIAN,
        "real",
        range(-3, 10),
        {"mu": "real", "sigma": "positive"},
        r"\hat\mu",
        GAUSSIAN_LOG,
        "(sum_i (x_i - mu))/sigma^2",
        [
            Mistake("chain-sign", "sum(mu - x)/sigma^2", r"$x_i - \mu$ has derivative $-1$."),
            Mistake("two-lost", "sum(x - mu)/(2 sigma^2)", "The square brings down a 2."),
            Mistake("n-lost", "(sum(x) - mu)/sigma^2", ONE_TERM),
        ],
        "(sum_i x_i)/n",
        [
            Mistake("not-averaged", "sum(x)", NOT_AVERAGED),
            Mistake("n-minus-one", "sum(x)/(n - 1)", r"The sum has $n$ copies of $\mu$."),
        ],
        lambda x, mean: -((x - mean) ** 2) / (2 * x.var()),
    ),
    "gaussian-variance": Family(
        GAUSSIAN,
        "real",
        range(-3, 10),
        {"sigma": "positive", "mu": "real"},
        r"\hat\sigma^2",
        GAUSSIAN_LOG,
        "(sum_i (x_i - mu)^2)/sigma^3 - n/sigma",
        [
            Mistake(
                "normaliser-lost",
                "sum((x - mu)^2)/sigma^3",
                r"The factor in front of the exponential depends on $\sigma$ too.",
            ),
            Mistake("n-lost", "sum((x - mu)^2)/sigma^3 - 1/sigma", ONE_TERM),
            Mistake(
                "variance-for-deviation",
                "sum((x - mu)^2)/(2 sigma^4) - n/(2 sigma^2)",
                r"That is the derivative with respect to $\sigma^2$, not $\sigma$.",
            ),
        ],
        "(sum_i (x_i - xbar)^2)/n",
        [
            Mistake(
                "n-minus-one",
                "sum((x - xbar)^2)/(n - 1)",
                "That is the unbiased estimate, which does not maximise the likelihood.",
            ),
            Mistake(
                "deviation-for-variance",
                "sqrt(sum((x - xbar)^2)/n)",
                r"That estimates $\sigma$, and the question asks for $\sigma^2$.",
            ),
            Mistake("uncentred", "sum(x^2)/n", "Spread is measured about the fitted mean, not 0."),
            Mistake("not-averaged", "sum((x - xbar)^2)", NOT_AVERAGED),
        ],
        lambda x, variance: -(np.log(variance) + (x - x.mean()) ** 2 / variance) / 2,
    ),
    "poisson": Family(
        r"""a Poisson distribution with unknown $\lambda > 0$:

$$p(x) = \frac{\lambda^x e^{-\lambda}}{x!}, \qquad x = 0, 1, 2, \dots$$""",
        "integer",
        range(8),
        {"lambda": "positive"},
        r"\hat\lambda",
        r"\sum_i x_i \ln\lambda - n\lambda - \sum_i \ln(x_i!)",
        "(sum_i x_i)/lambda - n",
        [
            Mistake("n-lost", "sum(x)/lambda - 1", ONE_TERM),
            Mistake("normaliser-lost", "sum(x)/lambda", r"$e^{-\lambda}$ depends on $\lambda$."),
        ],
        "(sum_i x_i)/n",
        [
            Mistake("not-averaged", "sum(x)", NOT_AVERAGED),
            Mistake("rate-for-mean", "n/sum(x)", r"Larger counts should mean a larger $\lambda$."),
        ],
        lambda x, rate: x * np.log(rate) - rate,
    ),
    "bernoulli": Family(
        r"""a Bernoulli distribution with an unknown chance $\theta$ of a 1:

$$p(x) = \theta^x (1 - \theta)^{1 - x}, \qquad x \in \{0, 1\}.$$""",
        "binary",
        range(2),
        {"theta": "probability"},
        r"\hat\theta",
        r"\sum_i x_i \ln\theta + \sum_i (1 - x_i) \ln(1 - \theta)",
        "(sum_i x_i)/theta - (n - sum_i x_i)/(1 - theta)",
        [
            Mistake(
                "chain-sign",
                "sum(x)/theta + (n - sum(x))/(1 - theta)",
                r"By the chain rule, $\ln(1 - \theta)$ brings a factor $-1$.",
            ),
            Mistake("n-lost", "sum(x)/theta - (1 - sum(x))/(1 - theta)", ONE_TERM),
        ],
        "(sum_i x_i)/n",
        [
            Mistake("not-averaged", "sum(x)", NOT_AVERAGED),
            Mistake("complement", "1 - sum(x)/n", "That estimates the chance of a 0."),
        ],
        lambda x, chance: x * np.log(chance) + (1 - x) * np.log(1 - chance),
    ),
    "exponential": Family(
        r"""an exponential distribution with unknown rate $\lambda > 0$:

$$p(x) = \lambda e^{-\lambda x}, \qquad x \ge 0.$$""",
        "positive",
        range(1, 10),
        {"lambda": "positive"},
        r"\hat\lambda",
        r"n\ln\lambda - \lambda \sum_i x_i",
        "n/lambda - sum_i x_i",
        [
            Mistake("n-lost", "1/lambda - sum(x)", ONE_TERM),
            Mistake("normaliser-lost", "-sum(x)", r"The factor $\lambda$ in front counts too."),
        ],
        "n/(sum_i x_i)",
        [
            Mistake(
                "mean-for-rate",
                "(sum_i x_i)/n",
                "That estimates the mean wait. Longer waits should give a lower rate.",
            ),
            Mistake("n-lost", "1/sum(x)", ONE_TERM),
            Mistake("mean-of-reciprocals", "sum(1/x)/n", "Add up the observations, then divide."),
        ],
        lambda x, rate: np.log(rate) - rate * x,
    ),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    # The variance has the most traps, so it comes up twice as often.
    name = str(rng.choice([*FAMILIES, "gaussian-variance"]))
    n = rng.integers(7, 13) if name == "bernoulli" else rng.integers(4, 7)
    while True:
        x = rng.choice(FAMILIES[name].observations, n)
        if x.var() > 0 and x.sum() > 0 and (name != "gaussian-variance" or x.sum() % n == 0):
            return {"name": name, "sample": x}


@problem.ask
def ask(name: str, sample: list[int]) -> Question:
    family, x = FAMILIES[name], np.array(sample, dtype=float)
    is_variance = name == "gaussian-variance"
    data: dict[str, Declaration] = {
        "x": Symbol(["n"], family.support),
        "xbar": Symbol(equals="mean(x)"),
    }
    if is_variance:
        data["muhat"] = data["xbar"]

    def on_sample(formula: str) -> float:
        return float(Expression(formula, data).at(x=x))

    slope = Expression(family.slope, data | family.parameters)
    called = [family.wanted, *["variance"] * is_variance]
    estimate = Expression(family.estimate, data, called=called)
    best = float(estimate.at(x=x))
    derivative = Part(
        r"Find $\partial\ell / \partial\<<parameter>>$.",
        slope,
        marks=2,
        mistakes=family.wrong_slopes,
    )
    formula = Part(
        "Give the maximum-likelihood estimate $<<wanted>>$, in terms of the observations alone.",
        estimate,
        marks=2,
        mistakes=family.wrong_estimates,
    )
    value = Part(
        "What is $<<wanted>>$ for the sample $<<listed>>$?",
        Number(best, called=called),
        uses=[formula],
        carry=lambda own: None if Expression(own, data).trivial else Number(on_sample(own)),
        mistakes=[Mistake(m.id, on_sample(m.wrong), m.message) for m in family.wrong_estimates],
    )

    grid = np.linspace(0.03, 0.97, 80) if name == "bernoulli" else best * np.linspace(0.4, 2.2, 80)
    heights = family.log_density(x, np.append(grid, best)[:, None]).sum(axis=1)
    return Question(
        statement=r"""
            The observations $x_1, \dots, x_n$ are drawn independently from <<model>>

            Write $\ell$ for the natural log of their likelihood, and $\bar x$ for their mean. Sums
            can be typed as `sum_i x_i`.
        """,
        parts=[derivative, formula, value],
        hints=[
            r"The likelihood is a product, so $\ell = \sum_i \ln p(x_i)$. Simplify that first.",
            "A term with no $x_i$ in it is still added up $n$ times.",
            "At the maximum, the derivative with respect to every unknown parameter is zero.",
        ],
        solution=r"""
            The log of the product of the $n$ factors $p(x_i)$ is

            $$\ell = <<log_likelihood>>.$$

            Its derivative is

            $$\frac{\partial\ell}{\partial\<<parameter>>} = <<slope>>.$$

            <<first>>The derivative passes from positive to negative at
            $<<wanted>> = <<estimate>>$, which is therefore the maximum. The sample has $n = <<n>>$
            and $\sum_i x_i = <<total>>$<<more>>, so $<<wanted>> = <<best>>$.
        """,
        values={
            "model": family.model,
            "parameter": next(iter(family.parameters)),
            "wanted": family.wanted,
            "listed": tuple(sample),
            "log_likelihood": family.log_likelihood,
            "slope": slope.key_latex,
            "estimate": estimate.key_latex,
            "n": len(x),
            "total": x.sum(),
            "best": Fraction(best).limit_denominator(100),
            "first": r"For any $\sigma$ the best $\mu$ is $\bar x$, so put that in. " * is_variance,
            "more": f", with squared deviations that sum to ${best * len(x):g}$" * is_variance,
        },
        solution_figures=[
            plot.figure(
                f"The sample's log-likelihood rises to one peak, at {best:.3g}, and falls again.",
                plot.curve(grid, heights[:-1] - heights[-1]),
                plot.points([best, 0], names=[f"{best:.3g}"]),
                x="candidate estimate",
                y="ℓ, less its maximum",
            )
        ],
    )
