from typing import NamedTuple

from gradrill_graders.answers import Order, Step
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "A maximum-likelihood derivation, in order",
    topic="regression",
    summary="Assemble the argument that leads from a model to its estimate.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="derive",
    related=["mle-closed-form", "ols-from-likelihood", "likelihood-facts", "code-gaussian-mle"],
)


class Model(NamedTuple):
    """The lines of one derivation, in LaTeX, with a slip in two of them."""

    setting: str
    parameter: str
    density: str
    log_likelihood: str
    slope: str
    curvature: str
    estimate: str
    wrong_slope: tuple[str, str, str]  # the formula, why it is wrong, and the mistake's id
    wrong_estimate: tuple[str, str, str]


ONE_TERM = "A term with no $y_i$ in it is still added up $n$ times."

MODELS = {
    "gaussian": Model(
        r"Gaussian, with unknown mean $\mu$ and known variance $\sigma^2$",
        r"\mu",
        r"(2\pi\sigma^2)^{-1/2} e^{-(y_i - \mu)^2 / (2\sigma^2)}",
        r"-\frac{1}{2\sigma^2} \sum_i (y_i - \mu)^2",
        r"\frac{1}{\sigma^2} \sum_i (y_i - \mu)",
        r"-n / \sigma^2",
        r"\frac1n \sum_i y_i",
        (r"\frac{1}{\sigma^2} \sum_i (y_i - \mu)^2", "The square should have gone.", "power-kept"),
        (r"\frac{1}{n - 1} \sum_i y_i", r"The sum has $n$ copies of $\mu$.", "n-minus-one"),
    ),
    "regression": Model(
        r"Gaussian, with mean $wx_i$ and known variance $\sigma^2$. The slope $w$ is unknown, and "
        "the inputs $x_i$ are fixed and not all zero",
        "w",
        r"(2\pi\sigma^2)^{-1/2} e^{-(y_i - wx_i)^2 / (2\sigma^2)}",
        r"-\frac{1}{2\sigma^2} \sum_i (y_i - wx_i)^2",
        r"\frac{1}{\sigma^2} \sum_i x_i (y_i - wx_i)",
        r"-\sum_i x_i^2 / \sigma^2",
        r"\sum_i x_i y_i \big/ \sum_i x_i^2",
        (
            r"\frac{1}{\sigma^2} \sum_i (y_i - wx_i)",
            "The chain rule brings a factor $x_i$.",
            "chain-factor-lost",
        ),
        (
            r"\sum_i y_i \big/ \sum_i x_i",
            "The factor $x_i$ differs from term to term, so it does not cancel.",
            "cancelled-inside-sum",
        ),
    ),
    "poisson": Model(
        r"Poisson, with unknown mean $\lambda$. At least one is not zero",
        r"\lambda",
        r"\lambda^{y_i} e^{-\lambda} / y_i!",
        r"(\ln\lambda) \sum_i y_i - n\lambda",
        r"\frac1\lambda \sum_i y_i - n",
        r"-\sum_i y_i / \lambda^2",
        r"\frac1n \sum_i y_i",
        (r"\frac1\lambda \sum_i y_i - 1", ONE_TERM, "n-lost"),
        (r"n \big/ \sum_i y_i", "Larger counts should give a larger mean.", "rate-for-mean"),
    ),
    "exponential": Model(
        r"exponential, with unknown rate $\lambda$",
        r"\lambda",
        r"\lambda e^{-\lambda y_i}",
        r"n\ln\lambda - \lambda \sum_i y_i",
        r"\frac n\lambda - \sum_i y_i",
        r"-n / \lambda^2",
        r"n \big/ \sum_i y_i",
        (r"\frac1\lambda - \sum_i y_i", ONE_TERM, "n-lost"),
        (r"\frac1n \sum_i y_i", "Longer waits should give a lower rate.", "mean-for-rate"),
    ),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"name": rng.choice(list(MODELS)), "negated": rng.random() < 0.5}


@problem.ask
def ask(name: str, negated: bool) -> Question:
    model = MODELS[name]

    def signed(formula: str) -> str:
        """A line about the log-likelihood, or about its negative."""
        if not negated:
            return formula
        if formula.startswith("-"):
            return formula[1:]
        return f"-{formula}" if formula.endswith((")", "^2")) else rf"-\left({formula}\right)"

    slope = Step(
        f"Differentiate: $<<f>>' = {signed(model.slope)}$.", "That needs the first derivative."
    )
    # The product can be written before its factors are, or after.
    factor = Step(
        rf"Write down the model for one observation: $p(y_i) = {model.density}$.",
        "That needs the model's formula for one observation.",
    )
    product = Step(
        r"Use independence: $L = \prod_i p(y_i)$.",
        "There is no likelihood of the whole sample yet.",
        after=[],
    )
    steps = [
        factor,
        product,
        Step(
            rf"Take logs: $<<f>> = {signed(model.log_likelihood)}$, up to a constant.",
            "That needs a formula for $<<f>>$.",
            after=[factor, product],
        ),
        slope,
        Step("Set $<<f>>' = 0$.", "There is no equation to solve yet."),
        Step(rf"Solve: $\hat <<theta>> = {model.estimate}$."),
        # The curvature has one sign everywhere, so it may be checked before or after solving.
        Step(
            f"Differentiate again: $<<f>>'' = {signed(model.curvature)}$, so $<<f>>$ is <<shape>>.",
            after=[slope],
        ),
    ]
    distractors = [
        Step(
            r"Use independence: $L = \sum_i p(y_i)$.",
            "Independent densities multiply. It is their logs that add.",
            "densities-summed",
        ),
        Step(
            r"Take logs: $<<f>> = <<sign>>\prod_i \ln p(y_i)$.",
            "The log of a product is the sum of the logs.",
            "logs-multiplied",
        ),
        Step(
            "Set $<<f>> = 0$.", "At an optimum it is the slope that is zero.", "value-set-to-zero"
        ),
        Step(
            "Multiply $L$ by a prior, $p(<<theta>>)$.",
            "That leads to the MAP estimate. Maximum likelihood has no prior.",
            "prior-in-mle",
        ),
        Step(
            "Differentiate $<<f>>$ with respect to each $y_i$.",
            "The data are fixed. It is the parameter that varies.",
            "wrong-variable",
        ),
        Step(f"Differentiate: $<<f>>' = {signed(model.wrong_slope[0])}$.", *model.wrong_slope[1:]),
        Step(rf"Solve: $\hat <<theta>> = {model.wrong_estimate[0]}$.", *model.wrong_estimate[1:]),
    ]
    return Question(
        statement=r"""
            The observations $y_1, \dots, y_n$ are independent and <<setting>>.

            Derive the maximum-likelihood estimate of $<<theta>>$ by <<aim>>
            $<<f>> = <<sign>>\ln L$, where $L$ is the likelihood, and show that it is the global
            optimum. A prime marks a derivative with respect to $<<theta>>$.
        """,
        parts=[
            Part(
                "Order the steps so that each follows from earlier ones. Leave out those that are "
                "wrong or do not belong.",
                Order(steps, distractors, show=4),
            )
        ],
        hints=[
            "For each step, ask which symbols it uses, and which step produces each of them.",
            "Where two steps begin alike, work that line out yourself.",
        ],
        solution="One order that works is:\n\n"
        + "\n".join(f"1. {step.text}" for step in steps)
        + "\n\nA stationary point of a <<shape>> function is its global <<optimum>>. That check "
        "can come at any time after the first derivative.",
        values={
            "setting": model.setting,
            "theta": model.parameter,
            "f": "J" if negated else r"\ell",
            "sign": "-" * negated,
            "aim": "minimising" if negated else "maximising",
            "shape": "convex" if negated else "concave",
            "optimum": "minimum" if negated else "maximum",
        },
    )
